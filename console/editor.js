// Creates, edits and deletes one item, as DynamoDB JSON.
//
// Writes use Expected and AttributeUpdates rather than expressions, whose 4 KB would not cover an
// item with many attributes.

/** @import {Page} from "./page.js" */
/** @import {Item, Table} from "./types.js" */
import { openDialog } from "./dialog.js";
import { element } from "./dom.js";
import { isError } from "./page.js";
import { keyNames, keyOf, typeOfKey } from "./schema.js";
import { attribute, attributeNames, itemText, parseItem, sameValue } from "./value.js";

const MAX_CONDITIONS = 1000; // The server's limit on Expected.
const CHANGED = "The item has changed since you opened it, so nothing was written. Open it again.";
const TYPES_HINT =
  '{"S": "text"}  {"N": "1.5"}  {"B": "base64"}  {"BOOL": true}  {"NULL": true}\n' +
  '{"SS": ["a"]}  {"NS": ["1"]}  {"BS": ["AA=="]}  {"L": [ … ]}  {"M": { … }}';

/** @param {Item} item */
export function itemArea(item, readOnly = false) {
  const value = itemText(item);
  const rows = Math.min(Math.max(value.split("\n").length + 1, 8), 22);
  const area = element("textarea", { ariaLabel: "Item", spellcheck: false, value, rows, readOnly });
  area.setSelectionRange(0, 0);
  return area;
}

const typesHint = () => element("pre", { className: "muted" }, TYPES_HINT);

/** @type {(names: string[], meaning: (name: string) => object) => object} */
const byName = (names, meaning) => Object.fromEntries(names.map((name) => [name, meaning(name)]));

/**
 * A condition that each named attribute is as in `item`: equal, or absent.
 * @type {(names: string[], item: Item) => object}
 */
const expected = (names, item) =>
  byName(names, (name) => (attribute(item, name) ? { Value: item[name] } : { Exists: false }));

/** @type {(write: Promise<unknown>, refusal: string) => Promise<unknown>} */
const conditionally = (write, refusal) =>
  write.catch((error) => {
    throw isError(error, "ConditionalCheckFailedException") ? new Error(refusal) : error;
  });

/** @type {(page: Page, table: Table, key: Item) => Promise<Item | undefined>} */
const getItem = async (page, { TableName }, Key) =>
  (await page.call("GetItem", { TableName, Key, ConsistentRead: true })).Item;

/** @type {(page: Page, table: Table, item: Item) => Promise<unknown>} */
function insert(page, table, Item) {
  const request = { TableName: table.TableName, Item, Expected: expected(keyNames(table), {}) };
  return conditionally(page.call("PutItem", request), "An item with this key exists already.");
}

/**
 * Changes `opened` to `edited`, or deletes it, unless someone else has changed it. No condition can
 * say "and no other attribute", so a fresh read looks for added ones. An update touches only what
 * was edited, and so keeps an attribute that is added even after that read.
 * @type {(page: Page, table: Table, opened: Item, edited?: Item) => Promise<unknown>}
 */
async function replace(page, table, opened, edited) {
  const Key = keyOf(table, opened);
  const current = await getItem(page, table, Key);
  if (!sameValue({ M: opened }, current && { M: current })) throw new Error(CHANGED);

  const names = attributeNames([], [opened, edited ?? opened]);
  const changed = names.filter(
    (name) => !sameValue(attribute(opened, name), attribute(edited ?? opened, name)),
  );
  // In a very wide item the condition covers the key, the edits and whatever else fits.
  const needed = attributeNames(changed, [Key]);
  const checked = attributeNames(needed, [opened]).slice(
    0,
    Math.max(MAX_CONDITIONS, needed.length),
  );
  const request = { TableName: table.TableName, Key, Expected: expected(checked, opened) };
  if (!edited) return conditionally(page.call("DeleteItem", request), CHANGED);

  if (!changed.length) return undefined;
  if (changed.some((name) => attribute(Key, name))) {
    throw new Error("An item's key cannot change. Use “Save as a copy”.");
  }
  const AttributeUpdates = byName(changed, (name) =>
    attribute(edited, name) ? { Action: "PUT", Value: edited[name] } : { Action: "DELETE" },
  );
  return conditionally(page.call("UpdateItem", { ...request, AttributeUpdates }), CHANGED);
}

/** @type {(page: Page, table: Table, saved: () => unknown) => void} */
export function createItem(page, table, saved) {
  const blanks = keyNames(table).map((name) => [name, { [typeOfKey(table, name)]: "" }]);
  const area = itemArea(Object.fromEntries(blanks));
  openDialog("New item", [area, typesHint()], {
    label: "Save",
    run: () => insert(page, table, parseItem(area.value)).then(saved),
  });
}

/**
 * Reads the item afresh, since a row from an index may hold only part of it.
 * @type {(page: Page, table: Table, key: Item, saved: () => unknown) => Promise<void>}
 */
export async function editItem(page, table, key, saved) {
  const item = await getItem(page, table, key);
  if (!item) throw new Error("That item no longer exists.");
  const area = itemArea({ ...key, ...item }); // The key comes first.
  const confirmDeletion = async () =>
    void openDialog("Delete this item?", [element("pre", {}, itemText(key))], {
      label: "Delete",
      danger: true,
      run: () => replace(page, table, item).then(saved),
    });

  page.remember({ item: JSON.stringify(key) });
  const dialog = openDialog(
    "Edit item",
    [area, typesHint()],
    { label: "Save", run: () => replace(page, table, item, parseItem(area.value)).then(saved) },
    { label: "Delete…", danger: true, run: confirmDeletion },
    { label: "Save as a copy", run: () => insert(page, table, parseItem(area.value)).then(saved) },
  );
  dialog.addEventListener("close", () => page.remember({ item: undefined }));
}
