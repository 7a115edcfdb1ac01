// Accuracy against the baseline, throughput and lag.

import { sparkline } from "./charts.js";
import { html } from "./dom.js";
import { counted, number, percent, quiet } from "./words.js";

const SMOOTHED = 5;

const tile = (title, value, unit, note, chart) =>
  html(
    "div",
    { class: "card tile" },
    html("h2", {}, title),
    html("p", {}, html("strong", {}, value), " ", quiet(unit)),
    quiet(note),
    chart,
  );

export function health({ saved, users, cascades, readings }) {
  const series = (name) => readings.map((reading) => reading[name]);
  const latest = readings.at(-1) ?? {};
  const graded = latest.precision != null;
  const accuracy = tile(
    "Precision@10",
    graded ? percent(latest.precision) : "–",
    graded ? "came true" : "",
    graded
      ? `Most-frequent baseline: ${percent(latest.baseline_precision)}`
      : "No prediction has reached its horizon yet",
    !saved && sparkline(series("precision"), series("baseline_precision")),
  );
  if (saved) {
    const note = "In the saved state";
    return [accuracy, tile("Users", number(users), "", note), tile("Hashtags", number(cascades), "", note)];
  }
  const rates = series("adoptions_per_second");
  const rate = rates.slice(-SMOOTHED).reduce((mean, value, _, some) => mean + value / some.length, 0);
  const latency = series("latency_seconds")
    .slice(-30)
    .findLast((value) => value != null);
  return [
    accuracy,
    tile(
      "Throughput",
      number(rate),
      "adoptions/s",
      `${counted(users, "user")}, ${counted(cascades, "hashtag")}`,
      sparkline(rates),
    ),
    tile(
      "Lag",
      latency == null ? "–" : number(1000 * latency),
      latency == null ? "" : "ms to predict",
      `${counted(latest.lag_records ?? 0, "record")} waiting`,
      sparkline(series("latency_seconds")),
    ),
  ];
}

export function state(status) {
  const [kind, words] = !status
    ? ["down", "Offline"]
    : status.problem
      ? ["waiting", "Not ready"]
      : status.saved
        ? ["saved", "Saved state"]
        : ["live", "Live"];
  return html("span", { class: `state ${kind}` }, words);
}
