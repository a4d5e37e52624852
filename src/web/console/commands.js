// Running MQSC: the user sees the command and what it would do, and then decides.
import * as api from "./api.js";
import { form, notify, openDialog } from "./controls.js";
import { h } from "./dom.js";
import { counted, messageCount } from "./format.js";
import { callout, persistenceBadge } from "./widgets.js";

/** @type {(forecasts: Forecast[]) => number} */
export function persistentDropped(forecasts) {
  const byQueue = new Map(forecasts.map(({ drops }) => [drops?.queue, drops?.persistent ?? 0]));
  return [...byQueue.values()].reduce((sum, count) => sum + count, 0);
}

/** @param {Forecast} forecast */
function untouchedPut({ untouched_put: put, other_ways: others }) {
  if (!put) return undefined;
  if (put.refusal) return callout("bad", `An untouched put would be refused: ${put.refusal}.`);
  return callout(
    put.persistent && others.length === 0 ? "persistent" : "volatile",
    h("p", {}, "An untouched put would be ", persistenceBadge(put.persistent), ` ${put.why}.`),
    others.length > 0 &&
      h(
        "p",
        {},
        `Through ${others.join(", ")} it would be `,
        persistenceBadge(!put.persistent),
        " since the first definition decides.",
      ),
  );
}

/** @type {(forecast: Forecast) => Child[]} */
export function consequences(forecast) {
  const { drops, drops_retained, problem, warnings = [] } = forecast;
  const count = drops ? drops.persistent + drops.non_persistent : 0;
  return [
    problem && callout("bad", `As things are now, line ${forecast.line} would fail: ${problem}`),
    drops &&
      count > 0 &&
      callout("bad", `From ${drops.queue} it drops ${messageCount(count, drops.persistent)}.`),
    drops_retained && callout("bad", "It drops the retained publication: at most 1 persistent message."),
    forecast.destructive &&
      !drops_retained &&
      count === 0 &&
      h("p", {}, "It drops no persistent message from a queue."),
    untouchedPut(forecast),
    ...warnings.map((warning) => callout("volatile", warning)),
  ];
}

/** Fails unless every command succeeds. Gives what the last one printed.
 * @type {(once: import("./request.js").Attempt, script: string, mayDrop?: number) => Promise<string>} */
export async function runAll(once, script, mayDrop) {
  const results = await api.run(once, script, mayDrop);
  const failed = results.filter(({ reason }) => reason !== 0);
  if (failed.length === 0)
    return (
      results
        .at(-1)
        ?.output.replace(/^\w+: /, "")
        .trim() ?? ""
    );
  const others = results.length - failed.length;
  throw new Error(
    failed.map(({ output }) => output).join("") + (others ? `${counted(others, "other command")} ran.` : ""),
  );
}

/** @type {(script: string) => HTMLElement} */
export const commandText = (script) => h("pre", { class: "command" }, script);

/**
 * @typedef {object} Proposal
 * @property {string} title
 * @property {string} verb
 * @property {string} script
 * @property {Child[]} [notes]
 * @property {boolean} [tellsLoss] The notes say what it drops, which the queue manager cannot foresee.
 * @property {() => void} [then]
 */

/** @type {(frame: Frame, proposal: Proposal) => Promise<void>} */
export async function propose(frame, { title, verb, script, notes = [], tellsLoss, then }) {
  const forecasts = await api.forecast(script);
  const once = api.attempt(frame);
  const run = async () => {
    notify(await runAll(once, script, persistentDropped(forecasts)));
    dialog.close();
    then?.();
    frame.refresh();
  };
  const style = forecasts.some(({ destructive }) => destructive) ? "danger" : "primary";
  const foreseen = tellsLoss ? [] : forecasts.flatMap(consequences);
  const dialog = openDialog(title, form(verb, run, [...notes, commandText(script), ...foreseen], style));
}
