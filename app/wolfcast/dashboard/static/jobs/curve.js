// How a search converges.

import { plot, through } from "../charts/plot.js";
import { multiples } from "../charts/ticks.js";
import { h, svg } from "../common/dom.js";
import * as format from "../common/format.js";

/** `points` are [fraction of the part, best error] wherever the error changed. */
export function curve(part, points) {
  const errors = points.map(([, error]) => error);
  const [low, high] = [Math.min(...errors), Math.max(...errors)];
  const room = Math.max((high - low) * 0.12, Math.abs(high) * 0.005, 0.001);
  const steps = points.flatMap(([at, error], n) => [
    [at, error],
    [points[n + 1]?.[0] ?? at, error],
  ]);
  const chart = plot({
    label: `The best error of ${part} went from ${format.number(errors[0], 3)} to ${format.number(errors.at(-1), 3)}`,
    unit: `Validation RMSE, ${format.UNIT}`,
    x: [0, 1],
    y: [low - room, high + room],
    xTicks: () => multiples(0.25, 0, 1).map((share) => [share, format.percent(share)]),
    marks(x, y) {
      const pixels = steps.map(([at, error]) => [x(at), y(error)]);
      return [
        svg("path", { class: "predicted", d: through(pixels) }),
        svg("path", { class: "measured", "stroke-width": 6, d: `${through(pixels.slice(-1))}h0` }),
      ];
    },
  });
  return h("div", {}, h("h3", {}, part), chart);
}
