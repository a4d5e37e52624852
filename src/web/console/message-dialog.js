// One message in full.
import * as api from "./api.js";
import { button, openDialog } from "./controls.js";
import { viewsOf } from "./data-views.js";
import { h, update } from "./dom.js";
import { save } from "./download.js";
import { counted, moment } from "./format.js";
import { actions, callout, facts, persistenceBadge } from "./widgets.js";

/** @param {WholeMessage} message */
function dataViewer(message) {
  const [views, element] = [viewsOf(message), h("div", { class: "stack" })];
  /** @param {number} shown */
  function show(shown) {
    const [title, view] = views[shown];
    update(
      element,
      actions(
        ...views.map(([name], index) =>
          button(name, `view ${name}`, () => show(index), { "aria-pressed": `${index === shown}` }),
        ),
      ),
      h(
        "pre",
        {
          class: `data ${title.toLowerCase()}`,
          tabindex: 0,
          role: "group",
          "aria-label": `The data as ${title}`,
        },
        view(),
      ),
    );
  }
  show(0);
  return element;
}

/** @param {WholeMessage} message */
const origin = ({ put_time, put_by, application }) =>
  ["Put", moment(put_time), put_by && `by ${put_by}`, application && `with ${application}`]
    .filter(Boolean)
    .join(" ");

/** @type {(queue: string, chosen: Chosen, controls: Child[]) => Promise<void>} */
export async function showMessage(queue, chosen, controls) {
  const message = await api.message(queue, chosen);
  const { dead_letter: letter, destination, properties, descriptor, segment } = message;
  const size = counted(message.length, "byte") + (message.cut ? ", of which this is the start" : "");
  const saveData = (/** @type {Query} */ query) => async () =>
    save(`${queue}-${message.token}.bin`, new Blob([await api.download(queue, chosen, "data", query)]));
  openDialog(
    `Message on ${queue}`,
    h("p", { class: "verdict" }, persistenceBadge(message.persistent), ` ${message.why}`),
    h("p", { class: "muted" }, origin(message)),
    destination && h("p", {}, `On its way to ${destination.queue} at ${destination.qmgr}.`),
    segment && h("p", {}, `It is a segment of a longer message, from byte ${descriptor.Offset}.`),
    letter &&
      callout(
        "bad",
        `It did not reach ${letter.queue} at ${letter.qmgr}: ${letter.why} (${letter.reason} ${letter.reason_name}).`,
      ),
    actions(
      ...controls,
      button("Save the data", "save data", saveData({})),
      segment &&
        descriptor.Offset === 0 &&
        button("Save the data of all segments", "save joined", saveData({ joined: "" })),
    ),
    h("h3", {}, "Data ", h("small", {}, `${message.format || "No format"}, CCSID ${message.ccsid}, ${size}`)),
    dataViewer(message),
    properties.length > 0 && h("h3", {}, "Properties"),
    properties.length > 0 && facts(properties.map(({ name, value }) => [name, value])),
    h("h3", {}, "Descriptor ", h("small", {}, "without its blank fields")),
    facts(Object.entries(descriptor).flatMap(([name, value]) => (value === "" ? [] : [[name, `${value}`]]))),
  );
}
