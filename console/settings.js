// A table's Settings tab: its description, and purging and deleting it.

/** @import {Action} from "./dialog.js" */
/** @import {Page} from "./page.js" */
/** @import {Child, Item, Table} from "./types.js" */
import { openDialog } from "./dialog.js";
import { box, button, counted, dataTable, element, field, fill, input, sleep } from "./dom.js";
import { formatSize, indexesOf, keyNames, keyView } from "./schema.js";

const BATCH_SIZE = 25;
const RETRY_MILLISECONDS = 250;

/** @param {Table} table */
function capacity({ BillingModeSummary, ProvisionedThroughput: units }) {
  if (BillingModeSummary?.BillingMode === "PAY_PER_REQUEST") return "On demand";
  return `${units.ReadCapacityUnits} read and ${units.WriteCapacityUnits} write units`;
}

/** @type {(page: Page, table: Table) => Promise<HTMLElement>} */
async function facts(page, table) {
  const expiry = await page.call("DescribeTimeToLive", { TableName: table.TableName });
  const { TimeToLiveStatus, AttributeName } = expiry.TimeToLiveDescription;
  const stream = table.StreamSpecification;
  /** @type {[string, Child][]} */
  const rows = [
    ["Key", keyView(table, table)],
    ["Status", table.TableStatus],
    ["Size", `${counted(table.ItemCount ?? 0, "item")}, ${formatSize(table.TableSizeBytes)}`],
    ["Capacity", capacity(table)],
    ["Stream", stream?.StreamEnabled ? stream.StreamViewType : "Off"],
    ["Time to live", TimeToLiveStatus === "ENABLED" ? `By “${AttributeName}”` : "Off"],
    ["Deletion protection", table.DeletionProtectionEnabled ? "On" : "Off"],
    ["Created", new Date(table.CreationDateTime * 1000).toLocaleString()],
    ["ARN", table.TableArn],
  ];
  const cells = rows.flatMap(([name, fact]) => [element("dt", {}, name), element("dd", {}, fact)]);
  return element("dl", { className: "card padded" }, ...cells);
}

/** @param {Table} table */
const indexList = (table) =>
  dataTable(
    ["Index", "Kind", "Key", "Projection", "Status", "Items", "Size"],
    indexesOf(table).map((index) => [
      index.IndexName,
      table.LocalSecondaryIndexes?.includes(index) ? "Local" : "Global",
      keyView(table, index),
      index.Projection.NonKeyAttributes?.join(", ") ?? index.Projection.ProjectionType,
      index.IndexStatus ?? table.TableStatus,
      index.ItemCount?.toLocaleString("en"),
      formatSize(index.IndexSizeBytes),
    ]),
  );

/** @type {(page: Page, table: Table, keys: Item[], stop: AbortSignal) => Promise<void>} */
async function deleteBatch(page, { TableName }, keys, stop) {
  let RequestItems = { [TableName]: keys.map((Key) => ({ DeleteRequest: { Key } })) };
  for (;;) {
    stop.throwIfAborted();
    RequestItems = (await page.call("BatchWriteItem", { RequestItems })).UnprocessedItems;
    if (!Object.keys(RequestItems).length) return;
    await sleep(RETRY_MILLISECONDS);
  }
}

/** @type {(page: Page, table: Table, status: HTMLElement, stop: AbortSignal) => Promise<void>} */
async function purge(page, table, status, stop) {
  const names = Object.fromEntries(keyNames(table).map((name, i) => [`#${i}`, name]));
  let deleted = 0;
  /** @type {Item | undefined} */
  let ExclusiveStartKey;
  do {
    const reply = await page.call("Scan", {
      TableName: table.TableName,
      ProjectionExpression: Object.keys(names).join(", "),
      ExpressionAttributeNames: names,
      ConsistentRead: true,
      ExclusiveStartKey,
    });
    for (let i = 0; i < reply.Items.length; i += BATCH_SIZE) {
      const keys = reply.Items.slice(i, i + BATCH_SIZE);
      await deleteBatch(page, table, keys, stop);
      deleted += keys.length;
      fill(status, `${counted(deleted, "item")} deleted…`);
    }
    ExclusiveStartKey = reply.LastEvaluatedKey;
  } while (ExclusiveStartKey);
}

/**
 * A button that acts only once the table's name has been typed.
 * @param {Table} table
 * @param {string} label
 * @param {string} warning
 * @param {Action["run"]} destroy
 */
function dangerButton({ TableName }, label, warning, destroy) {
  const ask = () => {
    const typed = input({ required: true });
    const content = [element("p", {}, warning), field(`Type ${TableName} to confirm`, typed)];
    openDialog(`${label} ${TableName}?`, content, {
      label,
      danger: true,
      run: async (status, closed) => {
        if (typed.value !== TableName) throw new Error("That is not the table's name.");
        await destroy(status, closed);
      },
    });
  };
  return button(`${label}…`, ask, "danger");
}

/** @type {(page: Page, table: Table, actions: HTMLElement) => Promise<HTMLElement>} */
export async function settingsTab(page, table, actions) {
  const { TableName } = table;
  actions.append(
    dangerButton(
      table,
      "Purge",
      "Every item is deleted for good. The table stays.",
      (...progress) => purge(page, table, ...progress).then(() => page.go({ table: TableName })),
    ),
    dangerButton(table, "Delete", "The table and all its items are deleted for good.", () =>
      page.call("DeleteTable", { TableName }).then(() => page.go({})),
    ),
  );
  return box("stack", await facts(page, table), indexesOf(table).length > 0 && indexList(table));
}
