// A line plot of the last few minutes.

import { box, element, fill, span } from "./dom.js";

export const PLOT_SECONDS = 120;
const [WIDTH, HEIGHT, LEFT, TOP, BOTTOM] = [440, 190, 52, 10, 168];

/** @typedef {{label: string, points: [age: number, value: number][]}} Series */

/** @type {(tag: string, attributes: Record<string, string | number>, text?: string) => Element} */
function shape(tag, attributes, text) {
  const result = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) result.setAttribute(name, `${value}`);
  return fill(result, text);
}

/** @param {number} highest */
function axisTop(highest) {
  const power = 10 ** Math.floor(Math.log10(highest));
  return power * ([1, 2, 4, 6].find((step) => step * power >= highest) ?? 10);
}

/**
 * A value that is NaN leaves a gap.
 * @type {(title: string, format: (value: number) => string, series: Series[]) => HTMLElement}
 */
export function plot(title, format, series) {
  const values = series.flatMap(({ points }) => points.map(([, value]) => value || 0));
  const top = axisTop(Math.max(0, ...values) || 1);
  /** @param {number} age */
  const x = (age) => WIDTH - ((WIDTH - LEFT) * age) / PLOT_SECONDS;
  /** @param {number} value */
  const y = (value) => BOTTOM - ((BOTTOM - TOP) * value) / top;

  const axes = [0, top / 2, top].flatMap((value) => [
    shape("line", { x1: LEFT, x2: WIDTH, y1: y(value), y2: y(value) }),
    shape("text", { x: LEFT - 8, y: y(value) + 4, "text-anchor": "end" }, format(value)),
  ]);
  const times = [
    shape("text", { x: LEFT, y: HEIGHT - 4 }, `${PLOT_SECONDS / 60} minutes ago`),
    shape("text", { x: WIDTH, y: HEIGHT - 4, "text-anchor": "end" }, "now"),
  ];
  const lines = series.map(({ points }, number) => {
    const steps = points.map(([age, value], i) => {
      if (Number.isNaN(value)) return "";
      const joined = i > 0 && !Number.isNaN(points[i - 1][1]);
      return `${joined ? "L" : "M"}${x(age)},${y(value)}h0`; // h0 draws a lone point as a dot.
    });
    return shape("path", { class: `series-${number}`, d: steps.join("") });
  });
  const legend = series.map(({ label, points }, number) =>
    span(`series-${number}`, `${label} ${format(points.at(-1)?.[1] ?? NaN)}`),
  );
  const picture = shape("svg", {
    viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
    role: "img",
    "aria-label": title,
  });
  return box(
    "card padded stack",
    box("row legend", element("h2", { className: "grow" }, title), ...legend),
    fill(picture, ...axes, ...times, ...lines),
  );
}
