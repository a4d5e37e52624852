// Topics and subscriptions.
import * as api from "./api.js";
import { propose } from "./commands.js";
import { button } from "./controls.js";
import { counted, duration, number, quoted } from "./format.js";
import { createButton } from "./object-form.js";
import { objectPage } from "./object-page.js";
import { page, searchableList } from "./parts.js";
import { putButton } from "./put.js";
import { proposeClear } from "./queue.js";
import { routeCard } from "./route.js";
import { actions, badge, factCard, link, persistenceBadge, stacked, table } from "./widgets.js";

/** @param {Topic} topic */
const untouched = ({ default_persistent: persistent, why }) =>
  persistent !== undefined && stacked(persistenceBadge(persistent), why);

/** @param {Subscriber} subscription */
const destination = ({ destination: queue, destination_qmgr: qmgr }) =>
  qmgr ? `${queue}@${qmgr}` : link("queue", queue);

/** @param {Subscriber} subscription */
const stateBadges = ({ durable, connected }) =>
  actions(badge(durable ? "durable" : "not durable"), connected && badge("connected", "good"));

/** @type {(frame: Frame) => Page} */
export function topicsPage(frame) {
  const draw = (/** @type {Topic[]} */ topics) =>
    table(
      [
        {
          title: "Topic",
          cell: ({ name, description }) => stacked(link("topic", name), description),
          class: "long first",
        },
        { title: "Topic string", cell: ({ topic_string }) => topic_string, class: "long" },
        { title: "An untouched publication is", cell: untouched, class: "long" },
      ],
      topics,
      ({ name }) => name,
    );
  const list = searchableList(frame, {
    noun: "topic",
    option: ["system", "SYSTEM topics"],
    fetch: api.topics,
    draw,
  });
  return page(
    "Topics",
    "A topic object sets the defaults and the rights of a branch of the topic tree.",
    createButton(frame, "topic"),
    list,
  );
}

/** @type {(frame: Frame, name: string) => Page} */
export function topicPage(frame, name) {
  const clear = (/** @type {string} */ topic) => () =>
    propose(frame, {
      title: `Clear ${name}`,
      verb: "Clear",
      script: `CLEAR TOPICSTR(${quoted(topic)}) CLTRTYPE(RETAINED)`,
    });
  /** @type {import("./object-page.js").ObjectPlan<Defined<Topic>>} */
  const plan = {
    family: "topic",
    lead: ({ status }) => ["Topic", status?.description].filter(Boolean).join(" · "),
    actions: ({ rights, status }) => [
      rights.includes("PUB") && status?.topic_string !== "" && putButton(frame, "topic", name),
      rights.includes("CLR") && status?.topic_string && button("Clear", "clear", clear(status.topic_string)),
    ],
    summary: ({ status }) => [
      status &&
        factCard([
          ["Topic string", status.topic_string || "The root"],
          ["Untouched put", untouched(status)],
        ]),
    ],
    parts: (latest) => (latest().status?.topic_string === "" ? [] : [routeCard(frame, name, { topic: "" })]),
  };
  return objectPage(frame, name, plan);
}

/** @type {(frame: Frame) => Page} */
export function subscriptionsPage(frame) {
  const draw = (/** @type {Subscriber[]} */ subscriptions) =>
    table(
      [
        { title: "Subscription", cell: ({ name }) => link("subscription", name), class: "long first" },
        {
          title: "Topic string",
          cell: ({ topic_string, topic }) => stacked(topic_string, link("topic", topic)),
          class: "long",
        },
        { title: "Destination", cell: destination, class: "long" },
        { title: "State", cell: stateBadges },
        { title: "Publications", cell: ({ publications }) => number(publications), class: "number" },
        { title: "Waiting", cell: ({ waiting }) => waiting !== null && number(waiting), class: "number" },
      ],
      subscriptions,
      ({ name }) => name,
    );
  const list = searchableList(frame, {
    noun: "subscription",
    option: ["system", "SYSTEM subscriptions"],
    fetch: api.subscriptions,
    draw,
  });
  return page(
    "Subscriptions",
    "Each copy of a publication keeps the publisher's persistence.",
    createButton(frame, "subscription"),
    list,
  );
}

/** @type {(frame: Frame, name: string) => Page} */
export function subscriptionPage(frame, name) {
  /** @type {import("./object-page.js").ObjectPlan<Defined<Subscriber>>} */
  const plan = {
    family: "subscription",
    lead: () => "Subscription",
    actions: ({ rights, status }) => [
      rights.includes("CLR") &&
        status &&
        status.waiting !== null &&
        button("Clear its queue", "clear", () => proposeClear(frame, status.destination)),
    ],
    summary: ({ status }) => [
      status &&
        factCard([
          ["Topic string", status.topic_string],
          ["Topic", link("topic", status.topic)],
          ["Destination", destination(status)],
          ["State", stateBadges(status)],
          [
            "Publications",
            number(status.publications) +
              (status.last_seconds === null ? "" : `, the last ${duration(status.last_seconds)} ago`),
          ],
          ["Waiting", status.waiting !== null && counted(status.waiting, "message")],
        ]),
    ],
  };
  return objectPage(frame, name, plan);
}
