import * as api from "./api.js";
import { h, update } from "./dom.js";
import { badge, button, heading, nothing, notify, number, queueLink, table } from "./widgets.js";

/** @typedef {import("./api.js").Channel} Channel */

/** @type {Record<string, string>} */
const TYPE_NAMES = {
  SDR: "Sender",
  SVR: "Server",
  RCVR: "Receiver",
  RQSTR: "Requester",
  SVRCONN: "Client connections",
};
/** @type {Record<string, string>} */
const STATE_TONES = { running: "good", retrying: "bad", paused: "bad", stopped: "volatile" };

/** @param {Channel} channel */
const stateCell = ({ state, running, in_doubt }) =>
  h(
    "span",
    { class: "actions" },
    badge(running > 1 ? `${running} running` : state, STATE_TONES[state]),
    in_doubt && badge("in doubt", "volatile"),
  );

/** @type {(frame: import("./main.js").Frame) => import("./main.js").Page} */
export function channelsPage(frame) {
  const card = h("section", { class: "card" });

  /** @param {Channel} channel */
  function actionsCell({ name, type, state }) {
    const control = (/** @type {"start" | "stop"} */ command) => async () => {
      await api.controlChannel(frame.qmgr, command, name);
      notify(`Asked ${name} to ${command}.`);
      await frame.refresh();
    };
    // The other types wait to be called, so only a stopped one has anything to start.
    const startable =
      state === "stopped" ||
      (["SDR", "SVR", "RQSTR"].includes(type) && ["inactive", "retrying"].includes(state));
    return h(
      "span",
      { class: "actions" },
      button("Start", `start ${name}`, control("start"), !startable),
      button("Stop", `stop ${name}`, control("stop"), state === "stopped"),
    );
  }

  async function load() {
    const channels = (await api.channels()).filter(
      ({ name, state }) => !name.startsWith("SYSTEM.") || state !== "inactive",
    );
    update(
      card,
      channels.length === 0
        ? nothing("There are no channels but idle SYSTEM ones.")
        : table(
            [
              { title: "Channel", cell: ({ name }) => h("span", { class: "name" }, name) },
              { title: "Type", cell: ({ type }) => TYPE_NAMES[type] ?? type, class: "muted" },
              { title: "State", cell: stateCell },
              { title: "Partner", cell: (channel) => channel.connection_name, class: "muted" },
              {
                title: "Transmission queue",
                cell: ({ transmission_queue: queue }) => queue && queueLink(queue),
              },
              {
                title: "Waiting",
                cell: ({ waiting }) => waiting !== null && number(waiting),
                class: "number",
              },
              { title: "Messages", cell: ({ messages }) => number(messages), class: "number" },
              { title: "Actions", cell: actionsCell, class: "number" },
            ],
            channels,
          ),
    );
  }

  const lead = "A stop lets the batch under way finish. A stopped channel stays stopped until it is started.";
  return { title: "Channels", element: h("div", {}, heading("Channels", lead), card), load };
}
