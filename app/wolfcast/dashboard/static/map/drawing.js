// The map itself: a surface on a canvas, under the stations in SVG.

import { showTip } from "../charts/plot.js";
import { button } from "../common/controls.js";
import { fill, h, onResize, svg } from "../common/dom.js";
import { UNIT, number } from "../common/format.js";
import { titleOf } from "../common/network.js";
import { graticule, scaleBar } from "./furniture.js";
import { followGestures } from "./gestures.js";
import { paint, reachOf, valueAt } from "./surface.js";
import { Viewport } from "./viewport.js";

const REST_MS = 300;
// With more stations in view than this, they are small dots with no figures.
const MOST_LABELLED = 45;

/** `rested()` is called when the view has settled somewhere new, and `open(station)` on a tap. */
export function drawMap(stations, { rested, open }) {
  const view = new Viewport();
  const canvas = h("canvas", {});
  const context = canvas.getContext("2d");
  const overlay = svg("svg", { "aria-hidden": "true" });
  const tip = h("div", { class: "tip", hidden: true });
  const label = "Map. The arrow keys move it, and plus and minus zoom.";
  const stage = h(
    "div",
    { class: "stage", tabindex: 0, role: "application", "aria-label": label },
    canvas,
    overlay,
  );
  let readings = new Map();
  let surface, reach, frame, timer;

  function draw() {
    if (!view.width) return;
    [canvas.width, canvas.height] = [view.width, view.height];
    if (surface) {
      const [west, south, east, north] = surface.grid.bbox;
      const [x, y] = [view.x(west), view.y(north)];
      reach = reachOf(view, surface.centres, surface.grid.reach_km);
      context.clip(reach);
      context.drawImage(surface.picture, x, y, view.x(east) - x, view.y(south) - y);
    }
    fill(overlay, graticule(view), markers(placed(), readings), scaleBar(view));
  }

  const placed = () =>
    stations
      .map((station) => ({ station, x: view.x(station.longitude), y: view.y(station.latitude) }))
      .filter(({ x, y }) => x >= 0 && x <= view.width && y >= 0 && y <= view.height);

  function stationAt(x, y) {
    const away = (place) => Math.hypot(place.x - x, place.y - y);
    return placed()
      .filter((place) => away(place) < 15)
      .sort((a, b) => away(a) - away(b))[0]?.station;
  }

  function moved() {
    tip.hidden = true;
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(draw);
    clearTimeout(timer);
    timer = setTimeout(rested, REST_MS);
  }

  function hover(x, y) {
    const station = stationAt(x, y);
    const [longitude, latitude] = [view.longitudeAt(x), view.latitudeAt(y)];
    const reached = surface && context.isPointInPath(reach, x, y);
    const value = reached ? valueAt(surface.grid, longitude, latitude) : null;
    stage.classList.toggle("pointing", Boolean(station));
    if (station) {
      showTip(
        tip,
        [titleOf(station), readings.get(station.station)?.text ?? "No measurement"],
        x,
        y,
      );
    } else if (value != null) {
      showTip(
        tip,
        [`About ${number(value)} ${UNIT}`, `${number(latitude, 3)}, ${number(longitude, 3)}`],
        x,
        y,
      );
    } else tip.hidden = true;
  }

  followGestures(stage, view, {
    moved,
    hover,
    tap: (x, y) => (stationAt(x, y) ? open(stationAt(x, y)) : hover(x, y)),
  });
  stage.onmouseleave = () => (tip.hidden = true);
  onResize(stage, (width, height) => {
    const [opening, grown] = [!view.width, width > view.width || height > view.height];
    Object.assign(view, { width, height });
    if (!opening) return grown ? moved() : draw();
    view.fit(stations);
    draw();
    rested();
  });

  const control = (sign, name, change) =>
    button(sign, () => moved(change()), { "aria-label": name, title: name });
  const controls = h(
    "div",
    { class: "zoom" },
    control("+", "Zoom in", () => view.zoom(2)),
    control("−", "Zoom out", () => view.zoom(0.5)),
    control("⌂", "Show every station", () => view.fit(stations)),
  );

  return {
    element: h("div", { class: "map" }, stage, controls, tip),
    view,
    /** Station id -> {value, colour, text}. */
    showReadings(found) {
      readings = found;
      draw();
    },
    /** `centres` are the stations that the version was trained on. No grid clears the surface. */
    showSurface(grid, bands, centres) {
      surface = grid && { grid, centres, picture: paint(grid, bands) };
      draw();
    },
  };
}

/** Where there is room, a marker holds its figure; the highest values get the room first. */
function markers(places, readings) {
  const valueOf = ({ station }) => readings.get(station.station)?.value ?? -Infinity;
  const labelled = [];
  const drawn = places
    .sort((a, b) => valueOf(b) - valueOf(a))
    .map(({ station, x, y }) => {
      const reading = readings.get(station.station);
      const roomy =
        reading &&
        places.length <= MOST_LABELLED &&
        labelled.every(([a, b]) => Math.hypot(a - x, b - y) > 27);
      if (roomy) labelled.push([x, y]);
      const radius = roomy ? 13 : places.length > MOST_LABELLED ? 3.8 : 5.5;
      return svg(
        "g",
        {
          class: `marker ${roomy ? "labelled" : ""}`,
          transform: `translate(${x} ${y})`,
          "--aqi": reading?.colour,
        },
        svg("circle", { r: radius }),
        roomy && svg("text", { y: 3.7 }, number(reading.value)),
      );
    });
  return drawn.reverse();
}
