// One hashtag: its growth, a prediction being ticked off, the reasons for a candidate, and the map.

import { ask, orNull } from "./api.js";
import { growth } from "./charts.js";
import { html } from "./dom.js";
import { map } from "./map.js";
import { reasons } from "./reasons.js";
import {
  address,
  ago,
  back,
  bar,
  card,
  counted,
  empty,
  figure,
  name,
  nameOf,
  number,
  percent,
  quiet,
  span,
  userLink,
} from "./words.js";

let watched;

/** Unless the address names a prediction, stay with the one that had been open longest when the reader came. */
function choose({ published }, after) {
  if (after === "now") return undefined;
  const named = published.find((made) => String(made.adopter_count) === after);
  const chosen =
    named ?? published.find((made) => made.id === watched) ?? published.findLast((made) => made.open) ?? published[0];
  watched = chosen?.id;
  return chosen;
}

export async function hashtagView(place) {
  const cascade = await ask("cascade", { hashtag: place.hashtag, adopters: 24 });
  const { hashtag } = cascade;
  const chosen = choose(cascade, place.after);
  const candidates = (chosen ?? cascade).candidates;
  const after = chosen?.adopter_count;
  const user = place.why ?? candidates[0]?.user;
  const [why, points] = await Promise.all([
    user && ask("why", { hashtag, user, after }).catch(orNull),
    ask("map", { hashtag, after }),
  ]);
  const link = (why) => address({ hashtag, after: after ?? "now", why });
  return (now) => [
    html(
      "section",
      { class: "card title", "data-key": "title" },
      back(),
      html("h1", {}, name(`#${hashtag}`)),
      quiet(
        `${counted(cascade.adopter_count, "adopter")} · began ${ago(cascade.started, now)} · latest ${ago(cascade.last_adoption, now)}`,
      ),
      growth(cascade, chosen),
    ),
    card(
      "prediction",
      "Predicted adopters",
      progress(cascade, chosen, now),
      tabs(cascade, chosen),
      candidates.length
        ? html(
            "ol",
            { class: "candidates" },
            candidates.map((one, at) => candidate(one, at, chosen, user, link)),
          )
        : empty("There is nobody else to name yet."),
    ),
    card("map", "Vector space", "further right is more like the adopters", map(points, candidates, user, link)),
    reasons(why, now),
    card("adopters", "Latest adopters", null, html("div", { class: "chips" }, cascade.adopters.map(userLink))),
  ];
}

const hits = (made) => made.candidates.filter((one) => one.came_true).length;

function progress(cascade, chosen, now) {
  if (!chosen) return `chance of adopting within ${span(cascade.horizon_seconds)}`;
  return `made at ${counted(chosen.adopter_count, "adopter")}, ${ago(chosen.time, now)} · ${chosen.open ? "open" : "closed"}`;
}

function tabs({ hashtag, published }, chosen) {
  const tab = (after, current, title, note) =>
    html(
      "a",
      { "data-key": after, href: address({ hashtag, after }), "aria-current": current && "true" },
      title,
      quiet(note),
    );
  return html(
    "nav",
    { class: "tabs", "aria-label": "Predictions, by the number of adopters when each was made" },
    published
      .toReversed()
      .map((made) => tab(made.adopter_count, made === chosen, `At ${number(made.adopter_count)}`, `✓ ${hits(made)}`)),
    tab("now", !chosen, "Now", "next"),
  );
}

function candidate(one, place, chosen, selected, link) {
  const verdict = one.came_true ? "adopted" : chosen?.open ? "not yet" : "not in time";
  return html(
    "li",
    { "data-key": one.user, class: one.came_true && "came-true" },
    html(
      "a",
      { href: link(one.user), "aria-current": one.user === selected && "true" },
      html("span", { class: "tick" }, one.came_true ? "✓" : String(one.rank ?? place + 1)),
      name(nameOf(one)),
      chosen ? quiet(verdict) : [bar(one.probability), figure(percent(one.probability))],
    ),
  );
}
