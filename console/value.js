// Attribute values: compared, summarised for reading, and written out in full for editing.

/** @import {Item, Value} from "./types.js" */
import { span } from "./dom.js";

const SUMMARY_LENGTH = 200;

/**
 * An attribute may be called "constructor", which every object inherits.
 * @type {(item: Item, name: string) => Value | undefined}
 */
export const attribute = (item, name) => (Object.hasOwn(item, name) ? item[name] : undefined);

/**
 * The names in any of the items: the `first` ones, then the others in order.
 * @type {(first: string[], items: Item[]) => string[]}
 */
export const attributeNames = (first, items) => [
  ...new Set([...first, ...items.flatMap(Object.keys).sort()]),
];

/**
 * Text that is equal for equal values, whatever the order of their sets and maps.
 * @param {Value} value
 * @returns {string}
 */
function fingerprint({ M, L, ...other }) {
  if (M) {
    const names = Object.keys(M).sort();
    return `{${names.map((name) => JSON.stringify(name) + fingerprint(M[name]))}}`;
  }
  if (L) return `[${L.map(fingerprint)}]`;
  return JSON.stringify(other, (_, part) => (Array.isArray(part) ? part.toSorted() : part));
}

/** @type {(a?: Value, b?: Value) => boolean} */
export const sameValue = (a, b) => (a && fingerprint(a)) === (b && fingerprint(b));

/**
 * A value much as PartiQL writes it.
 * @param {Value} value
 * @returns {string}
 */
function literal({ S, N, B, BOOL, SS, NS, BS, L, M }) {
  const members = SS?.map((S) => ({ S })) ?? NS?.map((N) => ({ N })) ?? BS?.map((B) => ({ B }));
  if (members) return `<<${members.map(literal).join(", ")}>>`;
  if (L) return `[${L.map(literal).join(", ")}]`;
  if (M) {
    const pairs = Object.keys(M).map((name) => `${name}: ${literal(M[name])}`);
    return `{${pairs.join(", ")}}`;
  }
  if (B !== undefined) return `base64(${B})`;
  return N ?? JSON.stringify(S ?? BOOL ?? null);
}

/** @param {Value | undefined} value */
export function valueView(value, length = SUMMARY_LENGTH) {
  if (!value) return undefined;
  const type = Object.keys(value)[0];
  const text = value.S || literal(value);
  const view = span(
    `value type-${type}`,
    text.length > length ? `${text.slice(0, length)}…` : text,
  );
  view.title = type;
  return view;
}

/**
 * DynamoDB JSON, with a line for each attribute and for each member of a map or list.
 * @param {Item} item
 * @returns {string}
 */
export function itemText(item, indent = "") {
  const inner = `${indent}  `;
  const lines = Object.keys(item).map(
    (name) => `${JSON.stringify(name)}: ${valueText(item[name], inner)}`,
  );
  return `{${block(lines, indent)}}`;
}

/** @type {(value: Value, indent: string) => string} */
function valueText(value, indent) {
  if (value.M) return `{"M": ${itemText(value.M, indent)}}`;
  if (!value.L) return JSON.stringify(value).replace(":", ": ");
  const lines = value.L.map((member) => valueText(member, `${indent}  `));
  return `{"L": [${block(lines, indent)}]}`;
}

/** @type {(lines: string[], indent: string) => string} */
const block = (lines, indent) =>
  lines.length ? `${lines.map((line) => `\n${indent}  ${line}`).join(",")}\n${indent}` : "";

/**
 * The server checks the values themselves.
 * @param {string} text
 * @returns {Item}
 */
export function parseItem(text) {
  const item = JSON.parse(text);
  /** @param {unknown} part */
  const isObject = (part) => part instanceof Object && !Array.isArray(part);
  if (!isObject(item)) throw new Error("An item is a JSON object.");
  const plain = Object.keys(item).find((name) => !isObject(item[name]));
  if (plain !== undefined) {
    throw new Error(`“${plain}” needs a type, as in {"S": "text"} or {"N": "42"}.`);
  }
  return item;
}
