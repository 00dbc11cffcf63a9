// One station: its week ahead, its measurements against predictions, and its gaps.

import { dailyChart } from "../charts/daily.js";
import { all } from "../common/api.js";
import {
  button,
  card,
  field,
  fileLink,
  heading,
  oneOf,
  pollutantField,
  select,
  toolCard,
} from "../common/controls.js";
import { addDays, earliest, latest, validDay } from "../common/dates.js";
import { fill, h } from "../common/dom.js";
import * as format from "../common/format.js";
import {
  loadNetwork,
  measuredDays,
  pollutantsOf,
  standardField,
  standardNamed,
  titleOf,
} from "../common/network.js";
import { empty, failure, loader, note } from "../common/states.js";
import { coverageCard, gapList, gapsIn, valuesOf } from "./gaps.js";
import { weekAhead } from "./week.js";

const USUAL_LENGTH = "90";
const LENGTHS = new Map([
  ["30", "30 days"],
  ["90", "90 days"],
  ["365", "A year"],
  ["all", "Everything"],
]);
// What each choice adds to the query, and its name.
const QUESTIONS = new Map([
  ["best", [{}, "Best informed"]],
  ["estimate", [{ kind: "estimate" }, "Estimate without this monitor"]],
  ["satellite", [{ kind: "satellite" }, "From AOD and weather alone"]],
  ...[1, 2, 3, 4, 5, 6, 7].map((lead) => {
    const asked = { kind: "forecast", lead };
    return [`lead-${lead}`, [asked, format.question(asked)]];
  }),
]);

