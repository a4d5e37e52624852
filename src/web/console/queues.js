// Every queue, a page at a time. The queue manager filters and sorts, so the number of queues costs nothing here.
import * as api from "./api.js";
import { h, update } from "./dom.js";
import {
  badge,
  button,
  counted,
  depthBar,
  duration,
  heading,
  nothing,
  number,
  pager,
  queueLink,
  table,
  tile,
} from "./widgets.js";

/** @typedef {import("./api.js").Queue} Queue */

const PAGE_LENGTH = 50;
/** @type {Record<string, string>} */
const TYPE_NAMES = { QLOCAL: "Local", QALIAS: "Alias", QREMOTE: "Remote", QMODEL: "Model" };

// Kept while the user looks at one queue and comes back.
const view = { find: "", system: false, sort: "name", offset: 0 };

/** @param {Queue} queue */
export const typeName = (queue) => (queue.transmission ? "Transmission" : TYPE_NAMES[queue.type]);

/** @param {import("./api.js").Depths} depths */
export function depthTiles({ persistent, non_persistent, lost_by_crash, lost_by_clean_stop }) {
  const loss =
    lost_by_crash === lost_by_clean_stop
      ? "After a crash or a clean stop"
      : `After a crash; a clean stop loses ${number(lost_by_clean_stop)}`;
  return [
    tile("Persistent", number(persistent), "On disk: these survive a power cut", "persistent"),
    tile("Non-persistent", number(non_persistent), "Never written to the log", "volatile"),
    tile("A restart would lose", counted(lost_by_crash, "message"), loss),
  ];
}

/** Turns the counts of puts and gets into rates, between one survey and the next. */
function rateMeter() {
  /** @type {Map<string, Queue>} */
  let before = new Map();
  let then = 0;
  return (/** @type {Queue[]} */ queues) => {
    const [earlier, seconds] = [before, (performance.now() - then) / 1000];
    [before, then] = [new Map(queues.map((queue) => [queue.name, queue])), performance.now()];
    return (/** @type {Queue} */ queue) => {
      const old = earlier.get(queue.name) ?? queue;
      const rates = [queue.puts - old.puts, queue.gets - old.gets].map((count) =>
        Math.max(0, Math.ceil(count / seconds)),
      );
      return queue.type === "QLOCAL" && rates.map(number).join(" / ");
    };
  };
}

/** @type {(queues: Queue[], rateOf: (queue: Queue) => string | false, sortBy: (order: string) => void) => HTMLElement} */
function queueTable(queues, rateOf, sortBy) {
  const scale = Math.max(1, ...queues.map((queue) => queue.persistent + queue.non_persistent || 0));
  const sortable = (/** @type {string} */ title, /** @type {string} */ order) => ({
    title: button(title, `sort ${order}`, () => sortBy(order)),
    sort: view.sort !== order ? undefined : order === "name" ? "ascending" : "descending",
  });
  /** @type {(depth: number | undefined, tone: string) => HTMLElement | false} */
  const count = (depth, tone) =>
    depth !== undefined && h("span", { class: depth ? tone : "muted" }, number(depth));
  return table(
    [
      { ...sortable("Queue", "name"), cell: (queue) => queueLink(queue.name) },
      { title: "Type", cell: typeName, class: "muted" },
      {
        title: "DEFPSIST",
        cell: (queue) => (queue.default_persistent ? badge("YES", "persistent") : badge("NO")),
      },
      {
        ...sortable("Depth", "depth"),
        class: "wide",
        cell: (queue) =>
          queue.type === "QLOCAL"
            ? depthBar(queue.persistent, queue.non_persistent, scale)
            : queue.target && h("span", { class: "muted name" }, `→ ${queue.target}`),
      },
      { title: "Persistent", class: "number", cell: (queue) => count(queue.persistent, "persistent") },
      {
        ...sortable("Non-persistent", "loss"),
        class: "number",
        cell: (queue) => count(queue.non_persistent, "volatile"),
      },
      {
        title: "Oldest",
        class: "number",
        cell: ({ oldest_seconds: age }) => typeof age === "number" && duration(age),
      },
      { title: "In / out per s", class: "number muted", cell: rateOf },
    ],
    queues,
  );
}

/** @type {(frame: import("./main.js").Frame) => import("./main.js").Page} */
export function queuesPage(frame) {
  const change = (/** @type {Partial<typeof view>} */ changes) => {
    Object.assign(view, { offset: 0 }, changes);
    return frame.refresh();
  };
  const find = h("input", {
    type: "search",
    value: view.find,
    placeholder: "Find a queue  ( / )",
    "aria-label": "Find a queue",
  });
  const system = h("input", { type: "checkbox", checked: view.system });
  find.oninput = () => change({ find: find.value.trim() });
  system.onchange = () => change({ system: system.checked });
  const [tiles, list] = [h("div", { class: "tiles" }), h("div")];
  const measure = rateMeter();

  /** @returns {Promise<void>} */
  async function load() {
    const asked = JSON.stringify(view);
    const { offset } = view;
    const query = { find: view.find, sort: view.sort, offset: `${offset}`, limit: `${PAGE_LENGTH}` };
    const { totals, matching, queues } = await api.survey(view.system ? { ...query, system: "" } : query);
    if (asked !== JSON.stringify(view)) return;
    if (offset > 0 && queues.length === 0) return change({});
    const dead = totals.dead_letters;
    update(
      tiles,
      ...depthTiles(totals),
      tile(
        "Dead letters",
        number(dead),
        dead ? "Waiting for a retry" : "None are waiting",
        dead ? "bad" : "",
      ),
    );
    const end = offset + queues.length;
    update(
      list,
      queues.length
        ? queueTable(queues, measure(queues), (sort) => change({ sort }))
        : nothing("No queue matches."),
      queues.length > 0 &&
        pager(
          `${number(offset + 1)} to ${number(end)} of ${counted(matching, "queue")}`,
          offset > 0 && (() => change({ offset: Math.max(0, view.offset - PAGE_LENGTH) })),
          end < matching && (() => change({ offset: view.offset + PAGE_LENGTH })),
        ),
    );
  }

  const element = h(
    "div",
    {},
    heading("Queues", "Persistence belongs to each message, so one queue can hold both kinds."),
    tiles,
    h(
      "section",
      { class: "card" },
      h("header", {}, find, h("label", { class: "check" }, system, "Empty SYSTEM queues")),
      list,
    ),
  );
  return { title: "Queues", element, load };
}
