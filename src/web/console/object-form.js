// The forms that create and change objects. They are made from the queue manager's attribute table.
import * as api from "./api.js";
import { commandText, consequences, runAll } from "./commands.js";
import { button, check, field, form, notify, openDialog, select } from "./controls.js";
import { h, update } from "./dom.js";
import { quoted, valueText } from "./format.js";
import { FAMILY_OF_NOUN, addressOf } from "./widgets.js";

const FORECAST_DELAY_MS = 200;
/** @type {Record<string, string>} */
export const KIND_NAMES = {
  QLOCAL: "Local",
  QALIAS: "Alias",
  QREMOTE: "Remote",
  QMODEL: "Model",
  SVRCONN: "Client connections",
  SDR: "Sender",
  RCVR: "Receiver",
  SVR: "Server",
  RQSTR: "Requester",
  TOPIC: "Topic",
  SUB: "Subscription",
};
/** The attributes that come first, where the kind has them. @type {Record<string, string>} */
const USUAL = {
  TARGET: "Target queue",
  RNAME: "Remote queue",
  RQMNAME: "Remote queue manager",
  CONNAME: "Partner's host(port)",
  XMITQ: "Transmission queue",
  TOPICSTR: "Topic string",
  TOPICOBJ: "Topic object",
  DEST: "Destination queue",
  DESTCLAS: "Whose queue",
  SELECTOR: "Selector",
  DESCR: "Description",
  DEFPSIST: "Default persistence",
  REQPSIST: "Required persistence",
  USAGE: "Usage",
  MAXDEPTH: "Most messages",
  MAXMSGL: "Longest message",
  MCAUSER: "Runs as user",
  SSLCIPH: "TLS cipher",
};

/** What is not a plain word is quoted, so a value can never become a keyword.
 * @type {(attribute: Attribute, text: string) => string} */
function term({ name, type }, text) {
  if (type === "flag") return text;
  const isText = type.startsWith("text");
  const items = type === "texts" || type === "integers" ? text.split(",").map((item) => item.trim()) : [text];
  return `${name}(${items.map((item) => (!isText && /^\s*-?\w+\s*$/.test(item) ? item.trim() : quoted(item))).join(",")})`;
}

/** @type {(attribute: Attribute, value: Value) => {attribute: Attribute, before: string, control: HTMLInputElement | HTMLSelectElement, element: HTMLElement}} */
function editor(attribute, value) {
  const { name, words, required, secret } = attribute;
  const isChoice = (attribute.only_words || attribute.type === "flag") && attribute.type !== "integers";
  const before = valueText(value);
  const control = isChoice
    ? select(
        [...new Set([...words, before])].map((word) => [word]),
        before,
        { name },
      )
    : h("input", {
        name,
        value: before,
        required: required && !before,
        type: secret ? "password" : "text",
        autocomplete: "off",
        spellcheck: "false",
      });
  const hint = [!isChoice && attribute.takes, !attribute.acted_on && "Tenace does not act on it"].filter(
    Boolean,
  );
  const element = field(name in USUAL ? `${USUAL[name]} (${name})` : name, control, hint.join(". "));
  return { attribute, before: control.value, control, element };
}

/** @type {(kind: Kind, values?: Record<string, Value>) => {element: HTMLElement, terms: (hide: boolean) => string[]}} */
function attributeEditors(kind, values) {
  const editors = kind.attributes
    .filter(({ name }) => !(values && kind.noun === "TOPIC" && name === "TOPICSTR"))
    .map((attribute) => editor(attribute, values?.[attribute.name] ?? attribute.default));
  const usual = Object.keys(USUAL).flatMap((name) => editors.filter((each) => each.attribute.name === name));
  const others = editors.filter((each) => !usual.includes(each));
  const grid = (/** @type {typeof editors} */ some) =>
    h("div", { class: "row" }, ...some.map((each) => each.element));
  return {
    element: h(
      "div",
      { class: "stack" },
      grid(usual),
      h("details", {}, h("summary", {}, `${others.length} more attributes`), grid(others)),
    ),
    terms: (hide) =>
      editors
        .filter(({ control, before }) => control.value !== before)
        .map(({ attribute, control }) =>
          term(attribute, hide && attribute.secret ? "********" : control.value),
        ),
  };
}

