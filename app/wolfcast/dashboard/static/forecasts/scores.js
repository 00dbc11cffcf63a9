// How the issued forecasts fared, and what needs attention.

import { card, stationAddress } from "../common/controls.js";
import { h } from "../common/dom.js";
import * as format from "../common/format.js";
import { note } from "../common/states.js";
import { table } from "../common/table.js";

export const stationCell = ({ station, pollutant }) =>
  h("a", { href: stationAddress(station, { pollutant }) }, station);

export function flags({ drifted, silent }) {
  const columns = [
    ["Station", stationCell, "station"],
    ["Last measured", (flag) => format.day(flag.last_date)],
    ["Silent for", (flag) => format.count(flag.days, "day"), "number"],
  ];
  return [
    drifted.map(({ pollutant, version, reason }) =>
      note(
        "warning",
        h("strong", {}, `${format.variable(pollutant)} version ${version} has drifted.`),
        reason,
        h("a", { href: "#/jobs" }, "Train a new version"),
      ),
    ),
    silent.length > 0 &&
      card(
        format.count(silent.length, "silent monitor"),
        h(
          "p",
          { class: "muted" },
          "Check the instrument and its feed, or ",
          h("a", { href: "#/upload" }, "upload its newer readings"),
          ".",
        ),
        table("Silent monitors", columns, silent, { short: true }),
      ),
  ];
}

export function scoreTable(scores, by) {
  const tenths = (label, name) => [label, (score) => format.number(score[name], 1), "number"];
  const groups = {
    station: [["Station", stationCell, "station"]],
    version: [["Version", (score) => score.version]],
  };
  const columns = [
    ...(groups[by] ?? []),
    ["Days ahead", (score) => score.lead],
    ["Issued", (score) => format.number(score.issued), "number"],
    ["Measured", (score) => format.number(score.n), "number"],
    tenths("RMSE", "rmse"),
    tenths("RMSE of persistence", "persistence_rmse"),
    [
      "Skill",
      ({ skill }) => h("span", { class: skill < 0 && "worse" }, format.percent(skill)),
      "number",
    ],
    tenths("MAE", "mae"),
    tenths("Bias", "bias"),
    ["Inside the 90% interval", (score) => format.percent(score.coverage), "number"],
  ];
  return table("Scores", columns, scores);
}
