// What a table's description says about its keys and indexes.

/** @import {Item, Keyed, Table} from "./types.js" */
import { span } from "./dom.js";

/** @type {[string, string][]} */
export const KEY_TYPES = [
  ["S", "String"],
  ["N", "Number"],
  ["B", "Binary"],
];

/** @param {Keyed} keyed */
export const keyNames = (keyed) => keyed.KeySchema.map((key) => key.AttributeName);

/** @type {(table: Table, item: Item) => Item} */
export const keyOf = (table, item) =>
  Object.fromEntries(keyNames(table).map((name) => [name, item[name]]));

/** @type {(table: Table, name: string) => string} */
export const typeOfKey = (table, name) =>
  table.AttributeDefinitions.find((known) => known.AttributeName === name)?.AttributeType ?? "S";

/** @param {Table} table */
export const indexesOf = (table) => [
  ...(table.GlobalSecondaryIndexes ?? []),
  ...(table.LocalSecondaryIndexes ?? []),
];

/** @type {(table: Table, keyed: Keyed) => HTMLElement} */
export const keyView = (table, keyed) =>
  span(
    "keys",
    ...keyNames(keyed).map((name) => span("", name, span("tag", typeOfKey(table, name)))),
  );

export function formatSize(bytes = 0) {
  const units = ["bytes", "KB", "MB", "GB", "TB"];
  const power = Math.min(Math.floor(Math.log2(bytes || 1) / 10), units.length - 1);
  return `${(bytes / 1024 ** power).toFixed(power ? 1 : 0)} ${units[power]}`;
}
