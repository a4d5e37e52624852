// The messages of a queue, a page at a time, and one message in full.
import * as api from "./api.js";
import { h, update } from "./dom.js";
import {
  button,
  counted,
  field,
  form,
  moment,
  nothing,
  notify,
  number,
  openDialog,
  pager,
  persistenceBadge,
  table,
} from "./widgets.js";

/**
 * @typedef {import("./api.js").Message} Message
 * @typedef {import("./main.js").Frame} Frame
 * @typedef {import("./widgets.js").Column<Message>} Column
 */

const PAGE_LENGTH = 25;

/** @param {string} hex */
function hexDump(hex) {
  return (hex.match(/.{1,32}/g) ?? [])
    .map((line, row) => {
      const bytes = line.match(/../g) ?? [];
      const text = String.fromCharCode(...bytes.map((byte) => parseInt(byte, 16))).replace(/[^ -~]/g, ".");
      return `${(row * 16).toString(16).padStart(6, "0")}  ${bytes.join(" ").padEnd(47)}  ${text}`;
    })
    .join("\n");
}

/** @param {[string, string | number][]} pairs */
const facts = (pairs) =>
  h(
    "dl",
    { class: "facts" },
    ...pairs.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, `${value}`))),
  );

/** @type {(frame: Frame, queue: string, message: Message, to?: string) => Promise<void>} */
export async function retry(frame, queue, message, to) {
  await api.retry(queue, message.token, to);
  notify(`Moved the message to ${to || message.dead_letter?.queue}.`);
  await frame.refresh();
}

/** @type {(frame: Frame, queue: string, token: string) => Promise<void>} */
async function showMessage(frame, queue, token) {
  const message = await api.message(queue, token);
  const { dead_letter: letter, destination, properties } = message;
  const other = h("input", { placeholder: letter?.queue });
  const size = counted(message.length, "byte") + (message.cut ? ", of which this is the start" : "");
  const dialog = openDialog(
    `Message on ${queue}`,
    h("p", { class: "verdict" }, persistenceBadge(message.persistent), ` ${message.why}`),
    h(
      "p",
      { class: "muted" },
      [
        "Put",
        moment(message.put_time),
        message.put_by && `by ${message.put_by}`,
        message.application && `with ${message.application}`,
      ]
        .filter(Boolean)
        .join(" "),
    ),
    destination && h("p", {}, `On its way to ${destination.queue} at ${destination.qmgr}.`),
    letter &&
      h(
        "div",
        { class: "callout" },
        h(
          "p",
          {},
          `It did not reach ${letter.queue} at ${letter.qmgr}: ${letter.why} (${letter.reason} ${letter.reason_name}).`,
        ),
        form(
          "Retry",
          () => retry(frame, queue, message, other.value.trim()).then(() => dialog.close()),
          field("Put it to", other),
        ),
      ),
    h("h3", {}, "Data ", h("small", {}, `${message.format || "No format"}, ${size}`)),
    h("pre", { class: "data", tabindex: 0 }, message.text ?? hexDump(message.hex ?? "")),
    properties.length > 0 && h("h3", {}, "Properties"),
    properties.length > 0 && facts(properties.map(({ name, value }) => [name, value])),
    h("h3", {}, "Descriptor ", h("small", {}, "without its blank fields")),
    facts(Object.entries(message.descriptor).filter(([, value]) => value !== "")),
  );
}

/** @type {(frame: Frame, queue: string) => Column} */
export const previewColumn = (frame, queue) => ({
  title: "Data",
  class: "preview",
  cell: ({ token, text, hex }) =>
    button(text?.trim() || hex?.replace(/../g, "$& ") || "(empty)", `open ${token}`, () =>
      showMessage(frame, queue, token),
    ),
});

/** @type {(frame: Frame, name: string, ifEmpty: string, columns: Column[]) =>
 *   {element: HTMLElement, load: (queue: import("./api.js").Queue) => Promise<void>}} */
export function messageList(frame, name, ifEmpty, columns) {
  const element = h("div");
  /** @type {string[]} The token of the last message of each earlier page. */
  const earlier = [];
  let lastToken = "";
  let shown = "";
  const turn = (/** @type {boolean} */ onward) => () => {
    if (!onward) earlier.pop();
    else if (earlier.at(-1) !== lastToken) earlier.push(lastToken);
    return frame.refresh();
  };

  /** @type {(queue: import("./api.js").Queue) => Promise<void>} */
  async function load(queue) {
    // A browse reads bodies from the disk, so it is repeated only when the queue has changed.
    const depth = queue.persistent + queue.non_persistent;
    const state = `${queue.puts} ${queue.gets} ${queue.uncommitted} ${depth} ${earlier}`;
    if (state === shown) return;
    const [limit, after] = [`${PAGE_LENGTH + 1}`, earlier.at(-1)];
    const found = await api.messages(name, after ? { limit, after } : { limit }).catch((error) => {
      if (after && error.status === 404) return [];
      throw error;
    });
    if (after !== earlier.at(-1)) return;
    if (after && found.length === 0) {
      earlier.length = 0;
      return load(queue);
    }
    const page = found.slice(0, PAGE_LENGTH);
    [shown, lastToken] = [state, page.at(-1)?.token ?? ""];
    const first = earlier.length * PAGE_LENGTH;
    update(
      element,
      page.length
        ? table(columns, page)
        : nothing(depth ? "Its messages are not committed, or have expired." : ifEmpty),
      page.length > 0 &&
        pager(
          `${number(first + 1)} to ${number(first + page.length)} of ${counted(depth, "message")}`,
          first > 0 && turn(false),
          found.length > PAGE_LENGTH && turn(true),
        ),
    );
  }
  return { element, load };
}
