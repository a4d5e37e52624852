// Every queue, a page at a time.
import * as api from "./api.js";
import { trendCard } from "./charts.js";
import { button } from "./controls.js";
import { h, update } from "./dom.js";
import { counted, duration, number } from "./format.js";
import { KIND_NAMES, createButton } from "./object-form.js";
import { page, remembered, searchableList } from "./parts.js";
import { badge, depthBar, link, stacked, table, tile } from "./widgets.js";

/** @param {Queue} queue */
export const typeName = (queue) => (queue.transmission ? "Transmission" : KIND_NAMES[queue.type]);

/** @param {Depths} depths */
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

/** @type {(count: ?number, queue: string) => HTMLElement} */
function deadLetterTile(count, queue) {
  if (!queue) return tile("Dead letters", "No queue", "The queue manager has no DEADQ");
  if (count === null) return tile("Dead letters", "Hidden", "You may not see this");
  return tile(
    "Dead letters",
    number(count),
    count ? "Waiting for a retry" : "None are waiting",
    count ? "bad" : "",
  );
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

/** @type {(queues: Queue[], rateOf: (queue: Queue) => Child, sortable: (title: string, order: string) => Omit<Column<Queue>, "cell">) => HTMLElement} */
function queueTable(queues, rateOf, sortable) {
  const scale = Math.max(1, ...queues.map((queue) => queue.persistent + queue.non_persistent || 0));
  /** @type {(depth: number | undefined, tone: string) => Child} */
  const count = (depth, tone) =>
    depth !== undefined && h("span", { class: depth ? tone : "muted" }, number(depth));
  return table(
    [
      {
        ...sortable("Queue", "name"),
        class: "long first",
        cell: ({ name, target }) => stacked(link("queue", name), target && `→ ${target}`),
      },
      { title: "Type", cell: typeName, class: "muted" },
      {
        title: "DEFPSIST",
        cell: (queue) => (queue.default_persistent ? badge("YES", "persistent") : badge("NO")),
      },
      {
        ...sortable("Depth", "depth"),
        class: "wide",
        cell: (queue) => queue.type === "QLOCAL" && depthBar(queue.persistent, queue.non_persistent, scale),
      },
      {
        ...sortable("Persistent", "persistent"),
        class: "number",
        cell: (queue) => count(queue.persistent, "persistent"),
      },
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
    ({ name }) => name,
  );
}

/** @type {(frame: Frame) => Page} */
export function queuesPage(frame) {
  const { state: order, change } = remembered("order", { sort: "name", reverse: false });
  const tiles = h("div", { class: "tiles" });
  const measure = rateMeter();

  /** @type {(title: string, sort: string) => Omit<Column<Queue>, "cell">} */
  const sortable = (title, sort) => ({
    title,
    sort: order.sort !== sort ? undefined : (sort === "name") !== order.reverse ? "ascending" : "descending",
    head: button(
      title,
      `sort ${sort}`,
      () => {
        change({ sort, reverse: order.sort === sort && !order.reverse });
        list.rewind();
      },
      { class: "repeatable" },
    ),
  });

  /** @param {Query} query */
  async function fetch(query) {
    const survey = await api.queues({ ...query, sort: order.sort, ...(order.reverse && { reverse: "" }) });
    const { totals, hidden, queues } = survey;
    const letters = deadLetterTile(totals.dead_letters, frame.session.dead_letter_queue);
    update(
      tiles,
      ...depthTiles(totals),
      letters,
      hidden && h("p", { class: "muted" }, "These count only the queues that you may see."),
    );
    return { ...survey, items: queues };
  }

  const list = searchableList(frame, {
    noun: "queue",
    option: ["system", "Empty SYSTEM queues"],
    fetch,
    draw: (queues) => queueTable(queues, measure(queues), sortable),
  });
  const lead = "Persistence belongs to each message, so one queue can hold both kinds.";
  return page(
    "Queues",
    lead,
    createButton(frame, "queue"),
    tiles,
    list,
    trendCard(frame.session.rights.includes("DSP")),
  );
}
