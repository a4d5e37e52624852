// Buttons, forms, dialogs and notices. One press is one action.
import { h, holdFocus } from "./dom.js";

const NOTICE_MS = 8000;
const SLOW_MS = 2000;

/** A double click, or a key that is held down, would act on whatever comes to lie there next. */
export function ignoreRepeats() {
  /** @type {(event: Event, isRepeat: boolean) => void} */
  const guard = (event, isRepeat) => {
    const control = event.target instanceof Element && event.target.closest("button, input");
    if (
      !isRepeat ||
      !control ||
      control.matches(".repeatable") ||
      (event.type === "click" && control.matches("input"))
    )
      return;
    event.preventDefault();
    event.stopPropagation();
  };
  document.addEventListener("click", (event) => guard(event, event.detail > 1), true);
  document.addEventListener("keydown", (event) => guard(event, event.repeat && event.key === "Enter"), true);
}

/** A failure stays until it is dismissed, or until the next notice.
 * @type {(text: string, tone?: string) => void} */
export function notify(text, tone = "") {
  const notice = h("p", { class: `notice ${tone}` }, h("span", {}, text));
  if (tone) notice.append(button("Dismiss", "dismiss", () => notice.remove()));
  else setTimeout(() => notice.remove(), NOTICE_MS);
  document.getElementById("notices")?.replaceChildren(notice);
}

/** Marks `control` as busy meanwhile. It keeps the focus, which a disabled one would not.
 * @type {(control: Element, action: () => unknown) => Promise<void>} */
async function whileBusy(control, action) {
  if (control.ariaBusy || control.ariaDisabled) return;
  control.ariaBusy = "true";
  try {
    await action();
  } finally {
    control.ariaBusy = null;
  }
}

/** `key` names what it acts on.
 * @type {(text: string, key: string, action: () => unknown, more?: import("./dom.js").Attributes) => HTMLElement} */
export function button(text, key, action, more = {}) {
  const click = (/** @type {{currentTarget: Element}} */ { currentTarget }) =>
    whileBusy(currentTarget, action).catch((error) => notify(error.message, "bad"));
  return h("button", { type: "button", "data-key": key, click, ...more }, text);
}

/** @type {(label: string, control: HTMLElement, hint?: Child) => HTMLElement} */
export const field = (label, control, hint) =>
  h("label", { class: "field" }, h("span", {}, label), control, hint && h("small", {}, hint));

/** @type {(label: string, control: HTMLElement) => HTMLElement} */
export const check = (label, control) => h("label", { class: "check" }, control, label);

/** @type {(options: string[][], chosen?: string, more?: import("./dom.js").Attributes) => HTMLSelectElement} */
export const select = (options, chosen, more = {}) =>
  h(
    "select",
    more,
    ...options.map(([value, text]) => h("option", { value, selected: value === chosen }, text ?? value)),
  );

/** @type {(text: string, previous: (() => unknown) | false, next: (() => unknown) | false) => HTMLElement} */
export function pager(text, previous, next) {
  const turn = (/** @type {string} */ title, /** @type {typeof next} */ action) =>
    button(title, title, () => void (action && action()), {
      class: "repeatable",
      "aria-disabled": !action && "true",
    });
  const isNeeded = Boolean(previous || next);
  return h(
    "div",
    { class: "pager", "data-key": "pager" },
    h("span", { class: "muted" }, text),
    isNeeded && turn("Previous", previous),
    isNeeded && turn("Next", next),
  );
}

/** Shows the failure of `action` beside the form's button, and keeps what was typed.
 * @type {(verb: string, action: () => Promise<unknown>, fields: Child[], style?: string) => HTMLFormElement} */
export function form(verb, action, fields, style = "primary") {
  const problem = h("p", { class: "problem", role: "alert" });
  const waiting = h("p", { class: "muted waiting", role: "status" });
  const go = h("button", { class: style }, verb);
  const run = async () => {
    problem.textContent = "";
    const slow = setTimeout(() => (waiting.textContent = "Waiting for the queue manager…"), SLOW_MS);
    await action().catch((error) => (problem.textContent = error.message));
    clearTimeout(slow);
    waiting.textContent = "";
    if (problem.textContent && !problem.isConnected) notify(problem.textContent, "bad");
  };
  const submit = (/** @type {Event} */ event) => {
    event.preventDefault();
    whileBusy(go, run);
  };
  return h("form", { submit }, ...fields, h("footer", {}, problem, waiting, go));
}

/** @type {?() => void} */
let closeOpenDialog = null;

export const closeDialog = () => closeOpenDialog?.();

/**
 * A modal dialog, in place of any other. Escape closes it, and the focus goes back to where it was.
 * @type {(title: string, ...content: Child[]) => {close: () => void, closed: AbortSignal}}
 */
export function openDialog(title, ...content) {
  closeDialog();
  const restore = holdFocus(() => document.querySelector("h1"));
  const closed = new AbortController();
  const close = () => {
    if (closed.signal.aborted) return;
    closed.abort();
    closeOpenDialog = null;
    dialog.close();
    dialog.remove();
    restore();
  };
  const dialog = h(
    "dialog",
    { "aria-label": title, close },
    h("header", {}, h("h2", {}, title), button("Close", "close", close)),
    h("div", { class: "body" }, ...content),
  );
  closeOpenDialog = close;
  document.body.append(dialog);
  dialog.showModal();
  return { close, closed: closed.signal };
}
