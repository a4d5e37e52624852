// The pieces that several pages show.
import { h, svg } from "./dom.js";
import { number } from "./format.js";

/** @type {Record<string, Family>} */
export const FAMILY_OF_NOUN = {
  QLOCAL: "queue",
  QALIAS: "queue",
  QREMOTE: "queue",
  QMODEL: "queue",
  TOPIC: "topic",
  SUB: "subscription",
  CHANNEL: "channel",
};

/** @type {(text: string, tone?: string) => HTMLElement} */
export const badge = (text, tone = "") => h("span", { class: `badge ${tone}` }, text);

/** @type {(persistent: boolean) => HTMLElement} */
export const persistenceBadge = (persistent) =>
  persistent ? badge("persistent", "persistent") : badge("non-persistent", "volatile");

/** @type {(family: Family, name: string) => string} */
export const addressOf = (family, name) => `#/${family}s/${encodeURIComponent(name)}`;

/** Only the name, for a type that has no page.
 * @type {(family: Family | undefined, name: string) => HTMLElement | false} */
export const link = (family, name) =>
  name !== "" &&
  (family
    ? h("a", { href: addressOf(family, name), class: "name", "data-key": `${family} ${name}` }, name)
    : h("span", { class: "name" }, name));

/** @type {(main: Child, ...notes: Child[]) => HTMLElement} */
export const stacked = (main, ...notes) =>
  h("span", {}, main, ...notes.map((note) => note && h("small", { class: "below" }, note)));

/** @type {(...controls: Child[]) => HTMLElement} */
export const actions = (...controls) => h("span", { class: "actions" }, ...controls);

/** @type {(title: string, lead: Child, controls?: Child) => HTMLElement} */
export const heading = (title, lead, controls) =>
  h(
    "div",
    { class: "heading" },
    h("div", {}, h("h1", { tabindex: -1 }, title), h("p", { class: "muted" }, lead)),
    controls,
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

/** @type {(why?: string) => HTMLElement} */
export const forbidden = (why) =>
  h(
    "p",
    { class: "nothing" },
    h("strong", {}, "You may not see this."),
    why && h("small", { class: "below" }, why),
  );

/** @type {(tone: string, ...content: Child[]) => HTMLElement} */
export const callout = (tone, ...content) => h("div", { class: `callout ${tone}` }, h("div", {}, ...content));

/** @param {[string, Child][]} pairs */
export const facts = (pairs) =>
  h(
    "dl",
    { class: "facts" },
    ...pairs.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value))),
  );

/**
 * On a narrow screen each row becomes a card, with its cells under their titles.
 * @template Row
 * @param {(Column<Row> | false)[]} wanted
 * @param {Row[]} rows
 * @param {(row: Row) => string} keyOf
 */
export function table(wanted, rows, keyOf) {
  const columns = wanted.filter((column) => column !== false);
  const head = columns.map(({ title, head: control, sort, class: style }) =>
    h(
      "th",
      { scope: "col", class: `${style ?? ""} ${control ? "control" : ""}`, "aria-sort": sort },
      control ?? title,
    ),
  );
  const body = rows.map((row) =>
    h(
      "tr",
      { "data-key": `row ${keyOf(row)}` },
      ...columns.map(({ title, cell, class: style }) =>
        h("td", { class: style, "data-label": title }, cell(row)),
      ),
    ),
  );
  return h("table", {}, h("thead", {}, h("tr", {}, ...head)), h("tbody", {}, ...body));
}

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

/** @type {(text: string, done: number, total: number, ...controls: Child[]) => HTMLElement} */
export const progressBar = (text, done, total, ...controls) =>
  h(
    "div",
    { class: "progress" },
    h("span", {}, text),
    h("progress", { value: done, max: Math.max(1, total, done), "aria-label": "Progress" }),
    ...controls,
  );

/** Without the facts that are blank.
 * @param {[string, Child][]} pairs */
export const factCard = (pairs) =>
  h("div", { class: "card body" }, facts(pairs.filter(([, value]) => value)));
