import * as api from "./api.js";
import { h, update } from "./dom.js";
import { messageList, previewColumn, retry } from "./messages.js";
import { button, heading, moment, nothing, persistenceBadge } from "./widgets.js";

/** @type {(frame: import("./main.js").Frame, queue: string) => ReturnType<typeof messageList>} */
const letterList = (frame, queue) =>
  messageList(frame, queue, `${queue} is empty.`, [
    {
      title: "Was going to",
      cell: ({ dead_letter: letter }) =>
        letter && h("span", { class: "name" }, `${letter.queue}@${letter.qmgr}`),
    },
    {
      title: "Why it is here",
      cell: ({ dead_letter: letter }) =>
        letter
          ? h(
              "span",
              {},
              letter.why,
              h("small", { class: "below" }, `${letter.reason} ${letter.reason_name}`),
            )
          : "it has no dead-letter header",
    },
    { title: "Persistence", cell: (message) => persistenceBadge(message.persistent) },
    { title: "Put", cell: (message) => moment(message.put_time), class: "muted" },
    previewColumn(frame, queue),
    {
      title: "Action",
      class: "number",
      cell: (message) =>
        message.dead_letter && button("Retry", `retry ${message.token}`, () => retry(frame, queue, message)),
    },
  ]);

/** @type {(frame: import("./main.js").Frame) => import("./main.js").Page} */
export function deadLettersPage(frame) {
  const card = h("section", { class: "card" });
  /** @type {?{name: string, list: ReturnType<typeof messageList>}} */
  let current = null;

  async function load() {
    const { dead_letter_queue: name } = await api.survey({ limit: "0" });
    const [queue] = (await api.survey({ name })).queues;
    if (queue?.type !== "QLOCAL") {
      current = null;
      return update(
        card,
        nothing(
          name
            ? `DEADQ names ${name}, which is not a local queue that you may see.`
            : "There is no dead-letter queue. Set one with ALTER QMGR DEADQ(SYSTEM.DEAD.LETTER.QUEUE).",
        ),
      );
    }
    if (current?.name !== name) {
      current = { name, list: letterList(frame, name) };
      card.replaceChildren(current.list.element);
    }
    await current.list.load(queue);
  }

  const lead =
    "A retry puts a message to where it was going, with its ids and its persistence. If that fails, it stays here.";
  return { title: "Dead letters", element: h("div", {}, heading("Dead letters", lead), card), load };
}
