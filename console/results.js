// Pages of items, with what each page cost.

/** @import {Item} from "./types.js" */
import {
  box,
  button,
  counted,
  dataTable,
  element,
  emptyState,
  errorState,
  fill,
  span,
} from "./dom.js";
import { attribute, attributeNames, valueView } from "./value.js";

const MAX_COLUMNS = 50;

/**
 * @typedef {object} Result
 * @property {Item[]} [Items]
 * @property {number} [ScannedCount]
 * @property {{CapacityUnits: number}} [ConsumedCapacity]
 * @property {string} [next] Where the following page starts, if there is one.
 */

/**
 * @typedef {object} Source
 * @property {(start?: string) => Promise<Result>} read
 * @property {string[]} keys The first columns.
 * @property {(item: Item) => unknown} open
 * @property {[title: string, advice: string]} nothing What to say if there is no item at all.
 */

/** @type {(items: Item[], source: Source) => HTMLElement} */
function grid(items, { keys, open }) {
  const names = attributeNames(keys, items);
  const shown = names.slice(0, MAX_COLUMNS);
  const more = names.length > shown.length && `and ${names.length - shown.length} more`;
  const view = dataTable(
    ["", ...shown.map((name) => span(keys.includes(name) ? "key" : "", name)), more],
    items.map((item) => [
      button("Open", () => open(item), "quiet"),
      ...shown.map((name) => valueView(attribute(item, name))),
      "",
    ]),
  );
  view.classList.add("grid");
  return view;
}

/** @param {Result} result */
const cost = ({ Items = [], ScannedCount, ConsumedCapacity }) =>
  [
    `${counted(Items.length, "item")} returned`,
    ScannedCount !== undefined && `${ScannedCount.toLocaleString("en")} read`,
    ConsumedCapacity && counted(ConsumedCapacity.CapacityUnits, "capacity unit"),
  ]
    .filter(Boolean)
    .join(" · ");

export class Results {
  #summary = element("div", { className: "grow muted", role: "status" });
  #previous = button("Previous", () => this.#turn(this.#starts.slice(0, -1)));
  #next = button("Next", () => this.#turn([...this.#starts, this.#following]));
  #bar = box("row", this.#summary, this.#previous, this.#next);
  #body = box("");
  view = box("stack", this.#bar, this.#body);

  /** @type {Source | undefined} */
  #source;
  /** @type {(string | undefined)[]} Where each page so far began; the last is on show. */
  #starts = [];
  /** @type {string | undefined} */
  #following;
  /** Counts reads, so that a slow one cannot replace the answer to a later one. */
  #reads = 0;

  constructor() {
    this.#bar.hidden = true;
  }

  /** @type {(source: Source, start?: string) => Promise<void>} */
  show = (source, start) => {
    this.#source = source;
    return this.#turn([start]);
  };

  refresh = () => this.#turn(this.#starts);

  /** @param {(string | undefined)[]} starts */
  async #turn(starts) {
    const source = this.#source;
    if (!source) return;
    const read = ++this.#reads;
    this.view.ariaBusy = "true";
    try {
      const result = await source.read(starts.at(-1));
      if (read === this.#reads) this.#present(source, starts, result);
    } catch (error) {
      if (read !== this.#reads) return;
      this.#bar.hidden = true;
      fill(this.#body, errorState(error));
    }
    if (read === this.#reads) this.view.ariaBusy = null;
  }

  /**
   * @param {Source} source
   * @param {(string | undefined)[]} starts
   * @param {Result} result
   */
  #present(source, starts, result) {
    this.#starts = starts;
    this.#following = result.next;
    this.#bar.hidden = false;
    this.#previous.disabled = starts.length === 1;
    this.#next.disabled = !result.next;
    fill(this.#summary, cost(result));
    if (result.Items?.length) fill(this.#body, grid(result.Items, source));
    else if (result.next) fill(this.#body, emptyState("No match on this page", "Next reads on."));
    else if (starts.at(-1)) fill(this.#body, emptyState("No more items"));
    else fill(this.#body, emptyState(...source.nothing));
  }
}
