// Which part of the Earth the map shows. Degrees of longitude shrink as they do at its centre.

export const KM_PER_DEGREE = 111.2;
// A lone station gets about 35 km around it.
const LEAST_DEGREES = 0.3;
const MOST_PIXELS_PER_DEGREE = 30_000;

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export class Viewport {
  width = 0;
  height = 0;

  /** Show all of these stations. */
  fit(stations) {
    const [[south, north], [west, east]] = ["latitude", "longitude"].map((name) => {
      const degrees = stations.map((station) => station[name]);
      return [Math.min(...degrees), Math.max(...degrees)];
    });
    this.latitude = (south + north) / 2;
    this.longitude = (west + east) / 2;
    const across = this.width / Math.max((east - west) * this.#shrink, LEAST_DEGREES);
    this.pixelsPerDegree =
      0.8 * Math.min(across, this.height / Math.max(north - south, LEAST_DEGREES));
  }

  get #shrink() {
    return Math.max(Math.cos((this.latitude * Math.PI) / 180), 0.1);
  }

  x = (longitude) =>
    this.width / 2 + (longitude - this.longitude) * this.pixelsPerDegree * this.#shrink;
  y = (latitude) => this.height / 2 - (latitude - this.latitude) * this.pixelsPerDegree;
  longitudeAt = (x) => this.longitude + (x - this.width / 2) / this.pixelsPerDegree / this.#shrink;
  latitudeAt = (y) => this.latitude - (y - this.height / 2) / this.pixelsPerDegree;

  /** West, south, east and north. */
  get box() {
    return [
      Math.max(this.longitudeAt(0), -180),
      Math.max(this.latitudeAt(this.height), -90),
      Math.min(this.longitudeAt(this.width), 180),
      Math.min(this.latitudeAt(0), 90),
    ];
  }

  /** Move the map's content by some pixels. */
  pan(right, down) {
    this.longitude = clamp(this.longitudeAt(this.width / 2 - right), -180, 180);
    this.latitude = clamp(this.latitudeAt(this.height / 2 - down), -90, 90);
  }

  /** The place under the pixel (x, y) stays there. */
  zoom(factor, x = this.width / 2, y = this.height / 2) {
    const [longitude, latitude] = [this.longitudeAt(x), this.latitudeAt(y)];
    this.pixelsPerDegree = clamp(this.pixelsPerDegree * factor, 1, MOST_PIXELS_PER_DEGREE);
    this.pan(x - this.x(longitude), y - this.y(latitude));
  }
}
