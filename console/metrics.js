// Request rate and latency, from the server's Prometheus metrics.

/** @import {Page} from "./page.js" */
/** @import {Series} from "./plot.js" */
import { box, dataTable, element, errorState, fill, sleep, span } from "./dom.js";
import { PLOT_SECONDS, plot } from "./plot.js";

const POLL_MILLISECONDS = 2000;
const ERRORS = "stator_errors_total";
const BUCKET = "stator_request_duration_seconds_bucket";

/**
 * Counts since the server started, or between two readings.
 * @typedef {object} Counts
 * @property {number} errors
 * @property {Map<number, number>} within How many requests took no more than so many seconds.
 */

/** @returns {Counts} */
const noCounts = () => ({ errors: 0, within: new Map() });

/** @param {Counts} counts */
const requests = (counts) => counts.within.get(Infinity) ?? 0;

/** @param {string} text */
function parse(text) {
  const total = noCounts();
  /** @type {Map<string, Counts>} */
  const operations = new Map();
  for (const [, name, labels, number] of text.matchAll(/^(\w+)\{(.*)\} (\S+)$/gm)) {
    if (name !== ERRORS && name !== BUCKET) continue;
    const pairs = Array.from(labels.matchAll(/(\w+)="(.*?)"/g), (match) => match.slice(1));
    const { operation, le } = Object.fromEntries(pairs);
    const own = operations.get(operation) ?? noCounts();
    operations.set(operation, own);
    for (const counts of [own, total]) {
      const bound = le === "+Inf" ? Infinity : Number(le);
      if (name === ERRORS) counts.errors += Number(number);
      else counts.within.set(bound, (counts.within.get(bound) ?? 0) + Number(number));
    }
  }
  return { total, operations };
}

/** @type {(after: Counts, before: Counts) => Counts} */
const difference = (after, before) => ({
  errors: after.errors - before.errors,
  within: new Map(
    [...after.within].map(([bound, n]) => [bound, n - (before.within.get(bound) ?? 0)]),
  ),
});

/**
 * Interpolates within a bucket, as Prometheus does. NaN if there were no requests.
 * @type {(counts: Counts, share: number) => number}
 */
function quantile(counts, share) {
  const rank = requests(counts) * share;
  let [low, below] = [0, 0];
  for (const [high, count] of rank ? counts.within : []) {
    if (count >= rank) {
      return high === Infinity ? low : low + ((high - low) * (rank - below)) / (count - below);
    }
    [low, below] = [high, count];
  }
  return NaN;
}

/** @param {number} value */
const formatNumber = (value) =>
  Number.isNaN(value)
    ? "–"
    : value.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @param {number} seconds */
function formatSeconds(seconds) {
  if (!seconds) return formatNumber(seconds);
  if (seconds < 1e-3) return `${formatNumber(seconds * 1e6)} µs`;
  return seconds < 1 ? `${formatNumber(seconds * 1e3)} ms` : `${formatNumber(seconds)} s`;
}

/** @typedef {{end: number, seconds: number, counts: Counts}} Interval */

/** @type {(intervals: Interval[], now: number) => HTMLElement} */
function plots(intervals, now) {
  /** @type {(label: string, measure: (interval: Interval) => number) => Series} */
  const series = (label, measure) => ({
    label,
    points: intervals.map((interval) => [now - interval.end, measure(interval)]),
  });
  return box(
    "plots",
    plot("Requests a second", formatNumber, [
      series("all", ({ counts, seconds }) => requests(counts) / seconds),
      series("errors", ({ counts, seconds }) => counts.errors / seconds),
    ]),
    plot("Latency", formatSeconds, [
      series("p50", ({ counts }) => quantile(counts, 0.5)),
      series("p99", ({ counts }) => quantile(counts, 0.99)),
    ]),
  );
}

/** @param {Map<string, Counts>} operations */
const operationList = (operations) =>
  dataTable(
    ["Operation", "Requests since start", "Errors", "p50", "p99"],
    [...operations]
      .sort(([, a], [, b]) => requests(b) - requests(a))
      .map(([name, counts]) => [
        name,
        ...[requests(counts), counts.errors].map((count) => count.toLocaleString("en")),
        ...[0.5, 0.99].map((share) => formatSeconds(quantile(counts, share))),
      ]),
  );

/** @param {Page} page */
async function takeReading(page) {
  const response = await page.send("/metrics", { method: "GET", headers: {} });
  return { ...parse(await response.text()), time: performance.now() / 1000 };
}

/** @type {(page: Page, place: HTMLElement) => Promise<void>} */
async function watch(page, place) {
  /** @type {Interval[]} */
  let intervals = [];
  let last;
  while (page.visible) {
    try {
      const reading = await takeReading(page);
      const { total, operations, time } = reading;
      // Counts start again from zero when the server restarts.
      if (last && requests(total) >= requests(last.total)) {
        intervals.push({
          end: time,
          seconds: time - last.time,
          counts: difference(total, last.total),
        });
      }
      last = reading;
      intervals = intervals.filter(({ end }) => time - end <= PLOT_SECONDS);
      fill(place, plots(intervals, time), operationList(operations));
    } catch (error) {
      fill(place, errorState(error));
    }
    await sleep(POLL_MILLISECONDS);
  }
}

/** @param {Page} page */
export function metricsView(page) {
  const place = box("stack");
  watch(page, place);
  const scope = span("muted", "This server, in all workspaces");
  return box("stack", element("header", {}, element("h1", {}, "Metrics"), scope), place);
}
