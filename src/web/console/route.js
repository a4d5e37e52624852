// The picture of a queue's route, with the definition that decides persistence marked.
import * as api from "./api.js";
import { h } from "./dom.js";
import { panel, whenChanged } from "./parts.js";
import { FAMILY_OF_NOUN, badge, forbidden, link, persistenceBadge } from "./widgets.js";

/** @type {Record<string, string>} */
const DEAD_ENDS = { broken: "Broken", "no channel": "No channel", "not checked": "Another queue manager" };
const MOST_SUBSCRIPTIONS = 20;
const REQUESTS = [
  ["MQPER_PERSISTENCE_AS_Q_DEF", "leaves it to the queue"],
  ["MQPER_PERSISTENT", "asks for persistent"],
  ["MQPER_NOT_PERSISTENT", "asks for non-persistent"],
];

/** @param {Step} step */
function stepBox({ type, name, role, defpsist, decides, channel, learnt, qmgr }) {
  const tone = defpsist === "YES" ? "persistent" : "volatile";
  return h(
    "li",
    { class: decides ? `decides ${tone}` : undefined },
    h("small", {}, role ? `${type}, ${role}` : type),
    link(learnt ? undefined : FAMILY_OF_NOUN[type], name),
    learnt && h("small", {}, `on ${qmgr}`),
    h(
      "span",
      { class: "setting" },
      `DEFPSIST(${defpsist})`,
      decides ? badge("decides", "solid") : h("small", {}, "plays no part"),
    ),
    channel && h("small", {}, `then channel ${channel}`),
  );
}

/** @param {Fate} fate */
function fateBadge({ refused, persistent, message }) {
  if (refused) return h("span", { title: message }, badge("refused", "bad"));
  return persistent === null ? badge("not known") : persistenceBadge(persistent);
}

/** @param {string} start @param {string} label @param {Way} way */
function wayPicture(start, label, { path, outcome, message, expiry_cap: cap }) {
  const ending =
    outcome !== "delivered" &&
    h(
      "li",
      { class: outcome === "not checked" ? "end" : "end bad" },
      h("strong", {}, DEAD_ENDS[outcome]),
      h("small", {}, message),
    );
  return [
    h(
      "ol",
      { class: "route", "aria-label": label },
      h("li", { class: "start" }, start),
      ...path.map(stepBox),
      ending,
    ),
    cap &&
      h("p", { class: "route-note" }, `It expires within ${cap.tenths / 10} s: ${cap.name} has CAPEXPRY.`),
  ];
}

/**
 * The stream copies and the publications that come of a message.
 * @param {Way} way
 * @returns {(HTMLElement | undefined)[]}
 */
function sequels({ stream, subscriptions = [] }) {
  const published = subscriptions
    .slice(0, MOST_SUBSCRIPTIONS)
    .flatMap((each) => [
      ...wayPicture(each.name, `The way of subscription ${each.name}`, each),
      ...sequels(each),
    ]);
  const more = subscriptions.length - MOST_SUBSCRIPTIONS;
  if (more > 0)
    published.push(h("p", { class: "route-note" }, `And ${more} more: tenace explain lists them.`));
  if (!stream) return published;
  return [
    h(
      "p",
      { class: "route-note" },
      `A copy streams with STRMQOS(${stream.strmqos}). It has the original's persistence: by default, `,
      stream.persistent === null ? badge("not known") : persistenceBadge(stream.persistent),
    ),
    ...wayPicture("Copy", "The definitions that the stream copy meets, in order", stream),
    ...sequels(stream),
  ];
}

/** @param {Explanation} explanation */
function routePicture(explanation) {
  return h(
    "div",
    { class: "way" },
    ...wayPicture("Put", "The definitions that a put meets, in order", explanation),
    h(
      "dl",
      { class: "fates" },
      ...REQUESTS.map(([request, words]) =>
        h(
          "div",
          {},
          h("dt", { title: request }, `A put that ${words} is`),
          h("dd", {}, fateBadge(explanation.results[request])),
        ),
      ),
    ),
    ...sequels(explanation),
  );
}

/** Tracing a route reads every definition, so it is done again only when one has changed.
 * @type {(frame: Frame, name: string, query?: Query) => Part} */
export const routeCard = (frame, name, query) =>
  whenChanged(
    () => frame.session.definitions,
    panel("Route", async () => [
      frame.session.rights.includes("DSP")
        ? routePicture(await api.explain(name, query))
        : forbidden("It takes DSP authority on every object."),
    ]),
  );
