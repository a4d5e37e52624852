// The form that says which messages to look for.
import { button, field, select } from "./controls.js";
import { h } from "./dom.js";

const LAST_MS_OF_SECOND = 999;

/** @type {(typed: Query) => Where} */
export function whereOf({ text, message_id, correlation_id, property, value, persistence, since, until }) {
  const given = Object.entries({
    text,
    message_id: message_id?.trim(),
    correlation_id: correlation_id?.trim(),
    property: property?.trim(),
    value,
    persistent: persistence && persistence === "yes",
    since_ms: since && new Date(since).getTime(),
    until_ms: until && new Date(until).getTime() + LAST_MS_OF_SECOND,
  });
  return Object.fromEntries(given.filter(([, each]) => each !== undefined && each !== ""));
}

/** @type {(typed: Query, find: (typed: Query) => void) => HTMLFormElement} */
export function searchForm(typed, find) {
  /** @type {(name: string, more?: import("./dom.js").Attributes) => HTMLInputElement} */
  const input = (name, more) =>
    h("input", { name, value: typed[name], spellcheck: "false", autocomplete: "off", ...more });
  const persistence = select(
    [
      ["", "Either"],
      ["yes", "Persistent"],
      ["no", "Non-persistent"],
    ],
    typed.persistence,
    { name: "persistence" },
  );
  const submit = (/** @type {Event} */ event) => {
    event.preventDefault();
    find(/** @type {Query} */ (Object.fromEntries(new FormData(element))));
  };
  const reset = () => {
    for (const control of element.querySelectorAll("input")) control.value = "";
    persistence.value = "";
    find({});
  };
  const element = h(
    "form",
    { class: "search", role: "search", "aria-label": "Messages", submit },
    h(
      "div",
      { class: "actions" },
      input("text", {
        type: "search",
        placeholder: "Text in the data  ( / )",
        "aria-label": "Text in the data",
      }),
      h("button", {}, "Find"),
      button("Show all", "show all", reset),
    ),
    h(
      "details",
      { open: Object.entries(typed).some(([name, value]) => name !== "text" && value) },
      h("summary", {}, "By id, property, persistence, time or position"),
      h(
        "div",
        { class: "row" },
        field("Message id", input("message_id")),
        field("Correlation id", input("correlation_id")),
        field("Property", input("property")),
        field("Its value", input("value", { placeholder: "Any" })),
        field("Persistence", persistence),
        field("Put since", input("since", { type: "datetime-local", step: 1 })),
        field("Put until", input("until", { type: "datetime-local", step: 1 })),
        field(
          "Start at number",
          input("start", { type: "number", min: 1, max: 999999999, placeholder: "1" }),
        ),
      ),
    ),
  );
  return element;
}
