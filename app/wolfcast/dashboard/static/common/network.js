// Stations, versions and the air quality standard, as the map and the station pages need them.

import { all } from "./api.js";
import { field, select, stationAddress } from "./controls.js";
import { earliest, latest } from "./dates.js";
import { h } from "./dom.js";
import { POLLUTANTS } from "./format.js";
import { empty } from "./states.js";

export const noStations = () =>
  empty(
    "There are no stations yet. Upload a table of measurements, and a station list with coordinates for the map.",
    "#/upload",
    "Upload files",
  );

/** The live version of each pollutant that has one. */
export async function liveVersions(signal) {
  const versions = await all("models", {}, signal);
  return new Map(versions.filter((one) => one.live).map((one) => [one.pollutant, one]));
}

export async function loadNetwork(signal) {
  const [stations, live, standards] = await Promise.all([
    all("stations", {}, signal),
    liveVersions(signal),
    all("standards", {}, signal),
  ]);
  return { stations, live, standards };
}

/** The pollutants worth showing, those with a live version first. */
export function pollutantsOf(stations, live = new Map()) {
  const measured = POLLUTANTS.filter((name) => stations.some((one) => name in one.coverage));
  const found = [...new Set([...POLLUTANTS.filter((name) => live.has(name)), ...measured])];
  return found.length ? found : POLLUTANTS;
}

/** The first and last day on which any station measured a pollutant, or else anything. */
export function measuredDays(stations, pollutant) {
  const own = stations.map((one) => one.coverage[pollutant]).filter(Boolean);
  const spans = own.length ? own : stations;
  return {
    first: earliest(spans.map((span) => span.first_date)),
    last: latest(spans.map((span) => span.last_date)),
  };
}

export const standardNamed = (standards, name) =>
  standards.find((one) => one.name === name) ?? standards.find((one) => one.default);

export const standardField = (standards, chosen, onchange) =>
  field(
    "Standard",
    select(
      standards.map((one) => [one.name, one.title]),
      chosen.name,
      onchange,
    ),
  );

export const colourOf = (standard, aqi) =>
  standard.categories.find((band) => band.name === aqi.category).colour;

export const titleOf = (station) => station.name || station.station;

export const stationLink = (station, choices) => [
  h("a", { href: stationAddress(station.station, choices) }, titleOf(station)),
  station.name && h("small", {}, station.station),
];

/** A search box, which calls `show` with the stations that match. */
export function stationSearch(stations, show) {
  function oninput({ target }) {
    const text = target.value.trim().toLowerCase();
    show(stations.filter((one) => `${one.station} ${one.name ?? ""}`.toLowerCase().includes(text)));
  }
  return h("input", {
    type: "search",
    placeholder: "Find a station",
    "aria-label": "Find a station",
    oninput,
  });
}
