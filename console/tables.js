// The list of tables, making a new one, and the tabs of one table.

/** @import {Page} from "./page.js" */
/** @import {Child} from "./types.js" */
import { openDialog } from "./dialog.js";
import {
  box,
  button,
  dataTable,
  element,
  emptyState,
  field,
  input,
  navigationLink,
  select,
} from "./dom.js";
import { itemsTab } from "./items.js";
import { isError } from "./page.js";
import { KEY_TYPES, formatSize, indexesOf, keyView } from "./schema.js";
import { settingsTab } from "./settings.js";
import { FULL_STREAM, streamTab } from "./stream.js";

const TABS = [
  { tab: undefined, title: "Items", view: itemsTab },
  { tab: "stream", title: "Stream", view: streamTab },
  { tab: "settings", title: "Settings", view: settingsTab },
];

/**
 * @param {string} label
 * @param {string} KeyType
 */
function keyControls(label, KeyType) {
  const required = KeyType === "HASH";
  const name = input({ required, placeholder: required ? "" : "optional" });
  const type = select(`${label} type`, KEY_TYPES);
  return {
    view: box("row", field(label, name), type),
    read: () => ({ AttributeName: name.value, AttributeType: type.value, KeyType }),
  };
}

/** @param {Page} page */
function createTable(page) {
  const name = input({ required: true });
  const controls = [keyControls("Partition key", "HASH"), keyControls("Sort key", "RANGE")];
  const stream = input({ type: "checkbox", checked: true });
  const content = [
    field("Table name", name),
    ...controls.map((key) => key.view),
    element("label", { className: "row" }, stream, "Record changes in a stream"),
  ];
  const run = async () => {
    const keys = controls.map((key) => key.read()).filter((key) => key.AttributeName);
    await page.call("CreateTable", {
      TableName: name.value,
      KeySchema: keys.map(({ AttributeName, KeyType }) => ({ AttributeName, KeyType })),
      AttributeDefinitions: keys.map((key) => ({ ...key, KeyType: undefined })),
      BillingMode: "PAY_PER_REQUEST",
      StreamSpecification: stream.checked ? FULL_STREAM : undefined,
    });
    page.go({ table: name.value });
  };
  openDialog("Create table", content, { label: "Create", run });
}

/** @type {(page: Page, name: string) => Promise<Child[][]>} */
async function tableRows(page, name) {
  const link = element("a", { href: page.link({ table: name }) }, name);
  try {
    const table = await page.describe(name);
    const indexes = indexesOf(table).map((index) => index.IndexName);
    const size = [table.ItemCount?.toLocaleString("en"), formatSize(table.TableSizeBytes)];
    return [[link, keyView(table, table), indexes.join(", "), ...size, table.TableStatus]];
  } catch (error) {
    if (isError(error, "ResourceNotFoundException")) return []; // Deleted since it was listed.
    throw error;
  }
}

/** @type {(page: Page, names: string[]) => Promise<HTMLElement>} */
export async function tablesView(page, names) {
  const rows = (await Promise.all(names.map((name) => tableRows(page, name)))).flat();
  const create = button("Create table", () => createTable(page), "primary");
  const endpoint = element("code", {}, location.origin + page.endpoint().replace(/\/$/, ""));
  return box(
    "stack",
    element("header", {}, element("h1", {}, "Tables"), create),
    rows.length
      ? dataTable(["Name", "Key", "Indexes", "Items", "Size", "Status"], rows)
      : emptyState("No tables yet", "Create one here, or point an AWS SDK at", endpoint),
  );
}

/** @type {(page: Page, name: string) => Promise<HTMLElement>} */
export async function tableView(page, name) {
  const table = await page.describe(name);
  const current = TABS.find(({ tab }) => tab === page.parameters.tab) ?? TABS[0];
  const links = TABS.map(({ tab, title }) =>
    navigationLink(title, page.link({ table: name, tab }), tab === current.tab),
  );
  const actions = box("row");
  return box(
    "stack",
    element("header", {}, element("h1", {}, name), keyView(table, table), actions),
    element("nav", { className: "tabs", ariaLabel: "Table" }, ...links),
    await current.view(page, table, actions),
  );
}
