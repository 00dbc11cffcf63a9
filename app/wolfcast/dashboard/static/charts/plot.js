// A chart's frame: axes, a legend, and a cursor that the pointer or the arrow keys move.

import { fill, h, onResize, svg } from "../common/dom.js";
import { numberTicks } from "./ticks.js";

const MARGIN = { top: 22, right: 14, bottom: 26, left: 44 };
const ARROWS = { ArrowLeft: -1, ArrowRight: 1, PageUp: -30, PageDown: 30 };

/**
 * `x` and `y` are [low, high]. `marks(x, y)` gives SVG elements from the two scales.
 * `legend` is [[class, label], ...]. `read(position)` gives the lines to show at a whole x.
 */
export function plot({ label, unit, x, y, xTicks, marks, legend = [], read }) {
  const canvas = h("div", { class: "plot", role: "img", "aria-label": label, tabindex: read && 0 });
  const tip = h("div", { class: "tip", role: "status", hidden: true });
  const cursor = svg("line", { class: "cursor", y1: MARGIN.top });
  let toX;
  let position = Math.floor(x[1]);

  onResize(canvas, (width, height) => {
    const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
    toX = scale(x, MARGIN.left, right);
    const toY = scale(y, bottom, MARGIN.top);
    const rows = numberTicks(...y, height / 50).map(([value, text]) => [
      svg("line", { class: "grid", x1: MARGIN.left, x2: right, y1: toY(value), y2: toY(value) }),
      svg("text", { x: MARGIN.left - 8, y: toY(value) + 4, "text-anchor": "end" }, text),
    ]);
    const columns = xTicks(...x, width / 90).map(([value, text]) => [
      svg("line", { class: "grid", x1: toX(value), x2: toX(value), y1: bottom, y2: bottom + 5 }),
      svg(
        "text",
        { x: Math.min(toX(value), width - 26), y: height - 6, "text-anchor": "middle" },
        text,
      ),
    ]);
    cursor.setAttribute("y2", bottom);
    const title = svg("text", { x: 0, y: 11 }, unit);
    fill(canvas, svg("svg", { width, height }, title, rows, columns, marks(toX, toY), cursor));
  });

  function point(wanted) {
    position = Math.min(Math.max(Math.round(wanted), Math.ceil(x[0])), Math.floor(x[1]));
    const left = toX(position);
    for (const end of ["x1", "x2"]) cursor.setAttribute(end, left);
    showTip(tip, read(position), left, MARGIN.top);
  }

  function follow({ clientX }) {
    const left = clientX - canvas.getBoundingClientRect().left;
    point(x[0] + ((left - toX(x[0])) / (toX(x[1]) - toX(x[0]))) * (x[1] - x[0]));
  }

  if (read) {
    canvas.onpointermove = canvas.onpointerdown = follow;
    canvas.onpointerleave = canvas.onblur = () => (tip.hidden = true);
    canvas.onkeydown = (event) => {
      if (!(event.key in ARROWS)) return;
      event.preventDefault();
      point(position + ARROWS[event.key]);
    };
  }
  const keys = legend.map(([kind, text]) => h("li", {}, h("i", { class: kind }), text));
  return h("figure", { class: "chart" }, canvas, tip, h("ul", { class: "keys" }, keys));
}

/** Show lines of text beside a point of the tip's parent, on the side that has more room. */
export function showTip(tip, [title, ...lines], left, top) {
  fill(
    tip,
    h("strong", {}, title),
    lines.filter(Boolean).map((line) => h("div", {}, line)),
  );
  tip.hidden = false;
  const { clientWidth, clientHeight } = tip.parentElement;
  const beside = left > clientWidth / 2 ? left - tip.offsetWidth - 14 : left + 14;
  tip.style.left = `${Math.max(Math.min(beside, clientWidth - tip.offsetWidth), 0)}px`;
  tip.style.top = `${Math.min(top, clientHeight - tip.offsetHeight)}px`;
}

/** Path data through [x, y] points. */
export const through = (points) =>
  `M${points.map(([x, y]) => `${x.toFixed(1)} ${y.toFixed(1)}`).join("L")}`;

const scale =
  ([low, high], from, to) =>
  (value) =>
    from + ((value - low) / (high - low)) * (to - from);
