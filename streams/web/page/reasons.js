// Why a user is a candidate.

import { html } from "./dom.js";
import { ago, bar, card, counted, empty, figure, hashtagLink, percent, quiet, rows, userLink } from "./words.js";

const SHOWN = 5;

function weighed(title, items, link, noun, otherwise) {
  const cells = (item) => [
    link(item),
    quiet(counted(item.shared, noun)),
    bar(item.weight / items[0].weight),
    figure(percent(item.weight)),
  ];
  return html("div", {}, html("h3", {}, title), rows(items.slice(0, SHOWN), cells, otherwise));
}

export function reasons(why, now) {
  if (!why) return card("reasons", "Why", null, empty("Choose a candidate to see what speaks for them."));
  const { candidate, hashtags, adopters } = why;
  return card(
    "reasons",
    ["Why ", userLink(candidate)],
    `${counted(candidate.adoptions, "hashtag")} adopted · last post ${ago(candidate.last_seen, now)}`,
    html(
      "div",
      { class: "pair" },
      weighed(
        "Hashtags they share with these adopters",
        hashtags,
        (item) => hashtagLink(item.hashtag),
        "adopter",
        "No similar hashtag speaks for them, so their rank rests on their activity, timing and vector.",
      ),
      weighed(
        "Adopters who weigh most",
        adopters.filter((one) => one.shared),
        userLink,
        "hashtag",
        "None.",
      ),
    ),
  );
}
