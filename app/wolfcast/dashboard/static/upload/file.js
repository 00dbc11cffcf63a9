// One chosen file: its preview, its options, and storing it.

import { Problem, post } from "../common/api.js";
import { badge, button } from "../common/controls.js";
import { fill, h } from "../common/dom.js";
import { failure } from "../common/states.js";
import { optionsForm } from "./options.js";
import { observationReport, problemTable, stationReport } from "./report.js";

const STATES = {
  reading: ["Reading…", "info"],
  ready: ["Not stored yet", "info"],
  edited: ["Options changed: read it again", "warning"],
  refused: ["Refused", "error"],
  storing: ["Storing…", "info"],
  stored: ["Stored", "good"],
};
// As `wolfcast import` knows them.
const STATION_LIST = /^(stations|sites)(\.|$)/i;

/** Sending a file that the browser cannot read fails just as if the service were away. */
async function requireReadable(file) {
  try {
    await file.slice(0, 1).arrayBuffer();
  } catch {
    const detail = "It is a folder, or has changed since it was chosen. Choose the file again.";
    throw new Problem({ status: 400, detail });
  }
}

/** `changed()` follows each change of `state`, and `stored()` the file's import. */
export function chosenFile(file, { changed, stored }) {
  const routeByName = STATION_LIST.test(file.name) ? "stations" : "observations";
  const status = h("span", { role: "status" });
  const body = h("div", { class: "stack" });
  const options = optionsForm(preview, () => enter("edited"));
  const storeButton = button("Store", store, { class: "primary" });
  const dismiss = button("Dismiss", () => changed(element.remove()));
  const element = h(
    "section",
    { class: "card", "aria-label": file.name },
    h(
      "header",
      { class: "spread" },
      h("h2", {}, file.name, " ", status),
      h("div", { class: "fields" }, storeButton, dismiss),
    ),
    body,
    options.element,
  );
  const chosen = {
    element,
    preview,
    store,
    state: null,
    route: routeByName,
  };
  // Counts the changes of state, so that a reply to options since edited is dropped.
  let turn = 0;

  function enter(state) {
    chosen.state = state;
    fill(status, badge(...STATES[state]));
    storeButton.hidden = state !== "ready";
    dismiss.hidden = state === "storing";
    options.element.hidden = state === "storing" || state === "stored";
    changed();
    return ++turn;
  }

  async function send(route, dry_run) {
    const query = { ...options.query(), filename: file.name, dry_run };
    await requireReadable(file);
    return post(route, { body: file, query });
  }

  async function read() {
    const route = options.route() || routeByName;
    const report = await send(route, true);
    // Read as observations, a station list would fill blanks but correct nothing.
    const isList = !options.route() && report.rows === 0 && report.format === "stations";
    return isList ? ["stations", await send("stations", true)] : [route, report];
  }

  async function settle(own, reply, state) {
    try {
      const [route, report] = await reply;
      if (own !== turn) return;
      chosen.route = route;
      options.askedBy("");
      fill(body, route === "stations" ? stationReport(report) : observationReport(report));
      enter(state);
    } catch (error) {
      if (own !== turn) return;
      const refusal = failure(error, preview);
      refusal.append(...options.askedBy(error.status === 422 ? error.message : ""));
      fill(body, refusal, error.problems && problemTable(error.problems));
      enter("refused");
    }
  }

  function preview() {
    return settle(enter("reading"), read(), "ready");
  }

  async function store() {
    if (chosen.state !== "ready" || !element.isConnected) return;
    const reply = send(chosen.route, false).then((report) => [chosen.route, report]);
    await settle(enter("storing"), reply, "stored");
    dismiss.focus({ preventScroll: true });
    if (chosen.state === "stored") await stored(chosen);
  }

  enter("reading");
  return chosen;
}
