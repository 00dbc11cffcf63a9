// What a job has to show: its searches' curves, and its result.

import { plot, through } from "../charts/plot.js";
import { multiples } from "../charts/ticks.js";
import { card, fileLink } from "../common/controls.js";
import { h, svg } from "../common/dom.js";
import * as format from "../common/format.js";
import { failure, note } from "../common/states.js";
import { table } from "../common/table.js";

const SCORES = [
  ["RMSE", "rmse", 2],
  ["MAE", "mae", 2],
  ["Bias", "bias", 2],
  ["R²", "r2", 3],
];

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
    unit: "Best validation error",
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

export function result({ id, state, request, result, error, files }) {
  if (error) return failure({ ...error, message: error.detail });
  if (state === "cancelled")
    return note(
      "info",
      "The job was cancelled, and left nothing behind.",
      h("a", { href: "#/jobs" }, "Start another"),
    );
  if (!result) return null;
  if (result.version) {
    return [
      note(
        result.promoted ? "good" : "warning",
        h(
          "strong",
          {},
          `Version ${result.version} is ${result.promoted ? "live" : "stored, but not live"}.`,
        ),
        result.reason,
        h("a", { href: `#/versions?pollutant=${request.pollutant}` }, "See its report card"),
        result.promoted && h("a", { href: `#/map?pollutant=${request.pollutant}` }, "See the map"),
      ),
      result.warnings?.length > 0 &&
        note(
          "warning",
          h(
            "ul",
            {},
            result.warnings.map((text) => h("li", {}, text)),
          ),
        ),
    ];
  }
  if (!result.scores)
    return card("Result", h("pre", { class: "table" }, JSON.stringify(result, null, 2)));
  const columns = [
    ["Algorithm", (row) => row.algorithm],
    ["Split", (row) => row.split],
    ["Runs", (row) => row.runs, "number"],
    ...SCORES.map(([label, name, digits]) => [
      label,
      (row) => [
        format.number(row[name], digits),
        row[`${name}_sd`] != null &&
          h("small", {}, `± ${format.number(row[`${name}_sd`], digits)}`),
      ],
      "number",
    ]),
  ];
  const link = (name, label = name) =>
    fileLink(label, `jobs/${id}/files/${encodeURIComponent(name)}`, {}, name);
  return card(
    `Scores, with errors in ${format.UNIT}`,
    table("Scores", columns, result.scores),
    result.failures.map(({ algorithm, fold, reason }) =>
      note("warning", `${algorithm}, fold ${fold}: ${reason}`),
    ),
    h(
      "p",
      { class: "links" },
      h("strong", {}, link("report.html", "The full report")),
      files.filter((name) => name !== "report.html").map((name) => link(name)),
    ),
  );
}
