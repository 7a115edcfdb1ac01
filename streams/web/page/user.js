// One user: the hashtags they may adopt, and their neighbours.

import { ask } from "./api.js";
import { html } from "./dom.js";
import {
  ago,
  back,
  bar,
  card,
  counted,
  figure,
  hashtagLink,
  name,
  nameOf,
  percent,
  quiet,
  rows,
  userLink,
} from "./words.js";

export async function userView({ user }) {
  const portrait = await ask("user", { user });
  const identity = [portrait.handle && user, portrait.platform].filter(Boolean).map((text) => [name(text), " · "]);
  const prospect = (one) => [
    hashtagLink(one.hashtag),
    quiet(counted(one.adopter_count, "adopter")),
    bar(one.probability),
    figure(percent(one.probability)),
  ];
  const neighbour = (one) => [userLink(one), bar(one.similarity), figure(one.similarity.toFixed(2))];
  return (now) => [
    html(
      "section",
      { class: "card title", "data-key": "title" },
      back(),
      html("h1", {}, name(nameOf(portrait))),
      quiet(identity, `${counted(portrait.adoptions, "hashtag")} adopted · last post ${ago(portrait.last_seen, now)}`),
      html("div", { class: "chips" }, portrait.adopted.map(hashtagLink)),
    ),
    card(
      "likely",
      "Likely to adopt",
      "live hashtags",
      rows(portrait.likely, prospect, "No live hashtag is open to them."),
    ),
    card(
      "neighbours",
      "Neighbours",
      "by cosine",
      rows(portrait.neighbours, neighbour, "They have no vector yet. A user gets one by sharing a hashtag."),
    ),
  ];
}
