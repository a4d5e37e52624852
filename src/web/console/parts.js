// The parts that pages are made of. Each loads by itself, so a refusal shows in its place and spoils no other.
import { check, pager } from "./controls.js";
import { h, update } from "./dom.js";
import { counted, number } from "./format.js";
import { Refusal } from "./request.js";
import { forbidden, heading, nothing } from "./widgets.js";

const PAGE_LENGTH = 50;
// Slow work may take at most about this share of the time.
const SLOW_SHARE = 0.2;

/** Fills `element` with what `draw` gives, or leaves it if that is null. What was refused is not asked again.
 * @type {(element: HTMLElement, draw: () => Promise<Child[] | null>) => Part} */
export function live(element, draw) {
  let refused = false;
  async function load() {
    if (refused) return;
    try {
      const children = await draw();
      if (children) update(element, ...children);
    } catch (error) {
      if (!(error instanceof Refusal) || error.general) throw error;
      refused = error.status === 403;
      update(element, refused ? forbidden(error.message) : nothing(error.message));
    }
  }
  return { element, load };
}

/** @type {(title: Child, part: Part, ...controls: Child[]) => Part} */
export function card(title, part, ...controls) {
  const header =
    Boolean(title || controls.length) && h("header", {}, title && h("h2", {}, title), ...controls);
  return { ...part, element: h("section", { class: "card" }, header, part.element) };
}

/** A card whose body `draw` gives.
 * @type {(title: Child, draw: () => Promise<Child[] | null>, ...controls: Child[]) => Part} */
export const panel = (title, draw, ...controls) =>
  card(title, live(h("div", {}, nothing("Loading…")), draw), ...controls);

/** For what is slow: it loads only when `version` has changed, and the page does not wait for it.
 * @type {(version: () => unknown, part: Part) => Part} */
export function whenChanged(version, part) {
  /** @type {unknown} */
  let shown = NaN;
  let due = 0;
  async function load() {
    const [wanted, start] = [version(), performance.now()];
    if (wanted === shown || start < due) return;
    due = Infinity;
    // The frame tells of a queue manager that does not answer.
    part.load().then(
      () => ([shown, due] = [wanted, start + (performance.now() - start) / SLOW_SHARE]),
      () => (due = 0),
    );
  }
  return { ...part, load };
}

/** @type {(...parts: (Part | HTMLElement)[]) => Part} */
export function together(...pieces) {
  const parts = /** @type {Part[]} */ (pieces.filter((piece) => !(piece instanceof HTMLElement)));
  return {
    element: h("div", {}, ...pieces.map((piece) => (piece instanceof HTMLElement ? piece : piece.element))),
    load: () => Promise.all(parts.map((part) => part.load())),
    leave: () => parts.forEach((part) => part.leave?.()),
  };
}

/** @type {(title: string, lead: Child, controls: Child, ...parts: (Part | HTMLElement)[]) => Page} */
export const page = (title, lead, controls, ...parts) => ({
  title,
  ...together(heading(title, lead, controls), ...parts),
});

/**
 * What a page remembers over a reload, and while the user looks at another and comes back.
 * @template {object} State
 * @param {string} name
 * @param {State} initial
 */
export function remembered(name, initial) {
  /** @type {State} */
  const state = { ...initial, ...history.state?.[name] };
  const change = (/** @type {Partial<State>} */ changes) =>
    history.replaceState({ ...history.state, [name]: Object.assign(state, changes) }, "");
  return { state, change };
}

/**
 * @template Item
 * @typedef {object} ListPlan
 * @property {string} noun
 * @property {(query: Query) => Promise<Listed<Item>>} fetch
 * @property {(items: Item[]) => Child} draw
 * @property {[string, string]} [option] The parameter and the label of a check box.
 * @property {string} [title]
 * @property {number} [length]
 */

/**
 * A list that the queue manager searches and pages, so its length costs nothing here.
 * @template Item
 * @param {Frame} frame
 * @param {ListPlan<Item>} plan
 * @returns {Part & {rewind: () => void}}
 */
export function searchableList(frame, { noun, fetch, draw, option, title, length = PAGE_LENGTH }) {
  const { state, change } = remembered(noun, { find: "", option: false, offset: 0 });
  const show = (/** @type {Partial<typeof state>} */ changes) => {
    change({ offset: 0, ...changes });
    frame.refresh();
  };
  const label = `Find ${noun}s`;
  const find = h("input", {
    type: "search",
    value: state.find,
    placeholder: `${label}  ( / )`,
    "aria-label": label,
  });
  const box = h("input", { type: "checkbox", checked: state.option });
  find.oninput = () => show({ find: find.value.trim() });
  box.onchange = () => show({ option: box.checked });

  /** @returns {Promise<Child[] | null>} */
  async function drawPage() {
    const [asked, { offset }] = [JSON.stringify(state), state];
    const query = { find: state.find, offset: `${offset}`, limit: `${length}` };
    const { items, matching, more, hidden } = await fetch(
      option && state.option ? { ...query, [option[0]]: "" } : query,
    );
    if (asked !== JSON.stringify(state)) return null;
    if (items.length === 0 && offset > 0) {
      change({ offset: Math.max(0, Math.min(offset, matching ?? 0) - length) });
      return drawPage();
    }
    if (items.length === 0 && hidden && !state.find)
      return [forbidden(`You have authority to display no such ${noun}.`)];
    const partly = hidden ? " that you may see" : "";
    if (items.length === 0)
      return [nothing(state.find ? `No ${noun}${partly} matches.` : `There are no ${noun}s.`)];
    const end = offset + items.length;
    return [
      draw(items),
      pager(
        `${number(offset + 1)} to ${number(end)}${matching ? ` of ${counted(matching, noun)}` : ""}${partly}`,
        offset > 0 && (() => show({ offset: Math.max(0, state.offset - length) })),
        (more ?? end < (matching ?? 0)) && (() => show({ offset: state.offset + length })),
      ),
    ];
  }
  return { ...panel(title, drawPage, find, option && check(option[1], box)), rewind: () => show({}) };
}
