// Deleting, moving, copying, retrying and downloading messages. Each first counts what it would take.
import * as api from "./api.js";
import { button, check, field, form, notify, openDialog } from "./controls.js";
import { h, update } from "./dom.js";
import { saveMessages } from "./download.js";
import { capitalised, counted, messageCount, number } from "./format.js";
import { Attempt } from "./request.js";
import { callout, progressBar } from "./widgets.js";

/** @type {Record<string, {doing: string, done: string, does: string}>} */
const WORDS = {
  find: { doing: "Searching", done: "Found", does: "finds" },
  count: { doing: "Counting", done: "Counted", does: "counts" },
  list: { doing: "Counting", done: "Downloaded", does: "saves" },
  delete: { doing: "Deleting from", done: "Deleted", does: "drops" },
  move: { doing: "Moving from", done: "Moved", does: "moves" },
  copy: { doing: "Copying from", done: "Copied", does: "copies" },
  retry: { doing: "Retrying from", done: "Delivered", does: "retries" },
};
/** @type {Record<string, string>} */
const NOTES = {
  delete: "The log and the history record who did it.",
  move: "Each keeps its persistence, ids, context and properties, and is never in both places or in neither.",
  copy: "Each copy has the original's persistence, ids, context and properties.",
  retry:
    "Each goes on without its dead-letter header, with its ids and its persistence. If that fails, it stays here.",
  list: "The file holds each whole, with its descriptor and properties. dmpmqmsg loads it.",
};

/** @type {(job: Job, cancel: () => unknown) => HTMLElement} */
export function jobProgress({ id, action, queue, looked_at, depth, count }, cancel) {
  const text = `${WORDS[action].doing} ${queue}: looked at ${number(looked_at)} of ${number(depth)}, ${WORDS[action].done.toLowerCase()} ${number(count)}.`;
  return progressBar(text, looked_at, depth, button("Cancel", `cancel ${id}`, cancel));
}

/** @param {Job} job */
function outcomeOf({ action, state, count, persistent, gone, refused, incomplete_groups, problem }) {
  return [
    `${WORDS[action].done} ${messageCount(count, persistent)}.`,
    state === "cancelled" && "It was cancelled, and the rest are where they were.",
    gone > 0 && `${number(gone)} had already gone.`,
    incomplete_groups > 0 && `It left out ${counted(incomplete_groups, "incomplete group")}.`,
    refused > 0 && `${number(refused)} could not be delivered, and stay.`,
    state === "failed" && "Then it stopped, and the rest are where they were.",
    capitalised(problem),
  ]
    .filter(Boolean)
    .join(" ");
}

/** One press, with no question: a retry loses nothing.
 * @type {(frame: Frame, queue: string, letter: Chosen) => Promise<void>} */
export async function retryOne(frame, queue, { token, id }) {
  const job = await api.runJob(
    queue,
    { action: "retry", chosen: [{ token, id }] },
    { once: api.attempt(frame) },
  );
  notify(outcomeOf(job), job.count ? "" : "bad");
}

/** `action` is list for a download. `then` runs after any change.
 * @type {(frame: Frame, queue: string, action: string, verb: string, scope: Scope, then: () => unknown) => void} */
export function openMessageAction(frame, queue, action, verb, scope, then) {
  const [summary, running] = [h("div", { class: "stack", role: "status" }), h("div")];
  const to = h("input", {
    name: "to",
    required: action !== "retry",
    placeholder: "QUEUE or QUEUE@QMGR",
    spellcheck: "false",
  });
  const apart = h("input", { type: "checkbox", checked: scope.apart || action === "retry" });
  const apartChoice = h(
    "div",
    { hidden: true },
    check("Take only the chosen ones, and leave their groups incomplete", apart),
  );
  // What was counted before a restart may no longer be the same messages.
  const { stamp } = frame.session;
  const once = new Attempt(() => stamp);
  /** @type {?Job} */
  let tally = null;

  async function count() {
    [tally, apart.disabled] = [null, true];
    const progress = (/** @type {Job} */ job) => update(summary, jobProgress(job, dialog.close));
    update(summary, h("p", {}, "Counting…"));
    const order = {
      ...scope,
      action: action === "list" ? action : "count",
      apart: apart.checked,
      keep: true,
    };
    const job = await api.runJob(queue, order, { signal: dialog.closed, progress }).catch((error) => {
      update(summary, callout("bad", error.message));
      apartChoice.hidden &&= !error.message.includes("group");
    });
    apart.disabled = false;
    if (job?.state !== "done") return;
    tally = job;
    apartChoice.hidden &&= job.groups + job.incomplete_groups === 0;
    update(
      summary,
      callout(
        action === "delete" ? "bad" : "",
        `It ${WORDS[action].does} ${messageCount(job.count, job.persistent)}.`,
      ),
      job.groups > 0 &&
        h("p", {}, `That includes all of ${counted(job.groups, "group")} of messages or segments.`),
      job.incomplete_groups > 0 &&
        callout("volatile", `It leaves out ${counted(job.incomplete_groups, "incomplete group")}.`),
    );
  }

  /** @type {(job: Job, stop: AbortController) => Promise<void>} */
  async function download({ messages }, stop) {
    const cancel = () => button("Cancel", "cancel", () => stop.abort());
    const progress = (/** @type {number} */ done) =>
      update(running, progressBar(`Read ${number(done)}.`, done, messages.length, cancel()));
    const saved = await saveMessages(
      frame.session.qmgr,
      queue,
      messages,
      AbortSignal.any([stop.signal, dialog.closed]),
      progress,
    );
    notify(
      `Downloaded ${number(saved)} of ${counted(messages.length, "message")}.`,
      saved < messages.length ? "bad" : "",
    );
  }

  /** @type {(job: Job, stop: AbortController) => Promise<void>} */
  async function change({ id }, stop) {
    const order = { ...scope, action, apart: apart.checked, counted: id, to: to.value.trim() };
    const progress = (/** @type {Job} */ job) =>
      update(
        running,
        jobProgress(job, () => stop.abort()),
      );
    const job = await api.runJob(queue, order, { once, signal: stop.signal, progress });
    if (job.count === 0 && job.refused > 0) throw new Error(outcomeOf(job));
    notify(outcomeOf(job), job.problem ? "bad" : "");
    then();
  }

  async function run() {
    await counting;
    if (!tally?.count) throw new Error("There is nothing to act on.");
    await (action === "list" ? download : change)(tally, new AbortController()).finally(() =>
      update(running),
    );
    dialog.close();
  }

  const destination =
    action === "retry"
      ? field("Put to another queue", to, "Leave it empty for where each was going")
      : ["move", "copy"].includes(action) && field("To", to);
  // Pressing before the count is shown would agree to a number that nobody has seen.
  const confirm = () =>
    tally || action !== "delete" ? run() : Promise.reject(new Error("Wait for the count."));
  const fields = [summary, apartChoice, destination, h("p", { class: "muted" }, NOTES[action]), running];
  const dialog = openDialog(
    `${verb} messages of ${queue}`,
    form(verb, confirm, fields, action === "delete" ? "danger" : "primary"),
  );
  if (destination) to.focus();
  let counting = count();
  apart.onchange = () => (counting = count());
}
