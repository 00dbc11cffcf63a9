// Numbers, days and names as people read them.

export const UNIT = "µg/m³";
export const POLLUTANTS = ["pm25", "pm10"];

const NAMES = new Map([
  ["pm25", "PM2.5"],
  ["pm10", "PM10"],
  ["aod", "AOD"],
]);
const NUMBERS = [0, 1, 2, 3, 4].map(
  (digits) =>
    new Intl.NumberFormat("en", {
      minimumFractionDigits: digits,
      maximumFractionDigits: digits,
      signDisplay: "negative",
    }),
);

export const number = (value, digits = 0) =>
  value == null ? "–" : NUMBERS[digits].format(value).replace("-", "−");
export const percent = (share) => (share == null ? "–" : `${number(share * 100)}%`);
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const variable = (name) => NAMES.get(name) ?? capital(name.replaceAll("_", " "));

function dayFormat(parts) {
  const format = new Intl.DateTimeFormat("en-GB", { ...parts, timeZone: "UTC" });
  return (day) => (day ? format.format(Date.parse(day)) : "–");
}

export const day = dayFormat({ day: "numeric", month: "short", year: "numeric" });
export const dayAndMonth = dayFormat({ day: "numeric", month: "short" });
export const month = dayFormat({ month: "short", year: "numeric" });
export const weekday = dayFormat({ weekday: "short" });
export const days = (start, end) => (start === end ? day(start) : `${day(start)} – ${day(end)}`);

const MOMENTS = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });
export const moment = (text) => (text ? MOMENTS.format(new Date(text)) : "–");

export function duration(seconds) {
  if (seconds < 90) return `${number(seconds)} s`;
  return seconds < 5400 ? `${number(seconds / 60)} min` : `${number(seconds / 3600, 1)} h`;
}

/** What a prediction is, as in "Forecast, 2 days ahead". */
export const question = ({ kind, lead }) =>
  kind === "forecast" ? `Forecast, ${count(lead, "day")} ahead` : capital(kind);

/** A prediction's value, interval and chance of exceedance, in one sentence each. */
export const answer = ({ value, interval, exceedance, aqi }) => [
  `${number(value, 1)} ${UNIT}, ${aqi.category}`,
  `${percent(interval.level)} interval ${number(interval.low)} to ${number(interval.high)}`,
  `${percent(exceedance.probability)} chance above ${exceedance.threshold}`,
];
