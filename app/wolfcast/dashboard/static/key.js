// Type the key in, change it or forget it.

import { storeKey, storedKey } from "./common/api.js";
import { button, field, form } from "./common/controls.js";
import { h } from "./common/dom.js";
import { note } from "./common/states.js";

export function keyPage(proceed, complaint = "") {
  const input = h("input", { type: "password", required: true, autofocus: true });
  function use(key) {
    storeKey(key);
    proceed();
  }
  return h(
    "section",
    { class: "card narrow" },
    h("h1", {}, "Enter the key"),
    h(
      "p",
      { class: "muted" },
      "Whoever runs this service has it: WOLFCAST_API_KEY to make changes, or WOLFCAST_READ_KEY ",
      "to look. This browser keeps it until you tell it to forget.",
    ),
    complaint && note("error", complaint),
    form(
      () => use(input.value.trim()),
      field("Key", input),
      h("button", { class: "primary" }, "Use this key"),
      storedKey() && button("Forget the key", () => use("")),
    ),
  );
}
