// The messages of a queue: searched, paged, chosen and acted on.
import * as api from "./api.js";
import { button, pager } from "./controls.js";
import { h, update } from "./dom.js";
import { counted, number } from "./format.js";
import { jobProgress, openMessageAction, retryOne } from "./message-actions.js";
import { showMessage } from "./message-dialog.js";
import { searchForm, whereOf } from "./message-search.js";
import { card, live, panel, remembered } from "./parts.js";
import { actions, callout, forbidden, link, nothing, stacked, table } from "./widgets.js";

const PAGE_LENGTH = 25;
const MAX_CHOSEN = 1000;
// A page starts behind the last message of the earlier pages that is still there. This many pages count in full.
const ANCHOR_PAGES = 8;
const MAX_ANCHORS = 1000;
const GET_INHIBITED = 2016;

/**
 * @typedef {object} ListPlan
 * @property {(Column<Message> | false)[]} columns
 * @property {boolean} carries Whether its messages can be put elsewhere.
 * @property {boolean} [retries] Whether each dead letter has a button.
 */

class MessageList {
  #progress = h("div");
  #body = h("div", {}, nothing("Loading…"));
  /** @type {Map<string, Chosen>} */
  #chosen = new Map();
  #all = false;
  /** @type {Message[]} */
  #rows = [];
  #more = false;
  #cancelled = false;
  /** @type {?AbortController} */
  #search = null;
  /** What the rows were read for. */
  #version = "";

