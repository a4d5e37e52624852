// One queue: its depths, its route, its messages, and the form that puts one.
import * as api from "./api.js";
import { h, update } from "./dom.js";
import { messageList, previewColumn } from "./messages.js";
import { depthTiles, typeName } from "./queues.js";
import { routePicture } from "./route.js";
import {
  button,
  counted,
  duration,
  field,
  form,
  heading,
  moment,
  nothing,
  notify,
  number,
  openDialog,
  persistenceBadge,
  tile,
} from "./widgets.js";

// Tracing a route reads every definition, so it is not done at each refresh.
const ROUTE_REFRESH_MS = 15000;
const DELAY_QUEUE = "SYSTEM.DDELAY.LOCAL.QUEUE";
/** @type {import("./messages.js").Column[]} */
const DELAY_COLUMNS = [
  { title: "Due", cell: ({ delayed }) => delayed && moment(new Date(delayed.due_ms).toISOString()) },
  {
    title: "Destination",
    cell: ({ delayed: to }) =>
      to && (to.topic ? `Topic ${to.topic}` : [to.queue, to.qmgr].filter(Boolean).join(" at ")),
  },
];
const PERSISTENCE_CHOICES = [
  ["persistent", "Persistent", "Survives a restart"],
  ["nonPersistent", "Non-persistent", "A restart purges it"],
  ["asDestination", "As the queue says", "DEFPSIST of the first definition"],
];

/** @type {(frame: import("./main.js").Frame, queue: string) => void} */
function openPutDialog(frame, queue) {
  const text = h("textarea", { name: "text", rows: 7, spellcheck: "false" });
  const choices = PERSISTENCE_CHOICES.map(([value, title, note], index) =>
    h(
      "label",
      { class: "choice" },
      h("input", { type: "radio", name: "persistence", value, checked: index === 0 }),
      h("span", {}, title, h("small", {}, note)),
    ),
  );
  const options = {
    priority: h("input", { type: "number", min: 0, max: 9, placeholder: "DEFPRTY" }),
    expiry: h("input", { type: "number", min: 1, placeholder: "Never" }),
    correlationId: h("input", { pattern: "[ -~]*", title: "Printable ASCII" }),
    replyTo: h("input", { pattern: "[ -~]*", placeholder: "QUEUE@QMGR" }),
  };
  const put = async () => {
    const headers = { "ibm-mq-md-persistence": `${new FormData(whole).get("persistence")}` };
    for (const [name, { value }] of Object.entries(options))
      if (value) Object.assign(headers, { [`ibm-mq-md-${name}`]: value });
    await api.put(frame.qmgr, queue, text.value, headers);
    dialog.close();
    notify(`Put a message to ${queue}.`);
    await frame.refresh();
  };
  const whole = form(
    "Put",
    put,
    field("Text", text),
    h("fieldset", { class: "row" }, h("legend", {}, "Persistence"), ...choices),
    h(
      "div",
      { class: "row" },
      field("Priority", options.priority),
      field("Expiry in ms", options.expiry),
      field("Correlation id", options.correlationId),
      field("Reply to", options.replyTo),
    ),
  );
  const dialog = openDialog(`Put a message to ${queue}`, whole);
  text.focus();
}

/** @param {import("./api.js").Queue} queue */
function activityTile({ oldest_seconds: age, max_depth, readers, writers }) {
  const note = `${counted(readers, "reader")}, ${counted(writers, "writer")}, MAXDEPTH ${number(max_depth)}`;
  return tile("Oldest message", age === null ? "None" : duration(age), note);
}

/** @type {(frame: import("./main.js").Frame, name: string) => import("./main.js").Page} */
export function queuePage(frame, name) {
  const [lead, tiles, route] = [
    h("span", {}, "\u00a0"),
    h("div", { class: "tiles" }),
    h("div", { class: "body" }),
  ];
  const messages = messageList(frame, name, "The queue is empty.", [
    { title: "Persistence", cell: (message) => persistenceBadge(message.persistent) },
    { title: "Why", cell: (message) => message.why, class: "muted" },
    { title: "Put", cell: (message) => moment(message.put_time), class: "muted" },
    ...(name === DELAY_QUEUE ? DELAY_COLUMNS : []),
    { title: "Bytes", cell: (message) => number(message.length), class: "number" },
    previewColumn(frame, name),
  ]);
  const messagesCard = h(
    "section",
    { class: "card", hidden: true },
    h("header", {}, h("h2", {}, "Messages")),
    messages.element,
  );
  let routeDue = 0;

  async function loadRoute() {
    if (performance.now() < routeDue) return;
    routeDue = performance.now() + ROUTE_REFRESH_MS;
    update(route, await api.explain(name).then(routePicture, (error) => nothing(error.message)));
  }

  async function load() {
    const [queue] = (await api.survey({ name })).queues;
    if (!queue) throw new Error(`There is no queue ${name}, or you may not see it.`);
    const local = queue.type === "QLOCAL";
    update(lead, [`${typeName(queue)} queue`, queue.description].filter(Boolean).join(" · "));
    if (local) update(tiles, ...depthTiles(queue), activityTile(queue));
    messagesCard.hidden = !local;
    await Promise.all([loadRoute(), local && messages.load(queue)]);
  }

  const put = button("Put a message", "put", () => openPutDialog(frame, name));
  put.className = "primary";
  const element = h(
    "div",
    {},
    heading(name, lead, put),
    tiles,
    h("section", { class: "card" }, h("header", {}, h("h2", {}, "Route")), route),
    messagesCard,
  );
  return { title: name, element, load };
}
