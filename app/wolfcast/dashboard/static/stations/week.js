// A station's next seven days.

import { h } from "../common/dom.js";
import * as format from "../common/format.js";
import { colourOf } from "../common/network.js";

/** From items of /predict/series, those after `lastDay`. */
export function weekAhead(predictions, lastDay, standard) {
  const items = predictions.filter(({ date }) => date > lastDay);
  if (!items.length)
    return h("p", { class: "muted" }, "There are no recent data to forecast this station from.");
  const tile = ({ date, value, low, high, aqi, exceedance }) =>
    h(
      "li",
      { class: "day", "--aqi": colourOf(standard, aqi) },
      `${format.weekday(date)} ${format.dayAndMonth(date)}`,
      h("strong", {}, format.number(value)),
      h("span", {}, `${format.number(low)} to ${format.number(high)}`),
      h(
        "span",
        {},
        `${format.percent(exceedance.probability)} chance above ${exceedance.threshold}`,
      ),
      h("b", {}, aqi.category),
    );
  return [
    h("ul", { class: "week" }, items.map(tile)),
    h(
      "p",
      { class: "small muted" },
      `Daily means in ${format.UNIT} with their 90% interval, after the last day that any station measured, ${format.day(lastDay)}.`,
    ),
  ];
}