export async function page({ query, remember, signal, reload }) {
  const id = query.get("id") ?? "";
  const [{ stations, live, standards }, days] = await Promise.all([
    loadNetwork(signal),
    id ? all("observations", { station: id }, signal) : [],
  ]);
  const station = stations.find((one) => one.station === id);
  if (!station)
    return [
      heading("No such station"),
      empty("The address names no monitor.", "#/stations", "See the stations"),
    ];

  const pollutants = pollutantsOf([station], live);
  const pollutant = oneOf(
    pollutants,
    query.get("pollutant") ?? pollutants.find((name) => station.coverage[name]),
  );
  const standard = standardNamed(standards, query.get("standard"));
  const top = heading(
    titleOf(station),
    whereabouts(station),
    pollutantField(pollutants, pollutant, (name) => reload(remember({ pollutant: name }))),
    standardField(standards, standard, (name) => reload(remember({ standard: name }))),
  );
  const network = measuredDays(stations, pollutant);
  if (!network.last)
    return [top, empty("Nothing has been measured yet.", "#/upload", "Upload measurements")];

  const version = live.get(pollutant);
  const forecasts = version?.kinds.includes("forecast");
  const asked = { station: id, pollutant, standard: standard.name };
  const measured = valuesOf(days, pollutant);
  const first = station.first_date ?? network.first;
  // A monitor that has gone silent has a gap up to the others' last day.
  const gaps = gapsIn(measured, first, network.last);
  const horizon = addDays(network.last, forecasts ? 7 : 0);
  const silent = addDays(station.last_date ?? horizon, 60) < network.last;
  const questions = new Map(
    [...QUESTIONS]
      .filter(([, [{ kind }]]) => !kind || version?.kinds.includes(kind))
      .map(([value, [, name]]) => [value, name]),
  );
  const choices = {
    end: validDay(query.get("end")) ?? (silent ? addDays(station.last_date, 7) : horizon),
    days: oneOf([USUAL_LENGTH, ...LENGTHS.keys()], query.get("days")),
    question: oneOf([...questions.keys()], query.get("question")),
  };

  const predict = seriesAskedOnce(signal);
  const [history, week] = [h("div", { class: "stack" }), h("div", { class: "stack" })];
  const loadHistory = loader(history, signal, async () => {
    const whole = choices.days === "all";
    const range = whole
      ? { start: earliest([first, horizon]), end: horizon }
      : lastDays(choices.end, choices.days);
    const series = { ...asked, ...range, ...QUESTIONS.get(choices.question)[0] };
    const label = `${format.variable(pollutant)}, ${format.days(range.start, range.end)}`;
    const threshold = standard.thresholds[pollutant];
    const chart = (predictions) => [
      h("h3", {}, label),
      dailyChart({ label, ...range, measured, gaps, predictions, threshold }),
    ];
    if (!version)
      return [
        chart([]),
        note(
          "info",
          "There are no predictions until this pollutant has a live model.",
          h("a", { href: "#/jobs" }, "Train a model"),
        ),
      ];
    if (!history.firstChild) fill(history, chart([]));
    try {
      const predictions = await predict(series);
      return [chart(predictions), footnote(predictions, version, series)];
    } catch (error) {
      return [chart([]), failure(error, loadHistory)];
    }
  });

  function choose(changes) {
    remember(Object.assign(choices, changes));
    length.value = choices.days;
    loadHistory();
  }
  const bounded = () => (choices.days === "all" ? USUAL_LENGTH : choices.days);
  const showUntil = (day) =>
    choose({ end: latest([first, earliest([day, horizon])]), days: bounded() });
  const length = select([...LENGTHS], choices.days, (days) => choose({ days }));
  const controls = [
    version &&
      field(
        "Prediction",
        select([...questions], choices.question, (question) => choose({ question })),
      ),
    h(
      "div",
      { class: "stepper" },
      button("‹", () => showUntil(addDays(choices.end, -bounded())), { "aria-label": "Earlier" }),
      field("Length", length),
      button("›", () => showUntil(addDays(choices.end, +bounded())), { "aria-label": "Later" }),
    ),
  ];
  function showGap(last) {
    showUntil(addDays(last, 10));
    history.scrollIntoView({ block: "center" });
  }

  loadHistory();
  const loadWeek = loader(week, signal, async () => {
    const predictions = await predict({ ...asked, ...lastDays(horizon, USUAL_LENGTH) });
    return weekAhead(predictions, network.last, standard);
  });
  if (forecasts) loadWeek();
  return [
    top,
    forecasts && card("The week ahead", week),
    toolCard("Measured and predicted", controls, history),
    h(
      "div",
      { class: "columns" },
      station.first_date && coverageCard(station, days),
      card(`Gaps in ${format.variable(pollutant)}`, gapList(measured, gaps, showGap)),
    ),
  ];
}

const lastDays = (end, length) => ({ start: addDays(end, 1 - length), end });

/** The week ahead is part of the chart's opening series, which is too costly to ask for twice. */
function seriesAskedOnce(signal) {
  const replies = new Map();
  return (query) => {
    const key = JSON.stringify(query);
    if (!replies.has(key)) {
      replies.set(key, all("predict/series", query, signal));
      replies.get(key).catch(() => replies.delete(key));
    }
    return replies.get(key);
  };
}

const whereabouts = ({ station, name, latitude, longitude, elevation_m, timezone }) =>
  [
    name && station,
    latitude == null
      ? "No coordinates"
      : `${format.number(latitude, 4)}, ${format.number(longitude, 4)}`,
    elevation_m != null && `${format.number(elevation_m)} m`,
    timezone,
  ]
    .filter(Boolean)
    .join(" · ");

function footnote(predictions, { version, algorithm, last_fitted_day }, series) {
  const fitted = predictions.some((item) => item.in_sample);
  return h(
    "p",
    { class: "small muted" },
    `By version ${version} (${algorithm}). `,
    fitted &&
      `It was fitted on the days up to ${format.day(last_fitted_day)}, so it looks better there than it will on new days; `,
    fitted && [
      h("a", { href: `#/versions?pollutant=${series.pollutant}` }, "its report card"),
      " has the fair figures. ",
    ],
    fileLink("Download as CSV", "predict/series", { ...series, format: "csv" }, "predictions.csv"),
  );
}
