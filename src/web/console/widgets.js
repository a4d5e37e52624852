// The pieces that several pages use.
import { h, svg } from "./dom.js";

/** @typedef {import("./dom.js").Child} Child */

const NOTICE_MS = 6000;
const numbers = new Intl.NumberFormat("en");

/** @type {(value: number) => string} */
export const number = (value) => numbers.format(value);

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @type {(seconds: number) => string} */
export function duration(seconds) {
  if (seconds < 120) return `${seconds} s`;
  if (seconds < 7200) return `${Math.floor(seconds / 60)} min`;
  return seconds < 172800 ? `${Math.floor(seconds / 3600)} h` : `${Math.floor(seconds / 86400)} days`;
}

/** @type {(iso: string) => string} */
export function moment(iso) {
  const date = new Date(iso);
  return Number.isNaN(date.getTime()) ? "" : date.toLocaleString("sv");
}

/** @type {(text: string, tone?: string) => HTMLElement} */
export const badge = (text, tone = "") => h("span", { class: `badge ${tone}` }, text);

/** @type {(persistent: boolean) => HTMLElement} */
export const persistenceBadge = (persistent) =>
  persistent ? badge("persistent", "persistent") : badge("non-persistent", "volatile");

/** @type {(name: string) => HTMLElement} */
export const queueLink = (name) =>
  h("a", { href: `#/queues/${encodeURIComponent(name)}`, class: "name", "data-key": `queue ${name}` }, name);

/** @type {(text: string, key: string, action: () => unknown, disabled?: boolean) => HTMLElement} */
export function button(text, key, action, disabled = false) {
  const click = () =>
    Promise.resolve()
      .then(action)
      .catch((error) => notify(error.message, "bad"));
  return h("button", { type: "button", "data-key": key, disabled, click }, text);
}

/** @type {(label: string, control: HTMLElement) => HTMLElement} */
export const field = (label, control) => h("label", { class: "field" }, h("span", {}, label), control);

/** @type {(title: string, lead: Child, ...actions: Child[]) => HTMLElement} */
export const heading = (title, lead, ...actions) =>
  h(
    "div",
    { class: "heading" },
    h("div", {}, h("h1", { tabindex: -1 }, title), h("p", { class: "muted" }, lead)),
    ...actions,
  );

/** @type {(label: string, value: string, note: string, tone?: string) => HTMLElement} */
export const tile = (label, value, note, tone = "") =>
  h(
    "div",
    { class: `tile ${tone}` },
    h("span", { class: "label" }, label),
    h("strong", {}, value),
    h("small", {}, note),
  );

/** @type {(text: string) => HTMLElement} */
export const nothing = (text) => h("p", { class: "nothing" }, text);

/**
 * @template Row
 * @typedef {{title: Child, cell: (row: Row) => Child, class?: string, sort?: string}} Column
 */

/**
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {Row[]} rows
 */
export function table(columns, rows) {
  const head = columns.map((column) =>
    h("th", { scope: "col", class: column.class, "aria-sort": column.sort }, column.title),
  );
  const body = rows.map((row) =>
    h("tr", {}, ...columns.map((column) => h("td", { class: column.class }, column.cell(row)))),
  );
  return h(
    "div",
    { class: "scroller" },
    h("table", {}, h("thead", {}, h("tr", {}, ...head)), h("tbody", {}, ...body)),
  );
}

/** @type {(text: string, previous: (() => unknown) | false, next: (() => unknown) | false) => HTMLElement} */
export const pager = (text, previous, next) =>
  h(
    "div",
    { class: "pager" },
    h("span", { class: "muted" }, text),
    Boolean(previous || next) && button("Previous", "previous", previous || (() => {}), !previous),
    Boolean(previous || next) && button("Next", "next", next || (() => {}), !next),
  );

/** Both depths side by side, where `scale` fills the bar.
 * @type {(persistent: number, volatile: number, scale: number) => Element} */
export function depthBar(persistent, volatile, scale) {
  const widthOf = (/** @type {number} */ depth) => depth && Math.max(1.5, (97 * depth) / scale);
  const label = `${number(persistent)} persistent, ${number(volatile)} non-persistent`;
  return svg(
    "svg",
    { class: "bar", viewBox: "0 0 100 1", preserveAspectRatio: "none", role: "img", "aria-label": label },
    svg("rect", { class: "persistent", width: widthOf(persistent), height: 1 }),
    svg("rect", { class: "volatile", x: widthOf(persistent), width: widthOf(volatile), height: 1 }),
  );
}

/** @type {(text: string, tone?: string) => void} */
export function notify(text, tone = "") {
  const notice = h("p", { class: `notice ${tone}` }, text);
  document.getElementById("notices")?.replaceChildren(notice);
  setTimeout(() => notice.remove(), NOTICE_MS);
}

/** A modal dialog. Escape closes it, and the focus goes back to where it was.
 * @type {(title: string, ...content: Child[]) => HTMLDialogElement} */
export function openDialog(title, ...content) {
  const dialog = h("dialog", { "aria-label": title });
  dialog.onclose = () => dialog.remove();
  dialog.append(
    h(
      "header",
      {},
      h("h2", {}, title),
      button("Close", "close", () => dialog.close()),
    ),
    h("div", { class: "body" }, ...content),
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Shows the failure of `action` beside the form's button.
 * @type {(verb: string, action: () => Promise<unknown>, ...fields: Child[]) => HTMLFormElement} */
export function form(verb, action, ...fields) {
  const problem = h("p", { class: "problem", role: "alert" });
  let busy = false;
  const submit = async (/** @type {Event} */ event) => {
    event.preventDefault();
    if (busy) return;
    busy = true;
    problem.textContent = "";
    await action().catch((error) => (problem.textContent = error.message));
    busy = false;
  };
  return h("form", { submit }, ...fields, problem, h("button", { class: "primary" }, verb));
}
