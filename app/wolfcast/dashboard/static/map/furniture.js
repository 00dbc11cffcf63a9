// What tells the reader where, how far and how much: the graticule, the scale and the legend.

import { multiples, roundStep } from "../charts/ticks.js";
import { h, svg } from "../common/dom.js";
import { UNIT, number } from "../common/format.js";
import { KM_PER_DEGREE } from "./viewport.js";

const degrees = (value, positive, negative) =>
  `${Math.abs(value.toFixed(3))}°${value < 0 ? negative : positive}`;

export function graticule(view) {
  const [west, south, east, north] = view.box;
  const step = roundStep(70 / view.pixelsPerDegree);
  return [
    multiples(step, west, east).map((longitude) => {
      const x = view.x(longitude);
      return [
        svg("line", { class: "graticule", x1: x, x2: x, y2: view.height }),
        x > 40 &&
          x < view.width - 55 &&
          svg("text", { x: x + 4, y: 14 }, degrees(longitude, "E", "W")),
      ];
    }),
    multiples(step, south, north).map((latitude) => {
      const y = view.y(latitude);
      return [
        svg("line", { class: "graticule", y1: y, y2: y, x2: view.width }),
        y > 30 &&
          y < view.height - 40 &&
          svg("text", { x: 6, y: y - 4 }, degrees(latitude, "N", "S")),
      ];
    }),
  ];
}

export function scaleBar(view) {
  const pixelsPerKm = view.pixelsPerDegree / KM_PER_DEGREE;
  const km = roundStep(50 / pixelsPerKm);
  return svg(
    "g",
    { class: "scale", transform: `translate(12 ${view.height - 12})` },
    svg("path", { d: `M0 -5v5h${km * pixelsPerKm}v-5` }),
    svg("text", { x: 6, y: -6 }, km < 1 ? `${number(km * 1000)} m` : `${number(km)} km`),
  );
}

export function legend(bands, title) {
  const entry = ({ name, colour, low, high }) =>
    h(
      "li",
      { "--aqi": colour },
      h("i", {}),
      h("b", {}, high == null ? `over ${low}` : `to ${high}`),
      h("span", {}, name),
    );
  return [
    h("ul", { class: "legend", "aria-label": "Legend" }, bands.map(entry)),
    h(
      "p",
      { class: "small muted" },
      `${title}, for daily means in ${UNIT}. Dots are measured; hollow ones have no value.`,
    ),
  ];
}
