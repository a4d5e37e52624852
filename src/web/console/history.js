// The history of changes, and the error log.
import * as api from "./api.js";
import { h } from "./dom.js";
import { counted, messageCount, moment } from "./format.js";
import { page, panel, searchableList } from "./parts.js";
import { FAMILY_OF_NOUN, badge, forbidden, link, stacked, table } from "./widgets.js";

const CHANGES_ON_OBJECT_PAGE = 10;
/** @type {Record<Family, string>} */
const TYPES = { queue: "QUEUE", topic: "TOPIC", subscription: "SUB", channel: "CHANNEL" };
/** @type {Record<string, string>} */
const SEVERITY_TONES = { E: "bad", W: "volatile" };

/** @param {Change} change */
function effect({ action, values, dropped, dropped_persistent: persistent }) {
  const changed = values.map(({ attribute, before, after }) =>
    action === "changed"
      ? `${attribute}: ${before || "blank"} → ${after || "blank"}`
      : `${attribute}(${after ?? before})`,
  );
  const loss = persistent === null ? counted(dropped, "message") : messageCount(dropped, persistent);
  return h(
    "span",
    {},
    action === "changed" ? changed.join(", ") : action !== "command" && stacked(action, changed.join(" ")),
    dropped > 0 && h("span", { class: "bad below" }, `dropped ${loss}`),
  );
}

/** @type {(changes: Change[], withObject: boolean) => HTMLElement} */
const changeTable = (changes, withObject) =>
  table(
    [
      { title: "When", cell: ({ time }) => moment(time), class: "muted tight" },
      {
        title: "Who",
        cell: ({ user, origin, from }) =>
          user ? stacked(user, [origin, from].filter(Boolean).join(", ")) : origin,
        class: "long",
      },
      withObject && {
        title: "Object",
        cell: ({ type, name }) => link(FAMILY_OF_NOUN[type], name),
        class: "long",
      },
      { title: "Command", cell: ({ command }) => command && h("code", {}, command), class: "long" },
      { title: "Effect", cell: effect, class: "long" },
    ],
    changes,
    (change) => `${change.number}`,
  );

/** @type {(frame: Frame, family: Family, name: string, allowed: boolean) => Part} */
export const changesOf = (frame, family, name, allowed) =>
  allowed
    ? searchableList(frame, {
        title: "History",
        noun: "recorded change",
        length: CHANGES_ON_OBJECT_PAGE,
        fetch: (query) => api.changes({ ...query, name, type: TYPES[family] }),
        draw: (changes) => changeTable(changes, false),
      })
    : panel("History", async () => [forbidden("It takes DSP authority.")]);

/** @type {(frame: Frame) => Page} */
export const historyPage = (frame) =>
  page(
    "History",
    "Who changed what, and how many messages that dropped. The newest comes first.",
    false,
    searchableList(frame, {
      noun: "recorded change",
      fetch: async (query) => ({ ...(await api.changes(query)), hidden: !frame.session.administrator }),
      draw: (changes) => changeTable(changes, true),
    }),
  );

/** @type {(frame: Frame) => Page} */
export const logPage = (frame) =>
  page(
    "Log",
    "This instance's error log. The newest comes first.",
    false,
    searchableList(frame, {
      noun: "log line",
      option: ["trouble", "Only errors and warnings"],
      fetch: api.log,
      draw: (entries) =>
        table(
          [
            { title: "When", cell: ({ time }) => moment(time), class: "muted tight" },
            { title: "Id", cell: ({ id }) => id && badge(id, SEVERITY_TONES[id.slice(-1)]) },
            { title: "Text", cell: ({ text }) => text, class: "long" },
          ],
          entries,
          ({ time, id }) => time + id,
        ),
    }),
  );
