// How a job is named, and how its state looks.

import { badge } from "../common/controls.js";
import { capital, variable } from "../common/format.js";

const TONES = { running: "info", succeeded: "good", failed: "error" };

export const unfinished = ({ state }) => state === "queued" || state === "running";

export const stateBadge = ({ state }) => badge(capital(state), TONES[state]);

export function jobTitle({ kind, request }) {
  if (kind === "optimize") return `Train ${variable(request.pollutant)} with ${request.algorithm}`;
  if (kind === "compare") return `Compare algorithms on ${variable(request.pollutant)}`;
  return { sync: "Fetch from sources", cycle: "Daily cycle" }[kind] ?? capital(kind);
}
