// Keeps the page up to date. What it shows is named by the address after the #, so every view can be linked to.

import { ask, token } from "./api.js";
import { html, show } from "./dom.js";
import { hashtagView } from "./hashtag.js";
import { health, state } from "./health.js";
import { chosenWindow, rising } from "./rising.js";
import { startSearch } from "./search.js";
import { userView } from "./user.js";
import { back, empty, seconds, sentence } from "./words.js";

const EVERY = 1000;
const part = (id) => document.getElementById(id);
const narrow = matchMedia("(max-width: 860px)");
let [round, timer, featured] = [0];

const placeIn = (url) => Object.fromEntries(new URLSearchParams(new URL(url).hash.slice(1)));
const message = (words) => () => html("section", { class: "card title" }, back(), empty(words));

/** With nothing chosen, a wide screen shows the fastest hashtag for as long as it stays among the first few. */
function feature({ cascades }) {
  if (!cascades.slice(0, 4).some((trend) => trend.hashtag === featured)) featured = cascades[0]?.hashtag;
  return narrow.matches ? {} : { hashtag: featured };
}

/** Fetch what a view needs, and return a function from the stream's time to its elements. */
async function view(place) {
  try {
    if (place.user) return await userView(place);
    return place.hashtag ? await hashtagView(place) : message("A hashtag's predicted adopters will show here.");
  } catch (error) {
    if (![400, 404].includes(error.status)) throw error;
    return message(sentence(error.message));
  }
}

async function draw(isCurrent) {
  const status = await ask("status");
  show(part("health"), health(status));
  show(part("state"), state(status));
  const trends = await ask("cascades", { top: 16, window: chosenWindow() });
  const asked = placeIn(location);
  const chosen = Boolean(asked.hashtag || asked.user);
  const place = chosen ? asked : feature(trends);
  const elements = await view(place);
  if (isCurrent()) {
    const held = matchMedia("(hover: hover)").matches && part("rising").querySelector(".trend:hover");
    show(part("rising"), rising(trends, place.hashtag, held));
    show(part("detail"), elements(seconds(trends.time)));
    document.body.classList.toggle("chosen", chosen);
    document.title = chosen ? `${asked.user ?? `#${asked.hashtag}`} · Uptake` : "Uptake";
  }
  return status.problem;
}

async function refresh() {
  clearTimeout(timer);
  const mine = ++round;
  const isCurrent = () => mine === round;
  let problem, failure;
  try {
    problem = await draw(isCurrent);
  } catch (error) {
    failure = error;
  }
  if (!isCurrent()) return;
  const locked = failure?.status === 401;
  if (failure?.status === 0) show(part("state"), state(null));
  document.body.classList.toggle("locked", locked);
  document.body.classList.toggle("stale", Boolean(failure));
  part("sign-in").hidden = !locked;
  part("sign-in").querySelector(".wrong").hidden = !token.get();
  part("notice").hidden = locked || !(failure || problem);
  show(part("notice"), failure ? `${sentence(failure.message)} Trying again…` : problem && `Not ready: ${problem}.`);
  if (!locked && !document.hidden) timer = setTimeout(refresh, EVERY);
}

part("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  token.set(event.target.querySelector("input").value);
  event.target.reset();
  refresh();
});

addEventListener("hashchange", async ({ oldURL, newURL }) => {
  const [before, after] = [oldURL, newURL].map(placeIn);
  await refresh();
  if (after.why) document.querySelector(".reasons")?.scrollIntoView({ block: "nearest", behavior: "smooth" });
  else if (before.hashtag !== after.hashtag || before.user !== after.user) scrollTo(0, 0);
});
part("rising").addEventListener("change", refresh);
document.addEventListener("visibilitychange", refresh);
startSearch();
refresh();
