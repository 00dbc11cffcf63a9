// Every station, with how much it has measured.

import { all } from "../common/api.js";
import { fileLink, heading } from "../common/controls.js";
import { fill, h } from "../common/dom.js";
import * as format from "../common/format.js";
import { noStations, pollutantsOf, stationLink, stationSearch } from "../common/network.js";
import { table } from "../common/table.js";

export async function page({ signal }) {
  const stations = await all("stations", {}, signal);
  if (!stations.length) return [heading("Stations"), noStations()];
  const captured =
    (name) =>
    ({ coverage: { [name]: held } }) =>
      held
        ? [
            format.count(held.days, "day"),
            h("small", {}, `${format.percent(held.share)} of its range`),
          ]
        : "–";
  const columns = [
    ["Station", (station) => stationLink(station), "station"],
    ["First day", (station) => format.day(station.first_date)],
    ["Last day", (station) => format.day(station.last_date)],
    ...[...pollutantsOf(stations), "aod"].map((name) => [
      format.variable(name),
      captured(name),
      "number",
    ]),
    ["Latitude", (station) => format.number(station.latitude, 3), "number"],
    ["Longitude", (station) => format.number(station.longitude, 3), "number"],
  ];
  const list = h("section", { class: "card" });
  const show = (found) =>
    fill(
      list,
      found.length
        ? table("Stations", columns, found)
        : h("p", { class: "muted" }, "No station matches."),
    );
  show(stations);
  return [
    heading("Stations", format.count(stations.length, "monitor"), stationSearch(stations, show)),
    list,
    h("p", {}, fileLink("Download as CSV", "stations", { format: "csv" }, "stations.csv")),
  ];
}
