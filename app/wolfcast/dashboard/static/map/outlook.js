// The table beside the map: what each station measured, and its week ahead.

import { button } from "../common/controls.js";
import { h, refill } from "../common/dom.js";
import * as format from "../common/format.js";
import { stationLink, stationSearch } from "../common/network.js";
import { table } from "../common/table.js";

const chip = (reading) =>
  reading
    ? h(
        "span",
        { class: "chip", "--aqi": reading.colour, title: reading.text },
        format.number(reading.value),
      )
    : h("span", { class: "chip none" }, "–");

/** `showDay(day)` is called when a day's heading is pressed. */
export function outlookTable(stations, showDay) {
  const element = h("div", { class: "outlook" });
  // `measured` maps stations to readings, and `ahead` maps each day to such a map.
  const shown = { stations, choices: {}, when: "", measured: new Map(), ahead: new Map() };

  function show(changes) {
    const { stations, choices, when, measured, ahead } = Object.assign(shown, changes);
    const days = [...ahead].map(([day, readings]) => [
      button([format.weekday(day), h("small", {}, format.dayAndMonth(day))], () => showDay(day), {
        class: "plain",
        id: `day-${day}`,
        title: "Show this day on the map",
      }),
      (station) => chip(readings.get(station.station)),
      "tile",
    ]);
    const columns = [
      ["Station", (station) => stationLink(station, choices), "station"],
      [
        ["Measured", h("small", {}, when)],
        (station) => chip(measured.get(station.station)),
        "tile apart",
      ],
      ...days,
    ];
    refill(
      element,
      stations.length
        ? table("Stations", columns, stations)
        : h("p", { class: "muted" }, "No station matches."),
    );
  }
  return { element, show, search: stationSearch(stations, (found) => show({ stations: found })) };
}
