// The map page: measurements and the predicted surface for a period, beside the week ahead.

import { heading, oneOf, pollutantField, stationAddress, toolCard } from "../common/controls.js";
import { today, validDay } from "../common/dates.js";
import { fill, h } from "../common/dom.js";
import * as format from "../common/format.js";
import {
  loadNetwork,
  measuredDays,
  noStations,
  pollutantsOf,
  standardField,
  standardNamed,
} from "../common/network.js";
import { empty, loader } from "../common/states.js";
import { drawMap } from "./drawing.js";
import { legend } from "./furniture.js";
import { asked, measuredLayer, surfaceLayer, weekLayer } from "./layers.js";
import { outlookTable } from "./outlook.js";
import { periodPicker } from "./period.js";
import { bandsOf } from "./surface.js";

export async function page({ query, remember, signal }) {
  const { stations, live, standards } = await loadNetwork(signal);
  if (!stations.length) return [heading("Welcome to Wolfcast"), noStations()];

  const pollutants = pollutantsOf(stations, live);
  const located = stations.filter((one) => one.latitude != null && one.longitude != null);
  const ofPollutant = (pollutant) => ({
    pollutant,
    version: live.get(pollutant),
    lastDay: measuredDays(stations, pollutant).last,
  });
  const shown = {
    stations,
    ...ofPollutant(oneOf(pollutants, query.get("pollutant"))),
    standard: standardNamed(standards, query.get("standard")),
  };
  const picker = periodPicker(
    validDay(query.get("date")) ?? shown.lastDay ?? today(),
    query.get("span"),
    () => {
      remember({ date: picker.day, span: picker.span });
      showPeriod();
    },
  );
  const open = (station) => (location.hash = stationAddress(station.station, asked(shown)));
  const map = located.length ? drawMap(located, { rested: () => loadSurface(), open }) : null;
  const outlook = outlookTable(stations, picker.go);
  Object.assign(shown, { picker, map, outlook });

  const title = h("h2", {});
  const [key, measuredState, surfaceState, weekState] = ["key", "quiet", "state", "state"].map(
    (name) => h("div", { class: name }),
  );
  const loadMeasured = loader(measuredState, signal, (signal) => measuredLayer(shown, signal));
  const loadSurface = loader(surfaceState, signal, (signal) => surfaceLayer(shown, signal));
  const loadWeek = loader(weekState, signal, (signal) => weekLayer(shown, signal));

  function showPeriod() {
    const { start, end } = picker.period();
    fill(
      title,
      `${format.variable(shown.pollutant)}, ${start === end ? "" : "mean of "}${format.days(start, end)}`,
    );
    map?.showSurface(null);
    loadMeasured();
    loadSurface();
  }

  function showAll(changes) {
    const { pollutant, standard } = Object.assign(shown, changes);
    if (changes) remember(asked(shown));
    fill(key, legend(bandsOf(standard, pollutant), standard.title));
    showPeriod();
    loadWeek();
  }

  showAll();
  const unlocated = stations.length - located.length;
  return [
    heading(
      "Map",
      format.count(stations.length, "station") +
        (map && unlocated ? `, ${unlocated} without coordinates` : ""),
      pollutantField(pollutants, shown.pollutant, (name) => showAll(ofPollutant(name))),
      standardField(standards, shown.standard, (name) =>
        showAll({ standard: standardNamed(standards, name) }),
      ),
      picker.controls,
    ),
    h(
      "div",
      { class: "map-page" },
      h(
        "section",
        { class: "card" },
        h("header", { class: "spread" }, title, surfaceState),
        measuredState,
        map?.element ??
          empty(
            "No station has coordinates, so there is no map. A station list with latitude and longitude adds them.",
            "#/upload",
            "Upload a station list",
          ),
        key,
      ),
      toolCard("The week ahead", outlook.search, weekState, outlook.element),
    ),
  ];
}
