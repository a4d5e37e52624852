// The dead-letter queue, by reason and letter by letter.
import * as api from "./api.js";
import { propose } from "./commands.js";
import { button } from "./controls.js";
import { h, update } from "./dom.js";
import { moment, number } from "./format.js";
import { jobProgress, openMessageAction } from "./message-actions.js";
import { messageList } from "./message-list.js";
import { card, live, page, together, whenChanged } from "./parts.js";
import { actions, nothing, persistenceBadge, stacked, table } from "./widgets.js";

const NO_HEADER = "it has no dead-letter header";

/** @type {(reason?: Reason) => Child} */
const reasonCell = (reason) =>
  reason?.reason ? stacked(reason.why, `${reason.reason} ${reason.reason_name}`) : NO_HEADER;

/** @type {Column<Message>[]} */
const LETTER_COLUMNS = [
  {
    title: "Was going to",
    class: "long",
    cell: ({ dead_letter: letter }) => letter && stacked(letter.queue, letter.qmgr),
  },
  { title: "Why it is here", class: "long", cell: ({ dead_letter }) => reasonCell(dead_letter) },
  {
    title: "Persistence",
    class: "tight",
    cell: ({ persistent, put_time }) => stacked(persistenceBadge(persistent), moment(put_time)),
  },
];

/** @type {(frame: Frame, latest: () => QueueDetail, changed: () => void) => Part} */
function reasonsCard(frame, latest, changed) {
  const [body, left, queue] = [h("div", {}, nothing("Counting…")), new AbortController(), latest().name];
  let hasCounted = false;

  /** @param {Reason} counted */
  function actionsCell({ reason }) {
    /** @type {(action: string, verb: string) => HTMLElement} */
    const offer = (action, verb) =>
      button(`${verb} all`, `${action} reason ${reason}`, () =>
        openMessageAction(frame, queue, action, verb, { where: { reason }, apart: true }, changed),
      );
    return actions(reason !== 0 && offer("retry", "Retry"), offer("delete", "Discard"));
  }

  async function draw() {
    const progress = (/** @type {Job} */ job) =>
      hasCounted ||
      update(
        body,
        jobProgress(job, () => left.abort()),
      );
    const { state, reasons } = await api.runJob(
      queue,
      { action: "count", apart: true },
      { signal: left.signal, progress },
    );
    hasCounted = true;
    if (state !== "done") return [nothing("The count was cancelled.")];
    if (reasons.length === 0) return [nothing("No dead letter is waiting.")];
    return [
      table(
        [
          { title: "Reason", cell: reasonCell, class: "long first" },
          { title: "Persistent", cell: ({ persistent }) => number(persistent), class: "number" },
          {
            title: "Non-persistent",
            cell: ({ count, persistent }) => number(count - persistent),
            class: "number",
          },
          latest().rights.includes("GET") && { title: "Actions", cell: actionsCell, class: "number" },
        ],
        reasons,
        ({ reason }) => `${reason}`,
      ),
    ];
  }

  const version = () => {
    const { status } = latest();
    return status
      ? `${[status.puts, status.gets, status.persistent, status.non_persistent, status.uncommitted]}`
      : Date.now();
  };
  return { ...whenChanged(version, card("By reason", live(body, draw))), leave: () => left.abort() };
}

/** @type {(frame: Frame) => Child[]} */
function noQueue(frame) {
  const script = "ALTER QMGR DEADQ(SYSTEM.DEAD.LETTER.QUEUE)";
  const set = () => propose(frame, { title: "Set a dead-letter queue", verb: "Set", script });
  return [
    h(
      "p",
      { class: "nothing" },
      "There is no dead-letter queue. ",
      frame.session.rights.includes("CHG") && button("Set one", "set", set),
    ),
  ];
}

/** @type {(frame: Frame) => Page} */
export function deadLettersPage(frame) {
  const slot = h("div");
  /** @type {QueueDetail} */
  let detail;
  /** @type {?{name: string, part: Part}} */
  let shown = null;

  const absence = live(h("div", { class: "card bare" }), async () => {
    const name = frame.session.dead_letter_queue;
    if (shown?.name !== name) {
      shown?.part.leave?.();
      shown = null;
      slot.replaceChildren();
    }
    if (!name) return noQueue(frame);
    detail = await api.detail("queue", name);
    if (!shown) {
      const letters = messageList(frame, () => detail, {
        columns: LETTER_COLUMNS,
        carries: true,
        retries: true,
      });
      const reasons = detail.rights.includes("BROWSE")
        ? [
            reasonsCard(
              frame,
              () => detail,
              () => letters.changed?.(),
            ),
          ]
        : [];
      shown = { name, part: together(...reasons, letters) };
      slot.replaceChildren(shown.part.element);
    }
    await shown.part.load();
    return [];
  });

  const lead =
    "A retry puts a message to where it was going, with its ids and its persistence. If that fails, it stays here.";
  return page("Dead letters", lead, false, { ...absence, leave: () => shown?.part.leave?.() }, slot);
}
