// One queue: its depths, messages, route and users.
import { trendCard } from "./charts.js";
import { propose } from "./commands.js";
import { connectionTable } from "./connections.js";
import { button } from "./controls.js";
import { h } from "./dom.js";
import { counted, duration, moment, number, quoted } from "./format.js";
import { messageList } from "./message-list.js";
import { KIND_NAMES } from "./object-form.js";
import { objectPage } from "./object-page.js";
import { panel } from "./parts.js";
import { putButton } from "./put.js";
import { depthTiles, typeName } from "./queues.js";
import { routeCard } from "./route.js";
import { callout, forbidden, link, nothing, persistenceBadge, stacked, tile } from "./widgets.js";

const DELAY_QUEUE = "SYSTEM.DDELAY.LOCAL.QUEUE";

/** @param {Message} message */
function destinationOf({ delayed, destination }) {
  const to = delayed ?? destination;
  return delayed?.topic ? `Topic ${delayed.topic}` : [to?.queue, to?.qmgr].filter(Boolean).join(" at ");
}

/** @type {(queue: QueueDetail) => (Column<Message> | false)[]} */
const messageColumns = ({ name, status }) => [
  {
    title: "Persistence",
    cell: ({ persistent, why }) => stacked(persistenceBadge(persistent), why),
    class: "long",
  },
  { title: "Put", cell: ({ put_time, put_by }) => stacked(moment(put_time), put_by), class: "muted tight" },
  name === DELAY_QUEUE && {
    title: "Due",
    cell: ({ delayed }) => delayed && moment(delayed.due_ms),
    class: "tight",
  },
  (name === DELAY_QUEUE || Boolean(status?.transmission)) && {
    title: "Destination",
    cell: destinationOf,
    class: "long",
  },
  { title: "Bytes", cell: ({ length }) => number(length), class: "number" },
];

/** @param {Queue} queue */
function activityTile({ oldest_seconds: age, max_depth, readers, writers }) {
  const note = `${counted(readers, "reader")}, ${counted(writers, "writer")}, MAXDEPTH ${number(max_depth)}`;
  return tile("Oldest message", age === null ? "None" : duration(age), note);
}

/** @param {QueueDetail} queue */
function summary({ status, channels = [], in_doubt: doubt }) {
  if (status?.type !== "QLOCAL") return [];
  const held = (/** @type {{puts: number, gets: number}} */ { puts, gets }) =>
    `${counted(puts, "put")} and ${counted(gets, "get")}`;
  return [
    h("div", { class: "tiles" }, ...depthTiles(status), activityTile(status)),
    status.uncommitted > 0 &&
      callout(
        "volatile",
        `Uncommitted: ${counted(status.uncommitted, "message")}, which nobody can see until the work ends. `,
        doubt && h("a", { href: "#/transactions" }, `Work in doubt holds ${held(doubt)}.`),
      ),
    ...channels.map(({ name, state, cause, in_doubt }) =>
      callout(
        ["running", "inactive"].includes(state) && !in_doubt ? "" : "volatile",
        "Its channel ",
        link("channel", name),
        ` is ${state}${in_doubt ? ", with a batch in doubt" : ""}. ${cause}`,
      ),
    ),
  ];
}

/** @type {(frame: Frame, latest: () => QueueDetail) => Part} */
const usersCard = (frame, latest) =>
  panel("Who has it open", async () => {
    const { users, user_count = 0 } = latest();
    if (!users) return [forbidden("It takes DSP authority.")];
    if (users.length === 0) return [nothing("Nobody has it open.")];
    return [
      connectionTable(frame, users),
      user_count > users.length && nothing(`And ${number(user_count - users.length)} more.`),
    ];
  });

/** @type {(frame: Frame, name: string) => Promise<void>} */
export const proposeClear = (frame, name) =>
  propose(frame, {
    title: `Clear ${name}`,
    verb: "Clear",
    script: `CLEAR QLOCAL(${quoted(name)})`,
    notes: [
      h(
        "p",
        { class: "muted" },
        "While a program has the queue open, choose all its messages and delete them instead.",
      ),
    ],
  });

/** @type {(frame: Frame, name: string) => Page} */
export function queuePage(frame, name) {
  /** @type {import("./object-page.js").ObjectPlan<QueueDetail>} */
  const plan = {
    family: "queue",
    lead: ({ noun, status }) =>
      [`${status ? typeName(status) : KIND_NAMES[noun]} queue`, status?.description]
        .filter(Boolean)
        .join(" · "),
    actions: ({ noun, rights, takes_puts }) => [
      takes_puts && rights.includes("PUT") && putButton(frame, "queue", name),
      noun === "QLOCAL" &&
        rights.includes("CLR") &&
        button("Clear", "clear", () => proposeClear(frame, name)),
    ],
    summary,
    parts(latest) {
      const [route, users] = [routeCard(frame, name), usersCard(frame, latest)];
      if (latest().noun !== "QLOCAL") return [route, users];
      const messages = messageList(frame, latest, {
        columns: messageColumns(latest()),
        carries: name !== DELAY_QUEUE,
      });
      return [messages, trendCard(Boolean(latest().status), name), route, users];
    },
  };
  return objectPage(frame, name, plan);
}
