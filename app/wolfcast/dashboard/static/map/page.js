// The map page: measurements and the predicted surface for a period, beside the week ahead.

import { all, get } from "../common/api.js";
import {
  button,
  field,
  heading,
  oneOf,
  pollutantField,
  select,
  stationAddress,
} from "../common/controls.js";
import { dayNumber, today, validDay } from "../common/dates.js";
import { fill, h } from "../common/dom.js";
import * as format from "../common/format.js";
import {
  colourOf,
  liveVersions,
  measuredDays,
  noStations,
  pollutantsOf,
  weekAfter,
} from "../common/network.js";
import { empty, loader, note } from "../common/states.js";
import { drawMap } from "./drawing.js";
import { legend } from "./furniture.js";
import { outlookTable } from "./outlook.js";
import { periodAround, periodPicker } from "./period.js";
import { bandsOf, rangeOf } from "./surface.js";

// The server's time grows with cells times days, so a longer period gets a coarser grid.
const MOST_CELLS = 3000;
const MOST_VALUES = 50_000;

export async function page({ query, remember, signal }) {
  const [stations, live, { items: standards }] = await Promise.all([
    all("stations", {}, signal),
    liveVersions(signal),
    get("standards", {}, signal),
  ]);
  if (!stations.length) return [heading("Welcome to Wolfcast"), noStations()];
  const unmeasured = !stations.some((one) => one.last_date);

  const pollutants = pollutantsOf(stations, live);
  let pollutant = oneOf(pollutants, query.get("pollutant"));
  let standard =
    standards.find((one) => one.name === query.get("standard")) ??
    standards.find((one) => one.default);
  const lastDay = () => measuredDays(stations, pollutant).last ?? today();
  const picker = periodPicker(validDay(query.get("date")) ?? lastDay(), query.get("span"), () => {
    remember({ date: picker.day, span: picker.span });
    showPeriod();
  });
  const period = () => periodAround(picker.day, picker.span);
  const asked = () => ({ pollutant, standard: standard.name });

  const located = stations.filter((one) => one.latitude != null && one.longitude != null);
  const open = (station) => (location.hash = stationAddress(station.station, pollutant));
  const map = located.length > 0 && drawMap(located, { rested: () => loadSurface(), open });
  const outlook = outlookTable(stations, picker.go);
  const title = h("h2", {});
  const [key, measuredState, surfaceState, weekState] = ["key", "quiet", "state", "state"].map(
    (name) => h("div", { class: name }),
  );

  const loadMeasured = loader(measuredState, signal, async (signal) => {
    const { items } = await get("means", { ...asked(), ...period() }, signal);
    const reading = ({ mean, days, aqi }) => ({
      value: mean,
      colour: colourOf(standard, aqi),
      text: `Measured ${format.number(mean, 1)} ${format.UNIT}, ${
        picker.span === "day" ? aqi.category : `the mean of ${format.count(days, "day")}`
      }`,
    });
    showMeasured(new Map(items.map((item) => [item.station, reading(item)])));
  });

  const loadSurface = loader(surfaceState, signal, async (signal) => {
    if (unmeasured)
      return note(
        "info",
        "Nothing has been measured yet.",
        h("a", { href: "#/upload" }, "Upload measurements"),
      );
    if (!live.has(pollutant)) return noModel(pollutant, "surface");
    if (!map || !map.view.width) return null;
    try {
      const grid = await get(
        "predict/grid",
        { ...asked(), ...gridFor(map.view, period()) },
        signal,
      );
      const trained = new Set(live.get(pollutant).stations);
      map.showSurface(
        grid,
        bandsOf(standard, pollutant),
        located.filter((one) => trained.has(one.station)),
      );
      const range = rangeOf(grid)
        .map((value) => format.number(value))
        .join(" to ");
      const kinds = grid.kinds.join(" and ");
      return h(
        "p",
        { class: "muted" },
        `Surface: ${kinds}, by version ${grid.model.version} (${grid.model.algorithm}), ${range} ${format.UNIT}`,
      );
    } catch (error) {
      if (error.code === "too_far")
        return note("info", "The model does not reach this far from its stations.");
      if (error.code !== "nothing_to_go_on") throw error;
      return outOfRange(error, picker);
    }
  });

  const loadWeek = loader(weekState, signal, async (signal) => {
    if (unmeasured) return null;
    if (!live.has(pollutant)) return noModel(pollutant, "forecast");
    if (!live.get(pollutant).kinds.includes("forecast")) {
      return note(
        "info",
        "The live version makes no forecasts.",
        h("a", { href: "#/jobs" }, "Train one with the default preset"),
      );
    }
    const week = weekAfter(lastDay());
    const items = await all(
      "predict/series",
      { ...asked(), start: week[0], end: week.at(-1) },
      signal,
    );
    const ahead = new Map(week.map((day) => [day, new Map()]));
    for (const item of items) {
      const text = [format.question(item), ...format.answer(item)].join("\n");
      ahead
        .get(item.date)
        .set(item.station, { value: item.value, colour: colourOf(standard, item.aqi), text });
    }
    outlook.show({ ahead });
    return h(
      "p",
      { class: "muted" },
      `In ${format.UNIT}, after the last measured day, ${format.day(lastDay())}`,
    );
  });

  function showMeasured(measured) {
    outlook.show({
      measured,
      pollutant,
      when: picker.span === "day" ? format.dayAndMonth(picker.day) : `${picker.span} mean`,
    });
    if (map) map.showReadings(measured);
  }

  // What belongs to the old choice goes at once, so that it never stands under the new title.
  function showPeriod() {
    const { start, end } = period();
    fill(
      title,
      `${format.variable(pollutant)}, ${start === end ? "" : "mean of "}${format.days(start, end)}`,
    );
    showMeasured(new Map());
    if (map) map.showSurface(null);
    loadMeasured();
    loadSurface();
  }

  function showAll() {
    fill(key, legend(bandsOf(standard, pollutant), standard.title));
    outlook.show({ ahead: new Map() });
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
      pollutantField(pollutants, pollutant, (name) => {
        remember({ pollutant: (pollutant = name) });
        showAll();
      }),
      field(
        "Standard",
        select(
          standards.map((one) => [one.name, one.title]),
          standard.name,
          (name) => {
            standard = standards.find((one) => one.name === name);
            remember({ standard: name });
            showAll();
          },
        ),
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
        map
          ? map.element
          : empty(
              "No station has coordinates, so there is no map. A station list with latitude and longitude adds them.",
              "#/upload",
              "Upload a station list",
            ),
        key,
      ),
      h(
        "section",
        { class: "card" },
        h("header", { class: "spread" }, h("h2", {}, "The week ahead"), outlook.search),
        weekState,
        outlook.element,
      ),
    ),
  ];
}

function gridFor(view, { start, end }) {
  const cells = Math.min(MOST_CELLS, MOST_VALUES / (dayNumber(end) - dayNumber(start) + 1));
  const side = Math.sqrt((view.width * view.height) / cells);
  const [width, height] = [view.width, view.height].map((pixels) => Math.ceil(pixels / side));
  return {
    bbox: view.box.map((degrees) => degrees.toFixed(5)),
    start,
    end,
    width,
    height,
    format: "json",
  };
}

const noModel = (pollutant, lacking) =>
  note(
    "info",
    `There is no ${lacking} until ${format.variable(pollutant)} has a live model.`,
    h("a", { href: "#/jobs" }, "Train a model"),
  );

function outOfRange({ answerable, message }, picker) {
  if (!answerable) return note("warning", message);
  const { start, end } = answerable;
  const nearest = picker.day < start ? start : end;
  return note(
    "warning",
    `There are no data to predict this from. They reach from ${format.day(start)} to ${format.day(end)}.`,
    button(`Show ${format.day(nearest)}`, () => picker.go(nearest)),
  );
}
