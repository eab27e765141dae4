// Key conditions and filters: a row of controls for each, and the expressions that they make.

/** @import {Value} from "./types.js" */
import { box, button, input, select, span } from "./dom.js";
import { KEY_TYPES } from "./schema.js";

/** @typedef {[name: string, operator: string, type: string, ...operands: string[]]} Condition */

/** @typedef {{view: HTMLElement, read: () => Condition}} ConditionRow */

/** Each operator's expression, in which # stands for the attribute and ? for an operand. */
const OPERATORS = new Map([
  ["=", "# = ?"],
  ["<", "# < ?"],
  ["≤", "# <= ?"],
  [">", "# > ?"],
  ["≥", "# >= ?"],
  ["between", "# BETWEEN ? AND ?"],
  ["begins with", "begins_with(#, ?)"],
  ["≠", "# <> ?"],
  ["contains", "contains(#, ?)"],
  ["exists", "attribute_exists(#)"],
  ["is absent", "attribute_not_exists(#)"],
]);

const FILTER_OPERATORS = [...OPERATORS.keys()];
const SORT_OPERATORS = FILTER_OPERATORS.slice(0, FILTER_OPERATORS.indexOf("≠"));

/** @param {string} operator */
const operandCount = (operator) => (OPERATORS.get(operator) ?? "").split("?").length - 1;

/**
 * @param {string} label
 * @param {string[]} operators
 * @param {Condition} condition
 */
function conditionRow(label, operators, [name, operator, type, ...operands]) {
  const controls = {
    name: input({ ariaLabel: `${label} attribute`, placeholder: "attribute", value: name }),
    operator: select(
      `${label} operator`,
      operators.map((text) => [text, text]),
      operator,
    ),
    type: select(`${label} type`, [...KEY_TYPES, ["BOOL", "Boolean"]], type),
    operands: ["value", "upper value"].map((what, i) =>
      input({ ariaLabel: `${label} ${what}`, placeholder: what, value: operands[i] ?? "" }),
    ),
  };
  const count = () => operandCount(controls.operator.value);
  const arrange = () => {
    controls.type.hidden = count() === 0;
    controls.operands.forEach((operand, i) => (operand.hidden = i >= count()));
  };
  controls.operator.onchange = arrange;
  arrange();

  const view = box("row condition", span("caption", label), ...Object.values(controls).flat());
  /** @returns {Condition} */
  const read = () => [
    controls.name.value,
    controls.operator.value,
    controls.type.value,
    ...controls.operands.slice(0, count()).map((operand) => operand.value),
  ];
  return { view, read, controls };
}

/** @type {(keyType: string, condition: Condition) => ConditionRow} */
export function keyRow(keyType, condition) {
  const row =
    keyType === "HASH"
      ? conditionRow("Partition key", ["="], condition)
      : conditionRow("Sort key", SORT_OPERATORS, condition);
  row.controls.name.disabled = row.controls.type.disabled = true;
  row.controls.operator.disabled = row.controls.operands[0].required = keyType === "HASH";
  // A text box drops line breaks, which a key's name may hold.
  return {
    view: row.view,
    read: () => /** @type {Condition} */ (row.read().with(0, condition[0])),
  };
}

/**
 * Adds a row to `rows`, from which it can remove itself.
 * @type {(rows: Set<ConditionRow>, condition: Condition) => HTMLElement}
 */
export function addFilterRow(rows, condition) {
  const row = conditionRow("Filter", FILTER_OPERATORS, condition);
  row.controls.name.required = true;
  const remove = () => {
    rows.delete(row);
    row.view.remove();
  };
  row.view.append(button("Remove", remove, "quiet"));
  rows.add(row);
  return row.view;
}

/** @type {(type: string, text: string) => Value} */
function operandValue(type, text) {
  if (type !== "BOOL") return { [type]: text };
  if (text !== "true" && text !== "false") throw new Error("A Boolean is true or false.");
  return { BOOL: text === "true" };
}

/**
 * The members of a Query or Scan. Names and values travel as placeholders, never in the text.
 * @type {(keys: Condition[], filters: Condition[]) => object}
 */
export function expressions(keys, filters) {
  /** @type {Record<string, string>} */
  const names = {};
  /** @type {Record<string, Value>} */
  const values = {};
  /** @type {<T>(known: Record<string, T>, sign: string, meaning: T) => string} */
  const placeholder = (known, sign, meaning) => {
    const text = `${sign}${Object.keys(known).length}`;
    known[text] = meaning;
    return text;
  };
  /** @param {Condition} condition */
  const clause = ([name, operator, type, ...operands]) =>
    OPERATORS.get(operator)
      ?.replace("#", () => placeholder(names, "#", name))
      .replaceAll("?", () => placeholder(values, ":", operandValue(type, operands.shift() ?? "")));

  return {
    KeyConditionExpression: keys.map(clause).join(" AND ") || undefined,
    FilterExpression: filters.map(clause).join(" AND ") || undefined,
    ExpressionAttributeNames: Object.keys(names).length ? names : undefined,
    ExpressionAttributeValues: Object.keys(values).length ? values : undefined,
  };
}
