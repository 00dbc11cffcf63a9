// Daily measurements against predictions and their interval.

import { dayNumber, dayOf } from "../common/dates.js";
import { svg } from "../common/dom.js";
import * as format from "../common/format.js";
import { plot, through } from "./plot.js";
import { dayTicks } from "./ticks.js";

/** Runs of consecutive numbers, as [first, last]. */
export function runs(numbers) {
  const found = [];
  for (const number of numbers) {
    if (found.at(-1)?.[1] === number - 1) found.at(-1)[1] = number;
    else found.push([number, number]);
  }
  return found;
}

/**
 * `measured` maps day numbers to values, and `gaps` are [first, last] day numbers.
 * `predictions` are items of /predict/series, in order.
 */
export function dailyChart({ label, start, end, measured, gaps, predictions, threshold }) {
  const [first, last] = [dayNumber(start), dayNumber(end)];
  const predicted = new Map(predictions.map((item) => [dayNumber(item.date), item]));
  const dots = [...measured].filter(([day]) => first <= day && day <= last);
  const values = [
    0,
    threshold,
    ...dots.map(([, value]) => value),
    ...predictions.map((p) => p.high),
  ];
  const range = [Math.min(...values), Math.max(...values) * 1.05];
  const shown = gaps.filter(([from, to]) => to >= first && from <= last);

  function marks(x, y) {
    // A day alone is drawn as wide as its column, or it would not show.
    const along = ([from, to], name) =>
      (from === to
        ? [from - 0.4, from + 0.4]
        : Array.from({ length: to - from + 1 }, (_, n) => from + n)
      ).map((day) => [x(day), y(predicted.get(Math.round(day))[name])]);
    const pieces = runs(predicted.keys());
    const dot = Math.min(Math.max((x(1) - x(0)) * 0.7, 2.5), 6);
    return [
      shown.map(([from, to]) => {
        const [left, right] = [x(Math.max(from, first) - 0.5), x(Math.min(to, last) + 0.5)];
        const height = y(range[0]) - y(range[1]);
        return svg("rect", { class: "gap", x: left, width: right - left, y: y(range[1]), height });
      }),
      svg("path", {
        class: "interval",
        d: pieces
          .map((run) => through([...along(run, "high"), ...along(run, "low").reverse()]))
          .join(""),
      }),
      svg("path", {
        class: "limit",
        d: through([first - 0.5, last + 0.5].map((day) => [x(day), y(threshold)])),
      }),
      svg("path", {
        class: "predicted",
        d: pieces.map((run) => through(along(run, "value"))).join(""),
      }),
      svg("path", {
        class: "measured",
        "stroke-width": dot,
        d: dots.map(([day, value]) => `${through([[x(day), y(value)]])}h0`).join(""),
      }),
    ];
  }

  function read(day) {
    const [value, item] = [measured.get(day), predicted.get(day)];
    return [
      format.day(dayOf(day)),
      value == null ? "Not measured" : `Measured ${format.number(value, 1)} ${format.UNIT}`,
      ...(item ? [`${format.question(item)}:`, ...format.answer(item)] : []),
      item?.in_sample && "The model was fitted on this day",
    ];
  }

  const legend = [
    ["measured", "Measured"],
    ...(predictions.length
      ? [
          ["predicted", "Predicted"],
          ["interval", "90% interval"],
        ]
      : []),
    ["limit", `Daily limit, ${threshold}`],
    ["gap", "No measurement"],
  ];
  const x = [first - 0.5, last + 0.5];
  return plot({ label, unit: format.UNIT, x, y: range, xTicks: dayTicks, marks, legend, read });
}
