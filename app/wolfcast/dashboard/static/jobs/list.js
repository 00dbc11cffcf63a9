// The forms that start a job, above the latest jobs.

import { all, get } from "../common/api.js";
import { card, heading, jobAddress } from "../common/controls.js";
import { h, refill } from "../common/dom.js";
import * as format from "../common/format.js";
import { pollutantsOf } from "../common/network.js";
import { empty, readOnly, repeat } from "../common/states.js";
import { table } from "../common/table.js";
import { comparisonForm, trainingForm } from "./form.js";
import { jobTitle, stateBadge, unfinished } from "./wording.js";

const COLUMNS = [
  ["Job", (job) => h("a", { href: jobAddress(job.id), id: `job-${job.id}` }, jobTitle(job))],
  ["State", stateBadge],
  ["Submitted", (job) => format.moment(job.created_at)],
  ["Outcome", outcome, "prose wide"],
];

export async function page({ service, signal }) {
  const latest = async () => (await get("jobs", { limit: 50 }, signal)).items;
  let [jobs, stations] = await Promise.all([latest(), all("stations", {}, signal)]);
  const list = h("div", {});
  function show() {
    refill(
      list,
      jobs.length
        ? table("Jobs", COLUMNS, jobs)
        : h("p", { class: "muted" }, "No job has been started yet."),
    );
    return jobs.some(unfinished);
  }
  if (show()) {
    repeat(1500, signal, async () => {
      jobs = await latest().catch(() => jobs);
      return show();
    });
  }
  return [
    heading("Jobs", "They run on the server, so you can close this page."),
    starters(service, stations),
    card("Latest jobs", list),
  ];
}

function starters(service, stations) {
  if (!service.may_write) return readOnly("start a job");
  if (!stations.some((station) => station.first_date)) {
    return empty(
      "A model learns from measurements, and there are none yet.",
      "#/upload",
      "Upload measurements",
    );
  }
  const pollutants = pollutantsOf(stations);
  const about = (text) => h("p", { class: "muted" }, text);
  return [
    card(
      "Train a model",
      about("It becomes the pollutant's next version, with a report card."),
      trainingForm(service, pollutants),
    ),
    h(
      "details",
      { class: "card" },
      h("summary", {}, "Compare algorithms"),
      h(
        "div",
        { class: "stack" },
        about("Each is scored on the same held-out days or stations. No version is made."),
        comparisonForm(service, pollutants),
      ),
    ),
  ];
}

function outcome(job) {
  if (unfinished(job))
    return h("progress", { value: job.progress.fraction, "aria-label": "Progress" });
  if (job.error) return job.error.detail;
  if (job.result?.version)
    return `Version ${job.result.version}${job.result.promoted ? ", made live" : ", not made live"}`;
  return (
    job.files.includes("report.html") && h("a", { href: jobAddress(job.id) }, "Scores and report")
  );
}