  /** @param {Frame} frame @param {() => QueueDetail} latest @param {ListPlan} plan */
  constructor(frame, latest, plan) {
    this.frame = frame;
    this.latest = latest;
    this.plan = plan;
    this.queue = latest().name;
    this.view = remembered("messages", {
      typed: /** @type {Query} */ ({}),
      earlier: /** @type {string[][]} */ ([]),
    });
    const find = (/** @type {Query} */ typed) => {
      this.view.change({ typed, earlier: [] });
      this.#choose([]);
      this.#reload();
    };
    this.element = h("div", {}, searchForm(this.view.state.typed, find), this.#progress, this.#body);
  }

  /** A search can be long, so only the user repeats it. A plain page follows the queue. */
  load = async () => {
    const { status, attributes } = this.latest();
    const { typed, earlier } = this.view.state;
    const isSearch =
      Object.keys(whereOf(typed)).length > 0 || (Number(typed.start) > 1 && earlier.length === 0);
    const state = status
      ? [status.puts, status.gets, status.uncommitted, this.#depth(), attributes?.GET]
      : [Date.now()];
    if (this.#search || (this.#version && (isSearch || this.#version === `${state}`))) return;
    this.#version = `${state}`;
    this.#reload();
  };

  leave = () => this.#search?.abort("left");

  #depth() {
    const { status } = this.latest();
    return status && status.persistent + status.non_persistent;
  }

  async #reload() {
    this.leave();
    const search = (this.#search = new AbortController());
    const isCurrent = () => this.#search === search && search.signal.reason !== "left";
    await live(this.#body, async () => {
      await this.#read(search, isCurrent);
      return isCurrent() ? this.#draw() : null;
    })
      .load()
      .catch(() => (this.#version = ""));
    if (this.#search !== search) return;
    this.#search = null;
    update(this.#progress);
  }

  /** @type {(search: AbortController, isCurrent: () => boolean) => Promise<void>} */
  async #read(search, isCurrent) {
    const { typed, earlier } = this.view.state;
    const after = earlier.flat().slice(-MAX_ANCHORS);
    const skip = after.length ? 0 : Math.max(0, Number(typed.start || 1) - 1);
    const progress = (/** @type {Job} */ job) => {
      if (!isCurrent()) return;
      update(
        this.#progress,
        jobProgress(job, () => search.abort()),
      );
      [this.#rows, this.#more] = [job.messages.slice(0, PAGE_LENGTH), false];
      if (this.#rows.length) update(this.#body, ...this.#draw());
      else update(this.#body, nothing("Nothing found so far."));
    };
    const order = { action: "find", where: whereOf(typed), after, skip, limit: PAGE_LENGTH + 1 };
    const job = await api.runJob(this.queue, order, { signal: search.signal, progress }).catch((error) => {
      if (error.reason !== GET_INHIBITED || !this.#stoppedChannel()) throw error;
      return { messages: [], state: "done" };
    });
    if (!isCurrent()) return;
    [this.#rows, this.#more] = [job.messages.slice(0, PAGE_LENGTH), job.messages.length > PAGE_LENGTH];
    this.#cancelled = job.state === "cancelled";
    if (this.#rows.length > 0 || earlier.length === 0 || this.#cancelled) return;
    this.view.change({ earlier: earlier.slice(0, -1) });
    await this.#read(search, isCurrent);
  }

  #stoppedChannel() {
    const { channels, attributes } = this.latest();
    return attributes?.GET === "DISABLED" && channels?.find(({ state }) => state === "stopped");
  }

  /** @param {boolean} onward */
  #turn(onward) {
    const { earlier } = this.view.state;
    const tokens = this.#rows.map(({ token }) => token);
    if (onward && earlier.at(-1)?.at(-1) === tokens.at(-1)) return;
    const pages = onward ? [...earlier, tokens] : earlier.slice(0, -1);
    this.view.change({
      earlier: pages.map((page, index) => (index < pages.length - ANCHOR_PAGES ? page.slice(-1) : page)),
    });
    this.#reload();
  }

  /** @type {(messages: Chosen[], all?: boolean) => void} */
  #choose(messages, all = false) {
    [this.#chosen, this.#all] = [new Map(messages.map(({ token, id }) => [token, { token, id }])), all];
  }

  /** @type {(label: string, key: string, messages: Message[]) => HTMLElement} */
  #box(label, key, messages) {
    const checked = this.#all || messages.every(({ token }) => this.#chosen.has(token));
    const change = () => {
      const before = this.#all ? this.#rows : [...this.#chosen.values()];
      const others = before.filter(({ token }) => !messages.some((message) => message.token === token));
      this.#choose((checked ? others : [...others, ...messages]).slice(0, MAX_CHOSEN));
      update(this.#body, ...this.#draw());
    };
    return h("input", { type: "checkbox", "aria-label": label, "data-key": key, checked, change });
  }

  changed = () => {
    this.#choose([]);
    this.#reload();
    this.frame.refresh();
  };

  /** @type {(scope: Scope, hasLetters: boolean, where: string) => Child[]} */
  #actionButtons(scope, hasLetters, where) {
    const takes = this.latest().rights.includes("GET");
    /** @type {(action: string, verb: string) => HTMLElement} */
    const offer = (action, verb) =>
      button(verb, `${action} ${where}`, () =>
        openMessageAction(this.frame, this.queue, action, verb, scope, this.changed),
      );
    const { carries } = this.plan;
    return [
      takes && hasLetters && offer("retry", "Retry"),
      takes && carries && offer("move", "Move"),
      carries && offer("copy", "Copy"),
      carries && offer("list", "Download"),
      takes && offer("delete", "Delete"),
    ];
  }

  #toolbar() {
    const where = whereOf(this.view.state.typed);
    const everything = Object.keys(where).length ? "all that match" : "all on the queue";
    const scope = this.#all ? { where } : { chosen: [...this.#chosen.values()] };
    const any = this.#all || this.#chosen.size > 0;
    const toggle = () => {
      this.#choose([], !this.#all);
      update(this.#body, ...this.#draw());
    };
    return h(
      "div",
      { class: "toolbar", "data-key": "toolbar" },
      button(`Choose ${everything}`, "choose all", toggle, { "aria-pressed": `${this.#all}` }),
      h(
        "span",
        { class: "muted" },
        this.#all ? `Chosen: ${everything}` : `${number(this.#chosen.size)} chosen`,
      ),
      any &&
        actions(
          ...this.#actionButtons(
            scope,
            this.#rows.some((row) => row.dead_letter),
            "chosen",
          ),
        ),
    );
  }

  /** @param {Message} message */
  #preview(message) {
    const { token, id, text, hex, segment, in_group, dead_letter } = message;
    const open = () =>
      showMessage(
        this.queue,
        message,
        this.#actionButtons({ chosen: [{ token, id }] }, Boolean(dead_letter), "shown"),
      );
    const label = text?.trim() || hex?.replace(/../g, "$& ") || "(empty)";
    return stacked(button(label, `open ${token}`, open), segment ? "a segment" : in_group && "in a group");
  }

  #emptiness() {
    const channel = this.#stoppedChannel();
    if (channel)
      return callout(
        "volatile",
        "Its messages cannot be read while ",
        link("channel", channel.name),
        " is stopped. Start that channel.",
      );
    if (this.#cancelled) return nothing("The search was cancelled before it found anything.");
    if (Object.values(this.view.state.typed).some(Boolean)) return nothing("No message matches.");
    return nothing(
      this.#depth() ? "Its messages are not committed, or have expired." : `${this.queue} is empty.`,
    );
  }

  #caption() {
    const [{ typed, earlier }, depth] = [this.view.state, this.#depth()];
    return [
      `Page ${number(earlier.length + 1)}${Number(typed.start) > 1 ? ` from number ${number(Number(typed.start))}` : ""}`,
      `${counted(this.#rows.length, "message")}${depth === undefined ? "" : ` of ${number(depth)} on the queue`}`,
      this.#cancelled && "the search was cancelled",
    ]
      .filter(Boolean)
      .join(" · ");
  }

  /** @returns {Child[]} */
  #draw() {
    if (this.#rows.length === 0) return [this.#emptiness()];
    const retry = (/** @type {Message} */ letter) => () =>
      retryOne(this.frame, this.queue, letter).finally(this.changed);
    /** @type {(Column<Message> | false)[]} */
    const columns = [
      {
        title: "Choose",
        class: "choose",
        head: h(
          "label",
          { class: "check" },
          this.#box("Choose this page", "choose page", this.#rows),
          h("span", {}, "This page"),
        ),
        cell: (message) => this.#box(`Choose message ${message.token}`, `choose ${message.token}`, [message]),
      },
      { title: "Data", class: "preview", cell: (message) => this.#preview(message) },
      ...this.plan.columns,
      Boolean(this.plan.retries) &&
        this.latest().rights.includes("GET") && {
          title: "Action",
          class: "number",
          cell: (message) => message.dead_letter && button("Retry", `retry ${message.token}`, retry(message)),
        },
    ];
    return [
      this.#toolbar(),
      table(columns, this.#rows, ({ token }) => token),
      pager(
        this.#caption(),
        this.view.state.earlier.length > 0 && (() => this.#turn(false)),
        this.#more && (() => this.#turn(true)),
      ),
    ];
  }
}

/** @type {(frame: Frame, latest: () => QueueDetail, plan: ListPlan) => Part & {changed?: () => void}} */
export const messageList = (frame, latest, plan) =>
  latest().rights.includes("BROWSE")
    ? card("Messages", new MessageList(frame, latest, plan))
    : panel("Messages", async () => [forbidden("It takes BROWSE authority.")]);
