// Tables, which scroll inside their own frame on a narrow screen.

import { fill, h } from "./dom.js";
import { count } from "./format.js";

const ROWS_AT_FIRST = 50;

/** `columns` are [heading, cell(item), class]; the class `number` aligns right. A short one scrolls. */
export function table(label, columns, items, { short = false } = {}) {
  const body = h("tbody", {});
  const row = (item) =>
    h(
      "tr",
      {},
      columns.map(([, cell, kind]) => h("td", { class: kind }, cell(item))),
    );
  function showAll() {
    fill(body, items.map(row));
    frame.focus({ preventScroll: true });
    more.remove();
  }
  const more =
    items.length > ROWS_AT_FIRST &&
    h(
      "button",
      { type: "button", class: "more", onclick: showAll },
      `Show all ${count(items.length, "row")}`,
    );
  const headings = columns.map(([heading, , kind]) =>
    h("th", { scope: "col", class: kind }, heading),
  );
  const frame = h(
    "div",
    { class: short ? "table short" : "table", role: "region", "aria-label": label, tabindex: 0 },
    h("table", {}, h("thead", {}, h("tr", {}, headings)), body),
    more,
  );
  fill(body, items.slice(0, ROWS_AT_FIRST).map(row));
  return frame;
}
