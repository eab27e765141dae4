// A table's Stream tab: a live tail, with each change's old and new item side by side.

/** @import {Page} from "./page.js" */
/** @import {Item, Table} from "./types.js" */
import {
  attempt,
  box,
  button,
  dataTable,
  element,
  emptyState,
  errorState,
  fill,
  sleep,
  span,
} from "./dom.js";
import { keyNames } from "./schema.js";
import { attribute, attributeNames, sameValue, valueView } from "./value.js";

const STREAMS = "DynamoDBStreams_20120810";
const POLL_MILLISECONDS = 1000;
const MAX_RECORDS = 100;
const VALUE_LENGTH = 2000;

export const FULL_STREAM = { StreamEnabled: true, StreamViewType: "NEW_AND_OLD_IMAGES" };

/**
 * @typedef {object} Change
 * @property {string} eventName
 * @property {object} [userIdentity] Present if time to live removed the item.
 * @property {object} dynamodb
 * @property {Item} dynamodb.Keys
 * @property {Item} [dynamodb.OldImage]
 * @property {Item} [dynamodb.NewImage]
 * @property {number} dynamodb.ApproximateCreationDateTime
 */

/** @type {(table: Table, change: Change) => HTMLElement} */
function changeView(table, { eventName, userIdentity, dynamodb }) {
  const { Keys, OldImage = {}, NewImage = {}, ApproximateCreationDateTime: time } = dynamodb;
  const names = attributeNames([], [OldImage, NewImage]).filter((name) => !attribute(Keys, name));
  const rows = names.map((name) => {
    const [before, after] = [attribute(OldImage, name), attribute(NewImage, name)];
    const same = sameValue(before, after);
    return [
      name,
      before && element(same ? "span" : "del", {}, valueView(before, VALUE_LENGTH)),
      after && element(same ? "span" : "ins", {}, valueView(after, VALUE_LENGTH)),
    ];
  });
  const heading = box(
    "row",
    span(`tag ${eventName}`, eventName),
    ...keyNames(table).map((name) => valueView(Keys[name])),
    span("grow muted", userIdentity && "expired"),
    span("muted", new Date(time * 1000).toLocaleTimeString()),
  );
  const images = rows.length > 0 && dataTable(["Attribute", "Old", "New"], rows);
  return element("article", { className: "card change" }, heading, images);
}

/** @type {(page: Page, table: Table, from: string) => Promise<string[]>} */
async function shardIterators(page, { LatestStreamArn: StreamArn }, ShardIteratorType) {
  // A stream has a fixed, small number of shards, so one description lists them for good.
  const { StreamDescription } = await page.call("DescribeStream", { StreamArn }, STREAMS);
  /** @param {{ShardId: string}} shard */
  const iterator = async ({ ShardId }) =>
    (await page.call("GetShardIterator", { StreamArn, ShardId, ShardIteratorType }, STREAMS))
      .ShardIterator;
  return Promise.all(StreamDescription.Shards.map(iterator));
}

/** @type {(page: Page, table: Table, status: HTMLElement, list: HTMLElement) => Promise<void>} */
async function tail(page, table, status, list) {
  let iterators = await shardIterators(page, table, page.parameters.from ?? "LATEST");
  fill(status, span("live", "Live"), ` · newest first, up to ${MAX_RECORDS} changes`);
  fill(list, emptyState("Waiting for changes", "Writes to this table appear here as they happen."));
  while (iterators.length) {
    const replies = await Promise.all(
      iterators.map((ShardIterator) => page.call("GetRecords", { ShardIterator }, STREAMS)),
    );
    iterators = replies.flatMap((reply) => reply.NextShardIterator ?? []);
    /** @type {Change[]} */
    const changes = replies.flatMap((reply) => reply.Records);
    changes.sort(
      (a, b) => a.dynamodb.ApproximateCreationDateTime - b.dynamodb.ApproximateCreationDateTime,
    );
    if (changes.length) list.querySelector(".empty")?.remove();
    for (const change of changes.slice(-MAX_RECORDS)) list.prepend(changeView(table, change));
    while (list.children.length > MAX_RECORDS) list.lastChild?.remove();
    if (changes.length < MAX_RECORDS) await sleep(POLL_MILLISECONDS);
  }
  fill(status, "The stream has been turned off.");
}

/** @type {(page: Page, table: Table) => HTMLElement} */
function streamOff(page, { TableName }) {
  const notice = box("");
  const turnOn = async () => {
    await page.call("UpdateTable", { TableName, StreamSpecification: FULL_STREAM });
    page.go(page.parameters);
  };
  const advice = "A stream records each change to the table, with the item before and after.";
  const action = button("Turn on the stream", () => attempt(notice, turnOn), "primary");
  return box("stack", emptyState("This table has no stream", advice, action), notice);
}

/** @type {(page: Page, table: Table, actions: HTMLElement) => HTMLElement} */
export function streamTab(page, table, actions) {
  if (!table.StreamSpecification?.StreamEnabled) return streamOff(page, table);
  /** @param {string} [from] */
  const restart = (from) => () => page.go({ ...page.parameters, from });
  actions.append(button("From the oldest", restart("TRIM_HORIZON")), button("From now", restart()));

  const status = element("div", { className: "muted", role: "status" });
  const list = box("stack");
  tail(page, table, status, list).catch((error) => fill(status, errorState(error)));
  return box("stack", status, list);
}
