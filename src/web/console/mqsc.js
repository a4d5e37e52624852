// A box for any MQSC. A script that drops or stops something asks first.
import * as api from "./api.js";
import { commandText, consequences, persistentDropped } from "./commands.js";
import { field, form, openDialog } from "./controls.js";
import { h, update } from "./dom.js";
import { counted } from "./format.js";
import { page } from "./parts.js";
import { badge } from "./widgets.js";

// Kept while the user looks at another page. It may hold a password, so it is not stored.
let draft = "";

/** @param {CommandResult} result */
const resultItem = ({ line, reason, output, cut }) =>
  h(
    "li",
    {},
    h("span", {}, reason ? badge("failed", "bad") : badge("done", "good"), ` Line ${line}`),
    h("pre", {}, output),
    cut && h("small", {}, "The rest of the output is left out. Narrow the name."),
  );

/** @type {(frame: Frame) => Page} */
export function mqscPage(frame) {
  const script = h(
    "textarea",
    { name: "script", rows: 8, spellcheck: "false", placeholder: "DISPLAY QLOCAL(*) CURDEPTH DEFPSIST" },
    draft,
  );
  const [results, once] = [h("div"), api.attempt(frame)];
  let [unanswered, mayDrop] = ["", 0];

  /** @param {string} text */
  async function run(text) {
    unanswered = text;
    const all = await api.run(once, text, mayDrop);
    unanswered = "";
    const failed = all.filter(({ reason }) => reason).length;
    const title = h("h2", { role: "status" }, `${counted(all.length, "command")}, ${failed} failed`);
    update(
      results,
      h(
        "section",
        { class: "card" },
        h("header", {}, title),
        h("ol", { class: "findings" }, ...all.map(resultItem)),
      ),
    );
    frame.refresh();
  }

  async function ask() {
    const text = script.value;
    const grave = (await api.forecast(text)).filter(({ destructive }) => destructive);
    // A repeat must be the same request, although the first may have emptied the queue.
    if (text !== unanswered) mayDrop = persistentDropped(grave);
    if (grave.length === 0) return run(text);
    const confirm = () => run(text).then(dialog.close);
    const dialog = openDialog(
      "Run these commands?",
      form("Run", confirm, [commandText(text), ...grave.flatMap(consequences)], "danger"),
    );
  }

  const box = form("Run", ask, [
    field("Commands", script, "One a line. Ctrl+Enter runs them, with your own rights."),
  ]);
  script.oninput = () => (draft = script.value);
  script.onkeydown = (event) =>
    void (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.repeat && box.requestSubmit());
  return page(
    "MQSC",
    "Any command that runmqsc takes.",
    false,
    h("section", { class: "card body" }, box),
    results,
  );
}
