// Builds the page from elements. A string only ever becomes a text node, never markup.

/** @import {Child} from "./types.js" */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties, ...children) {
  const result = document.createElement(tag);
  Object.assign(result, properties);
  return fill(result, ...children);
}

/**
 * Replaces the children, leaving out the absent ones.
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.flatMap((child) => child || []));
  return parent;
}

/** @type {(className: string, ...children: Child[]) => HTMLElement} */
export const box = (className, ...children) => element("div", { className }, ...children);

/** @type {(className: string, ...children: Child[]) => HTMLElement} */
export const span = (className, ...children) => element("span", { className }, ...children);

/** @type {(text: string, onclick: () => unknown, className?: string) => HTMLButtonElement} */
export const button = (text, onclick, className = "") =>
  element("button", { type: "button", onclick, className }, text);

/** @type {(properties: Partial<HTMLInputElement>) => HTMLInputElement} */
export const input = (properties) =>
  element("input", { autocomplete: "off", spellcheck: false, ...properties });

/** @type {(label: string, control: HTMLElement) => HTMLElement} */
export const field = (label, control) => element("label", {}, span("", label), control);

/** @type {(text: string, href: string, current: boolean) => HTMLElement} */
export const navigationLink = (text, href, current) =>
  element("a", { href, ariaCurrent: current ? "page" : null }, text);

/** @type {(title: string, ...advice: Child[]) => HTMLElement} */
export const emptyState = (title, ...advice) =>
  box("card empty", element("h2", {}, title), ...advice.map((part) => element("p", {}, part)));

/**
 * @param {string} ariaLabel
 * @param {[value: string, text: string][]} choices
 * @param {string | null} [chosen]
 */
export function select(ariaLabel, choices, chosen) {
  const options = choices.map(([value, text]) => new Option(text, value, false, value === chosen));
  return element("select", { ariaLabel }, ...options);
}

/**
 * @param {Child[]} headings
 * @param {Child[][]} rows
 */
export function dataTable(headings, rows) {
  /** @type {(tag: "th" | "td", cells: Child[]) => HTMLElement} */
  const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  const body = element("tbody", {}, ...rows.map((cells) => row("td", cells)));
  return box("card scrolls", element("table", {}, element("thead", {}, row("th", headings)), body));
}

/** @param {unknown} error */
export function errorState(error) {
  const { name, message } = error instanceof Error ? error : new Error(String(error));
  const title = name !== "Error" && element("strong", {}, name);
  return element("div", { className: "error", role: "alert" }, title, message);
}

/**
 * Runs `work`, and if it fails shows why in `place`. Calls are ignored while `place` is busy.
 * @param {HTMLElement} place
 * @param {() => Promise<unknown>} work
 */
export async function attempt(place, work) {
  if (place.ariaBusy) return;
  place.ariaBusy = "true";
  try {
    await work();
  } catch (error) {
    fill(place, errorState(error));
  } finally {
    place.ariaBusy = null;
  }
}

/**
 * Enter submits the form, and so does Ctrl+Enter in a text area.
 * @param {() => unknown} submit
 * @param {Child[]} children
 */
export function form(submit, ...children) {
  const result = element("form", {}, ...children);
  result.onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  result.onkeydown = (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    result.requestSubmit();
  };
  return result;
}

/** @type {(text: string, className?: string) => HTMLButtonElement} */
export const submitButton = (text, className = "primary") => element("button", { className }, text);

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** @type {(milliseconds: number) => Promise<void>} */
export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
