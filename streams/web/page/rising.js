// The list of rising hashtags.

import { sparkline } from "./charts.js";
import { html } from "./dom.js";
import { address, counted, empty, figure, heading, name, number, quiet, span } from "./words.js";

const LONGER = [7, 30, 3653].map((days) => days * 86_400);
let [listed, usual] = [[]];

/** The window that the reader chose, in seconds, if not the usual one. */
export const chosenWindow = () => document.querySelector("#rising select")?.value || undefined;

/** While `held`, the rows keep their places, so that none moves from under the pointer. */
export function rising({ cascades, window_seconds }, selected, held) {
  const fresh = new Map(cascades.map((trend) => [trend.hashtag, trend]));
  listed = held && listed.length ? listed.map((trend) => fresh.get(trend.hashtag) ?? trend) : cascades;
  const row = ({ hashtag, adopter_count, gained, curve }) =>
    html(
      "a",
      {
        class: "trend",
        "data-key": hashtag,
        href: address({ hashtag }),
        "aria-current": hashtag === selected && "true",
      },
      html("span", {}, name(`#${hashtag}`), quiet(counted(adopter_count, "adopter"))),
      sparkline(curve.counts),
      figure(`+${number(gained)}`),
    );
  usual ??= window_seconds;
  const options = [usual, ...LONGER].map((length, place) =>
    html("option", { value: place ? length : "" }, span(length)),
  );
  return [
    heading("Rising", html("label", {}, "new adopters in ", html("select", {}, options))),
    listed.length ? listed.map(row) : empty("Nothing is spreading yet. Hashtags appear here as posts arrive."),
  ];
}
