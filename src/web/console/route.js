// The picture of a queue's route, with the definition that decides persistence marked.
import { h } from "./dom.js";
import { badge, persistenceBadge, queueLink } from "./widgets.js";

/** @type {Record<string, string>} */
const DEAD_ENDS = { broken: "Broken", "no channel": "No channel", "not checked": "Another queue manager" };
const REQUESTS = [
  ["MQPER_PERSISTENCE_AS_Q_DEF", "leaves it to the queue"],
  ["MQPER_PERSISTENT", "asks for persistent"],
  ["MQPER_NOT_PERSISTENT", "asks for non-persistent"],
];

/** @param {import("./api.js").Step} step */
function stepBox({ type, name, role, defpsist, decides, channel }) {
  const tone = defpsist === "YES" ? "persistent" : "volatile";
  return h(
    "li",
    { class: decides ? `decides ${tone}` : undefined },
    h("small", {}, role ? `${type}, ${role}` : type),
    type === "TOPIC" ? h("span", { class: "name" }, name) : queueLink(name),
    h(
      "span",
      { class: "setting" },
      `DEFPSIST(${defpsist})`,
      decides ? badge("decides", "solid") : h("small", {}, "plays no part"),
    ),
    channel && h("small", {}, `then channel ${channel}`),
  );
}

/** @param {import("./api.js").Fate} fate */
function fateBadge({ refused, persistent, message }) {
  if (refused) return h("span", { title: message }, badge("refused", "bad"));
  return persistent === null ? badge("not known") : persistenceBadge(persistent);
}

/** @param {import("./api.js").Explanation} explanation */
export function routePicture({ path, outcome, message, results }) {
  const ending =
    outcome !== "delivered" &&
    h(
      "li",
      { class: outcome === "not checked" ? "end" : "end bad" },
      h("strong", {}, DEAD_ENDS[outcome]),
      h("small", {}, message),
    );
  return h(
    "div",
    {},
    h(
      "ol",
      { class: "route", "aria-label": "The definitions that a put meets, in order" },
      h("li", { class: "start" }, "Put"),
      ...path.map(stepBox),
      ending,
    ),
    h(
      "dl",
      { class: "fates" },
      ...REQUESTS.map(([request, words]) =>
        h(
          "div",
          {},
          h("dt", { title: request }, `A put that ${words} is`),
          h("dd", {}, fateBadge(results[request])),
        ),
      ),
    ),
  );
}
