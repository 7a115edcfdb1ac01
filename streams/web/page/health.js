// Accuracy against the baseline, throughput and lag.

import { sparkline } from "./charts.js";
import { html } from "./dom.js";
import { counted, number, percent, quiet } from "./words.js";

const SMOOTHED = 8;

/** The mean of each reading and the few before it, or null where they are all missing. */
const smoothed = (values) =>
  values.map((_, place) => {
    const some = values.slice(Math.max(0, place + 1 - SMOOTHED), place + 1).filter((value) => value != null);
    return some.length ? some.reduce((sum, value) => sum + value) / some.length : null;
  });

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
  const [rates, latencies] = ["adoptions_per_second", "latency_seconds"].map(series).map(smoothed);
  const [rate, latency] = [rates.at(-1) ?? 0, latencies.at(-1)];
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
      sparkline(latencies),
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
