// Follow one job as it runs.

import { get, post } from "../common/api.js";
import { button, card, facts, heading } from "../common/controls.js";
import { fill, h } from "../common/dom.js";
import * as format from "../common/format.js";
import { failure, note, repeat } from "../common/states.js";
import { curve } from "./curve.js";
import { result } from "./results.js";
import { jobTitle, stateBadge, unfinished } from "./wording.js";

const PATIENCE_MS = 15_000;

export async function page({ query, service, signal }) {
  const path = `jobs/${encodeURIComponent(query.get("id"))}`;
  const opened = Date.now();
  let job = await get(path, {}, signal);
  const state = h("span", { role: "status" });
  const bar = h("progress", { "aria-label": "Progress" });
  const [figures, outcome, trouble] = [0, 1, 2].map(() => h("div", { class: "stack" }));
  const curves = h("div", { class: "curves" });
  const convergence = card(
    "Convergence",
    h(
      "p",
      { class: "muted" },
      "Each part's best error so far, against its progress. It can rise where a search on a sample hands over to all the rows.",
    ),
    curves,
  );
  const cancel = button("Cancel the job", async () => show(await post(`${path}/cancel`)));
  let drawn;

  function show(latest) {
    // A reply that set out before the job was cancelled must not bring it back.
    if (unfinished(job)) job = latest;
    const { fraction, stage, eta_seconds, curves: points } = job.progress;
    const running = unfinished(job);
    if (state.textContent !== format.capital(job.state)) fill(state, stateBadge(job));
    bar.value = fraction;
    bar.hidden = !running;
    cancel.hidden = !running || !service.may_write;
    const took =
      job.started_at &&
      job.finished_at &&
      (Date.parse(job.finished_at) - Date.parse(job.started_at)) / 1000;
    const pairs = running
      ? [
          ["Done", format.percent(fraction)],
          ["Time left", eta_seconds == null ? "–" : `about ${format.duration(eta_seconds)}`],
          ["Stage", stage],
        ]
      : [
          ["Ended", format.moment(job.finished_at)],
          ["Took", took ? format.duration(took) : "–"],
        ];
    fill(figures, facts([["Submitted", format.moment(job.created_at)], ...pairs]));
    fill(outcome, result(job));
    const waiting = job.state === "queued" && Date.now() - opened > PATIENCE_MS;
    fill(
      trouble,
      waiting &&
        note(
          "info",
          "It waits for a worker. If no other job is running, check that one has been started.",
        ),
    );
    convergence.hidden = !Object.keys(points).length;
    if (drawn !== (drawn = JSON.stringify(points)))
      fill(
        curves,
        Object.entries(points).map((entry) => curve(...entry)),
      );
    return running;
  }

  async function update() {
    try {
      return show(await get(path, {}, signal));
    } catch (error) {
      // A job outlasts a restart of the service, so the page keeps asking.
      fill(trouble, failure(error));
      return true;
    }
  }

  if (show(job)) repeat(600, signal, update);
  const settings = Object.entries(job.request)
    .filter(([, value]) => value != null)
    .map(([name, value]) => [
      format.variable(name),
      typeof value === "object" ? JSON.stringify(value) : String(value),
    ]);
  return [
    heading(jobTitle(job), `Job ${job.id}`, cancel),
    h("section", { class: "card" }, h("div", {}, state), bar, figures, trouble),
    outcome,
    convergence,
    settings.length > 0 && card("Request", facts(settings)),
  ];
}
