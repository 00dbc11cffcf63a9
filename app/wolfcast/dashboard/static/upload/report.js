// What the server understood of a file, and what it rejected.

import { facts } from "../common/controls.js";
import { h } from "../common/dom.js";
import * as format from "../common/format.js";
import { note } from "../common/states.js";
import { table } from "../common/table.js";

const NAMES_SHOWN = 12;

const someOf = (names) =>
  names.slice(0, NAMES_SHOWN).join(", ") +
  (names.length > NAMES_SHOWN ? ` and ${names.length - NAMES_SHOWN} more` : "");

const counts = (report, names) =>
  names.map((name) => [format.capital(name), format.number(report[name])]);

export function problemTable(problems, total = problems.length) {
  const columns = [
    ["Line", ({ line }) => line ?? "–"],
    ["Column", ({ column }) => column ?? "–"],
    ["Problem", ({ message }) => message, "prose wide"],
  ];
  const some = total > problems.length ? `, of which the first ${problems.length}` : "";
  return [
    h("h3", {}, format.count(total, "problem") + some),
    table("Problems", columns, problems, { short: true }),
  ];
}

export function observationReport(report) {
  const line = (label, names) =>
    names.length > 0 && h("p", {}, h("span", { class: "muted" }, `${label}: `), someOf(names));
  const variables = Object.entries(report.variables).map(
    ([name, values]) => `${format.variable(name)} (${format.number(values)})`,
  );
  const names = [...new Set(report.preview.flatMap(Object.keys))];
  const cell = (value) => (typeof value === "number" ? +value.toPrecision(6) : (value ?? "–"));
  return [
    facts([
      ["Format", report.format],
      ["Days", format.days(report.first_date, report.last_date)],
      ...counts(report, ["stations", "rows", "added", "replaced", "unchanged", "rejected"]),
    ]),
    h(
      "div",
      {},
      line("Values", variables),
      line("New stations", report.new_stations),
      line("Ignored columns", report.ignored_columns),
    ),
    report.notices.map((notice) => note("warning", notice)),
    report.problems.length > 0 && problemTable(report.problems, report.problem_count),
    names.length > 0 && [
      h("h3", {}, "The first rows, as understood"),
      table(
        "Preview",
        names.map((name) => [name, (row) => cell(row[name])]),
        report.preview,
      ),
    ],
  ];
}

export function stationReport(report) {
  const names = ["station", "name", "latitude", "longitude", "elevation_m", "timezone"];
  const list = table(
    "Preview",
    names.map((name) => [name, (row) => row[name] ?? "–"]),
    report.items,
    { short: true },
  );
  return [
    facts([["Format", "station list"], ...counts(report, ["added", "changed", "unchanged"])]),
    list,
  ];
}
