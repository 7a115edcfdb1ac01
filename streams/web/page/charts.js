// Line charts. They stretch to their box, so their labels are HTML beside them.

import { html, svg } from "./dom.js";
import { number, quiet, seconds, stamp } from "./words.js";

const plot = (kind, ...marks) =>
  svg(
    "svg",
    { class: `chart ${kind}`, viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" },
    ...marks,
  );

/** A null is a gap in the readings, which the line passes over. */
function line(values, highest, kind) {
  const points = values
    .map((value, place) => [(100 * place) / Math.max(1, values.length - 1), 100 - (100 * value) / (highest || 1)])
    .filter((_, place) => values[place] != null);
  if (points.length < 2) return [];
  const path = `M${points.map((point) => point.map((part) => part.toFixed(2))).join("L")}`;
  return [
    svg("path", { class: `area ${kind}`, d: `${path}V100H${points[0][0]}Z` }),
    svg("path", { class: `line ${kind}`, d: path }),
  ];
}

/** Both series share a scale that starts at zero. */
export function sparkline(values, baseline = []) {
  const highest = Math.max(...values, ...baseline);
  return plot("spark", line(values, highest, ""), line(baseline, highest, "baseline"));
}

/** A cascade's growth, with a mark at each published prediction. */
export function growth({ curve, published, adopter_count }, chosen) {
  const [start, end] = [curve.start, curve.end].map(seconds);
  const marks = published.map((made) => {
    const x = (100 * (seconds(made.time) - start)) / (end - start);
    return svg("line", { class: made === chosen ? "mark chosen" : "mark", x1: x, x2: x, y1: 0, y2: 100 });
  });
  return html(
    "div",
    { class: "growth", role: "img", "aria-label": `Growth to ${adopter_count} adopters` },
    html("div", { class: "scale" }, quiet(number(adopter_count)), quiet("0")),
    plot("large", line(curve.counts, adopter_count, ""), marks),
    html("div", { class: "times" }, quiet(stamp(curve.start)), quiet(stamp(curve.end))),
  );
}
