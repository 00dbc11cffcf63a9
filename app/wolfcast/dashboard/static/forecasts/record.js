// Each forecast as it was issued, beside what was then measured.

import { fill, h } from "../common/dom.js";
import * as format from "../common/format.js";
import { stationSearch } from "../common/network.js";
import { table } from "../common/table.js";
import { stationCell } from "./scores.js";

function measurement({ observed, low, high }) {
  const outside = observed != null && (observed < low || observed > high);
  return [
    format.number(observed, 1),
    outside && h("small", { class: "worse" }, "outside the interval"),
  ];
}

const COLUMNS = [
  ["Station", stationCell, "station"],
  ["For", (one) => format.day(one.date)],
  ["Issued", (one) => format.day(one.issued_on)],
  ["Days ahead", (one) => one.lead, "number"],
  ["Version", (one) => one.version, "number"],
  ["Forecast", (one) => format.number(one.value, 1), "number"],
  ["90% interval", (one) => `${format.number(one.low)} to ${format.number(one.high)}`, "number"],
  [
    "Chance of exceeding",
    (one) => `${format.percent(one.probability)} above ${one.threshold}`,
    "number",
  ],
  ["Measured", measurement, "number"],
  ["Error", (one) => format.number(one.error, 1), "number"],
];

export function recordTable(forecasts) {
  const list = h("div", {});
  const show = (found) => fill(list, table("Issued forecasts", COLUMNS, found));
  show(forecasts);
  return [h("div", {}, stationSearch(forecasts, show)), list];
}
