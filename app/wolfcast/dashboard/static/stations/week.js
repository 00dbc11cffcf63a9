// A station's next seven days.

import { all } from "../common/api.js";
import { h } from "../common/dom.js";
import * as format from "../common/format.js";
import { colourOf, weekAfter } from "../common/network.js";

export async function weekAhead(asked, lastDay, standard, signal) {
  const week = weekAfter(lastDay);
  const items = await all("predict/series", { ...asked, start: week[0], end: week.at(-1) }, signal);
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
