// Start a training job or a comparison.

import { field, form, pollutantField, select, startJob } from "../common/controls.js";
import { h } from "../common/dom.js";

const PROMOTIONS = [
  ["auto", "If it is no worse"],
  ["always", "Always"],
  ["never", "Never"],
];

const wholeNumber = (min, placeholder) => h("input", { type: "number", min, step: 1, placeholder });

/** The controls that both kinds of job have, by their names in the request. */
function sharedControls() {
  return {
    preset: [
      "Preset",
      select(
        [
          ["default", "Default"],
          ["paper", "As published"],
        ],
        "default",
      ),
    ],
    train_until: ["Train until", h("input", { type: "date" })],
    population: ["Population", wholeNumber(2, "Preset's")],
    iterations: ["Iterations", wholeNumber(1, "Preset's")],
    seed: ["Seed", wholeNumber(0, "0")],
    stations: [
      "Stations",
      h("input", { placeholder: "All, or ids with commas" }),
      (text) =>
        text
          .split(",")
          .map((id) => id.trim())
          .filter(Boolean),
    ],
    parameters: [
      "Parameters, as JSON",
      h("input", { placeholder: '{"k": 3}', spellcheck: "false" }),
      parameters,
    ],
  };
}

function parameters(text) {
  try {
    return JSON.parse(text);
  } catch {
    throw new Error('The parameters are not JSON. Write them as {"k": 3}.');
  }
}

/** `controls` map names to [label, element, parse]. Empty ones are left to the server. */
function jobForm(path, action, pollutants, main, further, extra) {
  const pollutant = pollutantField(pollutants, pollutants[0]);
  const fields = (controls) =>
    Object.values(controls).map(([label, element]) => field(label, element));
  async function start() {
    const body = { pollutant: pollutant.control.value, ...extra?.request() };
    for (const [name, [, { value, type }, parse]] of Object.entries({ ...main, ...further })) {
      if (value.trim()) body[name] = (parse ?? (type === "number" ? Number : String))(value);
    }
    await startJob(path, body);
  }
  return form(
    start,
    pollutant,
    fields(main),
    extra?.element,
    h(
      "details",
      {},
      h("summary", {}, "More settings"),
      h("div", { class: "fields" }, fields(further)),
    ),
    h("button", { class: "primary" }, action),
  );
}

export function trainingForm(service, pollutants) {
  const main = {
    algorithm: [
      "Algorithm",
      select(
        service.algorithms.map((name) => [name === "auto" ? "" : name, name]),
        "",
      ),
    ],
    promote: ["Make it live", select(PROMOTIONS, "auto")],
  };
  return jobForm("jobs/optimize", "Start training", pollutants, main, sharedControls());
}

export function comparisonForm(service, pollutants) {
  const boxes = [...service.algorithms, ...service.rivals].map((value) =>
    h("input", {
      type: "checkbox",
      value,
      checked: ["mgwo-dbn", "bgwo-dnn", "random-forest"].includes(value),
    }),
  );
  const ticks = h(
    "fieldset",
    {},
    h("legend", {}, "Algorithms"),
    boxes.map((box) => h("label", {}, box, box.value)),
  );
  const further = {
    ...sharedControls(),
    folds: ["Folds", wholeNumber(1, "Usual")],
    seeds: ["Seeds", wholeNumber(1, "1")],
  };
  const lineUp = select([["", "Choose below"], ...Object.keys(service.line_ups)], "", (name) => {
    if (!name) return;
    for (const box of boxes) box.checked = service.line_ups[name].includes(box.value);
    further.preset[1].value = "paper";
  });
  const extra = {
    element: [field("Line-up", lineUp), ticks],
    request: () => ({ algorithms: boxes.filter((box) => box.checked).map((box) => box.value) }),
  };
  return jobForm(
    "jobs/compare",
    "Start comparing",
    pollutants,
    { split: ["Split", select(service.splits)] },
    further,
    extra,
  );
}
