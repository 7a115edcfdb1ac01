// The search box. Enter opens the first match, and the arrow keys move among them.

import { ask } from "./api.js";
import { html, show } from "./dom.js";
import { address, counted, empty, name, nameOf, quiet, sentence } from "./words.js";

const FURTHEST = 250_000;
const form = document.querySelector("#search");
const input = form.querySelector("input");
const list = form.querySelector("#matches");
let timer;

const match = (place, text, note) => html("a", { href: address(place) }, name(text), quiet(note));

/** It looks among the most recently active first, and further only if that finds nothing. */
async function matchesFor(q, among) {
  try {
    const { hashtags, users } = await ask("search", { q, among, top: 6 });
    const found = [
      ...hashtags.map(({ hashtag, adopter_count }) =>
        match({ hashtag }, `#${hashtag}`, counted(adopter_count, "adopter")),
      ),
      ...users.map((one) => match({ user: one.user }, nameOf(one), one.platform ?? "user")),
    ];
    if (found.length) return found;
    return among || q !== input.value.trim() ? empty("No hashtag or user matches.") : matchesFor(q, FURTHEST);
  } catch (error) {
    return empty(sentence(error.message));
  }
}

async function search() {
  clearTimeout(timer);
  const q = input.value.trim();
  const found = q ? await matchesFor(q) : [];
  if (q === input.value.trim()) show(list, found);
}

function close() {
  input.value = "";
  show(list);
}

export function startSearch() {
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(search, 150);
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    await search();
    list.querySelector("a")?.click();
  });
  form.addEventListener("keydown", (event) => {
    if (event.key === "Escape") close();
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const stops = [input, ...list.querySelectorAll("a")];
    stops.at((stops.indexOf(document.activeElement) + step) % stops.length).focus();
  });
  document.addEventListener("click", ({ target }) => {
    if (target !== input) setTimeout(close);
  });
}
