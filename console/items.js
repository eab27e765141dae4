// A table's Items tab: Scan and Query, on the table or an index.

/** @import {Condition, ConditionRow} from "./conditions.js" */
/** @import {Page} from "./page.js" */
/** @import {Item, Keyed, Table} from "./types.js" */
import { addFilterRow, expressions, keyRow } from "./conditions.js";
import { attempt, box, button, fill, form, select, span, submitButton } from "./dom.js";
import { createItem, editItem } from "./editor.js";
import { Results } from "./results.js";
import { indexesOf, keyNames, keyOf, typeOfKey } from "./schema.js";

const PAGE_SIZES = ["25", "100", "500"];

/**
 * @typedef {object} Search
 * @property {string} mode "scan", "query", or "reverse" for a descending Query.
 * @property {string} index
 * @property {string} limit
 * @property {Condition[]} keys
 * @property {Condition[]} filters
 */

/** @type {(table: Table, index: string) => Keyed} */
const keyedBy = (table, index) => indexesOf(table).find((one) => one.IndexName === index) ?? table;

/** @param {Condition[]} conditions */
const conditionsText = (conditions) => (conditions.length ? JSON.stringify(conditions) : undefined);

/**
 * The controls, filled in from the address.
 * @param {Page} page
 * @param {Table} table
 */
function searchControls({ parameters }, table) {
  /** @type {[string, string][]} */
  const indexes = indexesOf(table).map(({ IndexName }) => [IndexName, `Index ${IndexName}`]);
  const mode = select(
    "Operation",
    [
      ["scan", "Scan"],
      ["query", "Query"],
      ["reverse", "Query, descending"],
    ],
    parameters.mode,
  );
  const index = select("Source", [["", "Table"], ...indexes], parameters.index);
  const sizes = PAGE_SIZES.map(
    (size) => /** @type {[string, string]} */ ([size, `${size} a page`]),
  );
  const limit = select("Page size", sizes, parameters.limit);

  const keyList = box("stack tight");
  /** @type {ConditionRow[]} */
  let keyRows = [];
  /** @param {Condition[]} known */
  const showKeys = (known) => {
    const schema = mode.value === "scan" ? [] : keyedBy(table, index.value).KeySchema;
    keyRows = schema.map(({ AttributeName: name, KeyType }) =>
      keyRow(KeyType, known.find(([one]) => one === name) ?? [name, "=", typeOfKey(table, name)]),
    );
    fill(keyList, ...keyRows.map((row) => row.view));
  };
  mode.onchange = index.onchange = () => showKeys(keyRows.map((row) => row.read()));
  showKeys(JSON.parse(parameters.keys ?? "[]"));

  const filterList = box("stack tight");
  /** @type {Set<ConditionRow>} */
  const filterRows = new Set();
  /** @param {Condition} condition */
  const addFilter = (condition) => filterList.appendChild(addFilterRow(filterRows, condition));
  JSON.parse(parameters.filters ?? "[]").forEach(addFilter);
  const add = button("Add filter", () => addFilter(["", "=", "S"]).querySelector("input")?.focus());

  /** @returns {Search} */
  const read = () => ({
    mode: mode.value,
    index: index.value,
    limit: limit.value,
    keys: keyRows.map((row) => row.read()).filter((condition) => condition.slice(3).some(Boolean)),
    filters: Array.from(filterRows, (row) => row.read()),
  });
  const bar = box("row", mode, index, limit, add, span("grow"), submitButton("Run"));
  return { view: box("card padded stack tight", bar, keyList, filterList), read };
}

/**
 * @param {Page} page
 * @param {Table} table
 * @param {Search} search
 * @param {string | undefined} start
 */
async function readPage(page, table, { mode, index, limit, keys, filters }, start) {
  const where = { keys: conditionsText(keys), filters: conditionsText(filters) };
  page.remember({ mode, index, limit, ...where, start });
  const reply = await page.call(mode === "scan" ? "Scan" : "Query", {
    TableName: table.TableName,
    IndexName: index || undefined,
    Limit: Number(limit),
    ScanIndexForward: mode === "reverse" ? false : undefined,
    ExclusiveStartKey: start && JSON.parse(start),
    ReturnConsumedCapacity: "TOTAL",
    ...expressions(keys, filters),
  });
  return { ...reply, next: JSON.stringify(reply.LastEvaluatedKey) };
}

/** @type {(page: Page, table: Table, actions: HTMLElement) => HTMLElement} */
export function itemsTab(page, table, actions) {
  const controls = searchControls(page, table);
  const results = new Results();
  const notice = box("");

  /** @param {Item} key */
  const open = (key) => attempt(fill(notice), () => editItem(page, table, key, results.refresh));
  /** @param {string} [start] */
  const run = (start) => {
    const search = controls.read();
    const everything = search.mode === "scan" && !search.index && !search.filters.length;
    fill(notice);
    results.show(
      {
        read: (from) => readPage(page, table, search, from),
        keys: [...keyNames(keyedBy(table, search.index)), ...keyNames(table)],
        open: (item) => open(keyOf(table, item)),
        nothing: everything
          ? ["This table is empty", "Add an item with New item, or many with “stator load”."]
          : ["No item matches", "Check each value's type too: the string 1 is not the number 1."],
      },
      start,
    );
  };

  actions.append(button("New item", () => createItem(page, table, results.refresh)));
  run(page.parameters.start);
  if (page.parameters.item) open(JSON.parse(page.parameters.item));
  return box(
    "stack",
    form(() => run(), controls.view),
    notice,
    results.view,
  );
}
