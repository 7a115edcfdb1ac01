// A cascade's adopters and candidates in vector space.

import { html, svg } from "./dom.js";
import { address, empty, nameOf } from "./words.js";

const [WIDTH, HEIGHT, MARGIN] = [400, 304, 16];
const RADII = { other: 2.2, adopter: 4.5, candidate: 5.5, hit: 6 };
const LEGEND = { adopter: "Adopter", candidate: "Predicted", hit: "Came true", other: "Others" };

function scale(values, from, to) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  return (value) => (most > least ? from + ((to - from) * (value - least)) / (most - least) : (from + to) / 2);
}

export function map({ points }, candidates, selected, link) {
  if (!points.length) return empty("These adopters have no vectors yet. A user gets one by sharing a hashtag.");
  const named = new Map(candidates.map((one) => [one.user, one]));
  const kind = (point) => (named.get(point.user)?.came_true ? "hit" : point.role);
  // Squaring gives the room to those near the adopters, who would otherwise crowd one edge.
  const across = (point) => (point.x + 1) ** 2;
  const x = scale(points.map(across), MARGIN, WIDTH - MARGIN);
  const y = scale(
    points.map((point) => point.y),
    HEIGHT - MARGIN,
    2 * MARGIN,
  );
  const centre = (point) => ({ cx: x(across(point)).toFixed(1), cy: y(point.y).toFixed(1) });

  const dot = (point) =>
    svg(
      "a",
      {
        "data-key": point.user,
        href: named.has(point.user) ? link(point.user) : address({ user: point.user }),
        tabindex: -1,
      },
      svg("circle", { class: kind(point), r: RADII[kind(point)], ...centre(point) }, svg("title", {}, nameOf(point))),
    );
  const layers = Object.keys(RADII).map((layer) =>
    svg("g", {}, points.filter((point) => kind(point) === layer).map(dot)),
  );
  const focus = points.find((point) => point.user === selected);
  return [
    svg(
      "svg",
      {
        class: "plane",
        viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
        role: "img",
        "aria-label": "Map of adopters and candidates",
      },
      layers,
      focus && label(focus, centre(focus)),
    ),
    html(
      "p",
      { class: "legend" },
      Object.entries(LEGEND).map(([role, words]) => html("span", { class: role }, words)),
    ),
  ];
}

function label(point, { cx, cy }) {
  const letters = [...nameOf(point)];
  const text = letters.length > 24 ? `${letters.slice(0, 23).join("")}…` : nameOf(point);
  return [
    svg("circle", { class: "halo", cx, cy, r: 10 }),
    svg("text", { x: cx, y: cy - 15, "text-anchor": cx > WIDTH / 2 ? "end" : "start" }, text),
  ];
}
