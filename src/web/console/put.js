// The form that puts or publishes a message.
import * as api from "./api.js";
import { button, field, form, notify, openDialog, select } from "./controls.js";
import { h } from "./dom.js";

const MAX_MESSAGE_BYTES = 100 << 20;
const PERSISTENCE_CHOICES = [
  ["persistent", "Persistent", "Survives a restart"],
  ["nonPersistent", "Non-persistent", "A restart purges it"],
  ["asDestination", "As the definition says", "DEFPSIST of the first one met"],
];
const PROPERTY_TYPES = ["string", "boolean", "byte", "short", "integer", "long", "float", "double"];
/** The queue manager speaks of the headers of its REST API. @type {[RegExp, string][]} */
const PLAIN_WORDS = [
  [/ibm-mq-usr must be .*?, but /i, "A property is wrong: "],
  [/ibm-mq-md-replyTo/i, "Reply to"],
  [/ibm-mq-md-expiry must be unlimited, or/i, "The expiry must be"],
  [/ibm-mq-md-priority must be asDestination, or/i, "The priority must be"],
  [/The body is not UTF-8.*/, "The file is not UTF-8 text. Send it as bytes."],
  [/Send fewer or shorter headers|The request line and headers.*/, "The properties are too long."],
];

/** A header holds bytes.
 * @param {string} text */
const asHeader = (text) =>
  Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join("");

function propertyEditor() {
  /** @type {Set<{name: HTMLInputElement, value: HTMLInputElement, type: HTMLSelectElement}>} */
  const rows = new Set();
  const add = button("Add a property", "add property", () => {
    const row = {
      name: h("input", { name: "property", required: true }),
      value: h("input", { name: "value" }),
      type: select(PROPERTY_TYPES.map((type) => [type])),
    };
    const remove = button("Remove", "remove property", () => {
      rows.delete(row);
      element.remove();
      add.focus();
    });
    const element = h(
      "div",
      { class: "row property" },
      field("Property", row.name),
      field("Value", row.value),
      field("Type", row.type),
      remove,
    );
    rows.add(row);
    add.before(element);
    row.name.focus();
  });
  const quote = (/** @type {string} */ text) => `"${text.replace(/["\\]/g, "\\$&")}"`;
  return {
    element: h("div", { class: "stack" }, add),
    header: () =>
      [...rows]
        .map(({ name, value, type }) => `${quote(name.value.trim())};${quote(value.value)};${type.value}`)
        .join(","),
  };
}

function dataEditor() {
  const text = h("textarea", { name: "text", rows: 6, spellcheck: "false" });
  const file = h("input", { type: "file", name: "file" });
  const kind = select(
    [
      ["text/plain;charset=utf-8", "UTF-8 text (MQSTR)"],
      ["application/octet-stream", "Bytes, with no format"],
    ],
    undefined,
    { name: "kind" },
  );
  file.onchange = async () => {
    const [chosen] = file.files ?? [];
    text.disabled = Boolean(chosen);
    const start = chosen ? await chosen.slice(0, 1 << 16).text() : "";
    // The cut can split the last character.
    kind.selectedIndex = /[\0\ufffd]/.test(start.slice(0, -1)) ? 1 : 0;
  };
  return {
    text,
    element: h(
      "div",
      { class: "row" },
      field("Or a file", file, "Sent byte for byte"),
      field("Send it as", kind),
    ),
    type: () => kind.value,
    data: () => file.files?.[0] ?? text.value,
  };
}

/** @type {(frame: Frame, family: Family, name: string, verb: string) => void} */
function openPutDialog(frame, family, name, verb) {
  const [content, properties, once] = [dataEditor(), propertyEditor(), api.attempt(frame)];
  const choices = PERSISTENCE_CHOICES.map(([value, title, note], index) =>
    h(
      "label",
      { class: "choice" },
      h("input", { type: "radio", name: "persistence", value, checked: index === 0 }),
      h("span", {}, title, h("small", {}, note)),
    ),
  );
  const priority = h("input", { name: "priority", type: "number", min: 0, max: 9, placeholder: "DEFPRTY" });
  const expiry = h("input", { name: "expiry", type: "number", min: 1, placeholder: "Never" });
  const correlation = h("input", { name: "correlation" });
  const replyTo = h("input", { name: "reply", placeholder: "QUEUE@QMGR" });

  async function put() {
    const data = content.data();
    if (data instanceof Blob && data.size > MAX_MESSAGE_BYTES)
      throw new Error("A message may have at most 100 MiB.");
    const headers = Object.entries({
      "Content-Type": content.type(),
      "ibm-mq-md-persistence": `${new FormData(whole).get("persistence")}`,
      "ibm-mq-md-priority": priority.value,
      "ibm-mq-md-expiry": expiry.value,
      "ibm-mq-md-correlationId": correlation.value.trim().replace(/^[0-9a-f]{48}$/i, "ID:$&"),
      "ibm-mq-md-replyTo": replyTo.value.trim(),
      "ibm-mq-usr": properties.header(),
    }).flatMap(([header, value]) => (value ? [[header, asHeader(value)]] : []));
    await api.put(once, family, name, data, Object.fromEntries(headers)).catch((error) => {
      throw new Error(
        PLAIN_WORDS.reduce((text, [words, plain]) => text.replace(words, plain), error.message),
      );
    });
    dialog.close();
    notify(`${family === "topic" ? "Published" : "Put"} a message to ${name}.`);
    frame.refresh();
  }

  const whole = form(verb, put, [
    field("Text", content.text),
    h("fieldset", { class: "row" }, h("legend", {}, "Persistence"), ...choices),
    content.element,
    h(
      "div",
      { class: "row narrow" },
      field("Priority", priority),
      field("Expiry in ms", expiry),
      field("Correlation id", correlation, "48 hex digits, or JMS text"),
      field("Reply to", replyTo),
    ),
    properties.element,
  ]);
  const dialog = openDialog(`${verb} a message to ${name}`, whole);
  content.text.focus();
}

/** @type {(frame: Frame, family: Family, name: string) => HTMLElement} */
export function putButton(frame, family, name) {
  const verb = family === "topic" ? "Publish" : "Put";
  return button(`${verb} a message`, "put", () => openPutDialog(frame, family, name, verb), {
    class: "primary",
  });
}
