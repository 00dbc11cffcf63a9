// The latest imports, each of which can be taken back.

import { get, request } from "../common/api.js";
import { button } from "../common/controls.js";
import { h } from "../common/dom.js";
import * as format from "../common/format.js";
import { table } from "../common/table.js";

/** `removed()` follows a removal; without it, none is offered. */
export async function importTable(signal, removed) {
  const { items } = await get("imports", { limit: 50 }, signal);
  if (!items.length) return h("p", { class: "muted" }, "No observations have been imported yet.");
  const nameOf = (item) => item.filename ?? `Import ${item.id}`;
  async function remove(item) {
    if (
      !confirm(`Remove the values that ${nameOf(item)} brought? Those that it replaced come back.`)
    )
      return;
    await request("DELETE", `imports/${item.id}`);
    await removed();
  }
  const columns = [
    ["File", (item) => [h("span", {}, nameOf(item)), h("small", {}, item.source)], "station"],
    ["Imported", (item) => format.moment(item.imported_at)],
    ["Days", (item) => format.days(item.first_date, item.last_date)],
    ...["added", "replaced", "rejected"].map((name) => [
      format.capital(name),
      (item) => format.number(item[name]),
      "number",
    ]),
    [
      "",
      (item) =>
        removed && button("Undo", () => remove(item), { "aria-label": `Undo ${nameOf(item)}` }),
      "number",
    ],
  ];
  return table("Imports", columns, items);
}
