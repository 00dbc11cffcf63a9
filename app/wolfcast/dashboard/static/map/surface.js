// A predicted grid as a picture in a standard's colours.

import { KM_PER_DEGREE } from "./viewport.js";

// Each side of the picture. The grid is far coarser, and is interpolated before it is coloured.
const PIXELS = 600;
// Colours deepen from the lowest value in view to the highest, so one category still has a shape.
const OPACITY = [0.22, 0.56];
// Values closer together than this many µg/m³ do not get the whole range of shades.
const LEAST_SPREAD = 10;

/** The value at a place, between the centres of the cells; null where none of them has one. */
export function valueAt(
  { bbox: [west, south, east, north], width, height, values },
  longitude,
  latitude,
) {
  const across = ((longitude - west) / (east - west)) * width - 0.5;
  const down = ((north - latitude) / (north - south)) * height - 0.5;
  if (across < -0.5 || across > width - 0.5 || down < -0.5 || down > height - 0.5) return null;
  const [left, top] = [Math.floor(across), Math.floor(down)];
  let [sum, weights] = [0, 0];
  for (let row = top; row < top + 2; row++) {
    const cells = values[Math.min(Math.max(row, 0), height - 1)];
    for (let column = left; column < left + 2; column++) {
      const value = cells[Math.min(Math.max(column, 0), width - 1)];
      if (value === null) continue;
      const weight = (1 - Math.abs(across - column)) * (1 - Math.abs(down - row));
      sum += weight * value;
      weights += weight;
    }
  }
  return weights ? sum / weights : null;
}

/** A standard's categories with their ends in µg/m³. The last has no `high`. */
export function bandsOf(standard, pollutant) {
  const tops = standard.categories.map((category) => category.highest?.[pollutant]);
  return standard.categories.map(({ name, colour }, n) => ({
    name,
    colour,
    low: tops[n - 1] ?? 0,
    high: tops[n],
  }));
}

export function rangeOf(grid) {
  const values = grid.values.flat().filter((value) => value !== null);
  return [Math.min(...values), Math.max(...values)];
}

/** The outline of all that lies within `km` of some stations. */
export function reachOf(view, stations, km) {
  const outline = new Path2D();
  const degrees = km / KM_PER_DEGREE;
  for (const { latitude, longitude } of stations) {
    const [x, y] = [view.x(longitude), view.y(latitude)];
    const east = view.x(longitude + degrees / Math.cos((latitude * Math.PI) / 180));
    outline.moveTo(east, y);
    outline.ellipse(x, y, east - x, degrees * view.pixelsPerDegree, 0, 0, 2 * Math.PI);
  }
  return outline;
}

export function paint(grid, bands) {
  const [lowest, highest] = rangeOf(grid);
  const spread = Math.max(highest - lowest, LEAST_SPREAD);
  const [west, south, east, north] = grid.bbox;
  const colours = bands.map(({ colour }) =>
    [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16)),
  );
  const image = new ImageData(PIXELS, PIXELS);
  for (let y = 0; y < PIXELS; y++) {
    const latitude = north - ((y + 0.5) / PIXELS) * (north - south);
    for (let x = 0; x < PIXELS; x++) {
      const value = valueAt(grid, west + ((x + 0.5) / PIXELS) * (east - west), latitude);
      if (value === null) continue;
      let band = 0;
      while (value > bands[band].high) band++;
      const depth = 0.5 + (value - (lowest + highest) / 2) / spread;
      const at = 4 * (y * PIXELS + x);
      for (let channel = 0; channel < 3; channel++)
        image.data[at + channel] = colours[band][channel];
      image.data[at + 3] = 255 * (OPACITY[0] + depth * (OPACITY[1] - OPACITY[0]));
    }
  }
  const picture = new OffscreenCanvas(PIXELS, PIXELS);
  picture.getContext("2d").putImageData(image, 0, 0);
  return picture;
}