/** @type {(kind: {noun: string, subtype: string}, name: string) => string} */
const subject = ({ noun, subtype }, name) => `${noun}(${quoted(name)})${subtype && ` CHLTYPE(${subtype})`}`;

/** `script` gives the command for what is typed, or nothing if there is none yet.
 * @type {(frame: Frame, title: string, verb: string, fields: Child[], script: (hide: boolean) => string, then?: () => void) => void} */
function openCommandForm(frame, title, verb, fields, script, then) {
  const [command, outlook] = [h("div"), h("div", { class: "stack", role: "status" })];
  const once = api.attempt(frame);
  let timer = 0;
  const preview = () => {
    const text = script(true);
    update(command, text && commandText(text));
    clearTimeout(timer);
    timer = setTimeout(async () => {
      const forecasts = text ? await api.forecast(text).catch(() => []) : [];
      if (text === script(true)) update(outlook, ...forecasts.flatMap(consequences));
    }, FORECAST_DELAY_MS);
  };
  const run = async () => {
    notify(await runAll(once, script(false)));
    dialog.close();
    then?.();
    frame.refresh();
  };
  const whole = form(verb, run, fields);
  whole.querySelector("footer")?.prepend(command, outlook);
  whole.addEventListener("input", preview);
  preview();
  const dialog = openDialog(title, whole);
  whole.querySelector("input")?.focus();
}

/** @type {(frame: Frame, family: Family) => Promise<void>} */
async function openCreateForm(frame, family) {
  const all = (await api.kinds()).filter(({ noun }) => FAMILY_OF_NOUN[noun] === family);
  const kinds = Object.keys(KIND_NAMES).flatMap((word) =>
    all.filter(({ noun, subtype }) => (subtype || noun) === word),
  );
  const name = h("input", { name: "name", required: true, autocomplete: "off", spellcheck: "false" });
  const type = select(
    kinds.map(({ noun, subtype }, index) => [`${index}`, KIND_NAMES[subtype || noun]]),
    "0",
    { name: "type" },
  );
  const editors = kinds.map((kind) => attributeEditors(kind));
  const slot = h("div", {}, editors[0].element);
  type.oninput = () => slot.replaceChildren(editors[type.selectedIndex].element);
  const script = (/** @type {boolean} */ hide) =>
    name.value.trim() &&
    [
      "DEFINE",
      subject(kinds[type.selectedIndex], name.value.trim()),
      ...editors[type.selectedIndex].terms(hide),
    ].join(" ");
  const first = h(
    "div",
    { class: "row" },
    field("Name", name, `Case counts: ${kinds[0].name_takes}`),
    kinds.length > 1 && field("Type", type),
  );
  // The right to create gives no right to the object.
  const visit = () => frame.session.administrator && (location.hash = addressOf(family, name.value.trim()));
  openCommandForm(frame, `New ${family}`, "Create", [first, slot], script, visit);
}

/** @type {(frame: Frame, object: Defined) => Promise<void>} */
export async function openChangeForm(frame, object) {
  const kind = (await api.kinds()).find(
    ({ noun, subtype }) => noun === object.noun && subtype === object.subtype,
  );
  if (!kind) throw new Error("There is no form for this type. Use the MQSC page.");
  const { element, terms } = attributeEditors(kind, object.attributes);
  const force = h("input", { type: "checkbox" });
  if (FAMILY_OF_NOUN[kind.noun] === "queue" && kind.noun !== "QMODEL")
    element.querySelector("details")?.append(check("Change it even while it is in use (FORCE)", force));
  const head = `ALTER ${subject(kind, object.name)}`;
  const script = (/** @type {boolean} */ hide) =>
    [head, ...terms(hide), ...(force.checked ? ["FORCE"] : [])].join(" ");
  openCommandForm(frame, `Change ${object.name}`, "Change", [element], script);
}

/** @type {(frame: Frame, family: Family) => HTMLElement | false} */
export const createButton = (frame, family) =>
  frame.session.may_create[family] &&
  button(`New ${family}`, "new", () => openCreateForm(frame, family), { class: "primary" });
