// Numbers, times and names as the page writes them, and the small pieces that every view shares.

import { encoded } from "./api.js";
import { html } from "./dom.js";

export const number = (value) => Math.round(value).toLocaleString("en");
export const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const percent = (share) =>
  share > 0 && share < 0.001 ? "<0.1%" : `${(100 * share).toFixed(share < 0.1 ? 1 : 0)}%`;
export const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;
export const seconds = (time) => Date.parse(time) / 1000;

const UNITS = [
  ["years", 31_557_600],
  ["days", 86_400],
  ["h", 3600],
  ["min", 60],
];

export function span(length) {
  const [unit, size] = UNITS.find(([, size]) => length >= 2 * size) ?? ["s", 1];
  return `${Math.max(0, Math.round(length / size))} ${unit}`;
}

/** Ages count from the stream's time, not the reader's, so that a saved state reads as it did when it was saved. */
export const ago = (time, now) => (now - seconds(time) < 1 ? "just now" : `${span(now - seconds(time))} ago`);

export const stamp = (time) => new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "medium" });

export const address = (place) => `#${encoded(place)}`;
export const nameOf = (person) => (person.handle ? `@${person.handle}` : person.user);

/** Isolated, so that right-to-left text in a name cannot reorder the words around it. */
export const name = (text) => html("bdi", { class: "name", title: text }, text);
export const userLink = (person) => html("a", { href: address({ user: person.user }) }, name(nameOf(person)));
export const hashtagLink = (hashtag) => html("a", { href: address({ hashtag }) }, name(`#${hashtag}`));

export const quiet = (...words) => html("span", { class: "quiet" }, ...words);
export const empty = (...words) => html("p", { class: "empty" }, ...words);
export const bar = (share) => html("progress", { value: Math.max(0, share), "aria-hidden": "true" });
export const figure = (text) => html("span", { class: "figure" }, text);
export const back = () => html("a", { class: "back", href: "#" }, "← Rising hashtags");

export const heading = (title, aside) =>
  html("div", { class: "heading" }, html("h2", {}, title), aside && quiet(aside));

export const card = (key, title, aside, ...body) =>
  html("section", { class: `card ${key}`, "data-key": key }, heading(title, aside), ...body);

/** A list with a row of cells for each item, or the words `otherwise` if there are none. */
export const rows = (items, cells, otherwise) =>
  items.length
    ? html(
        "ol",
        { class: "rows" },
        items.map((item) => html("li", {}, cells(item))),
      )
    : empty(otherwise);
