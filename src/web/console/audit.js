import * as api from "./api.js";
import { h, update } from "./dom.js";
import { badge, button, counted, heading, nothing, number, queueLink, tile } from "./widgets.js";

/** @typedef {import("./api.js").Finding} Finding */

const MAX_SHOWN_PER_RULE = 100;
const QUEUE_TYPES = ["QLOCAL", "QALIAS", "QREMOTE", "QMODEL"];
/** @type {Record<string, string>} */
const SEVERITY_TONES = { error: "bad", warning: "volatile" };

/** @param {{object: string, message: string, type?: string, fix?: string}} finding */
const findingItem = ({ object, type = "", message, fix }) =>
  h(
    "li",
    {},
    QUEUE_TYPES.includes(type) ? queueLink(object) : h("span", { class: "name" }, object),
    h("p", {}, message),
    fix && h("pre", {}, fix),
  );

/** @type {(title: string, severity: string, findings: Parameters<typeof findingItem>[0][]) => HTMLElement} */
function group(title, severity, findings) {
  const hidden = findings.length - MAX_SHOWN_PER_RULE;
  return h(
    "details",
    { class: "card", open: severity in SEVERITY_TONES },
    h(
      "summary",
      {},
      badge(severity, SEVERITY_TONES[severity]),
      h("h2", {}, title),
      h("span", { class: "muted" }, number(findings.length)),
    ),
    h("ul", { class: "findings" }, ...findings.slice(0, MAX_SHOWN_PER_RULE).map(findingItem)),
    hidden > 0 && nothing(`"tenace audit" lists ${counted(hidden, "more finding")}.`),
  );
}

/** @type {(frame: import("./main.js").Frame) => import("./main.js").Page} */
export function auditPage(frame) {
  const report = h("div", {}, nothing("Following every route…"));
  let due = true;

  async function load() {
    if (!due) return;
    const { findings, not_checked, summary } = await api.audit();
    due = false;
    /** @type {Map<string, Finding[]>} */
    const byRule = new Map(findings.map(({ rule }) => [rule, []]));
    for (const finding of findings) byRule.get(finding.rule)?.push(finding);
    update(
      report,
      h(
        "div",
        { class: "tiles" },
        tile(
          "Errors",
          number(summary.errors),
          "Puts fail, or messages are at risk",
          summary.errors ? "bad" : "",
        ),
        tile(
          "Warnings",
          number(summary.warnings),
          "Probably not what was meant",
          summary.warnings ? "volatile" : "",
        ),
        tile("Notes", number(summary.infos), "Worth knowing"),
        tile("Not checked", number(not_checked.length), "Routes that leave this queue manager"),
      ),
      findings.length === 0 && h("div", { class: "card" }, nothing("The audit found nothing.")),
      ...[...byRule].map(([rule, found]) => group(rule, found[0].severity, found)),
      not_checked.length > 0 && group("Routes that were followed only in part", "not checked", not_checked),
    );
  }

  const again = button("Run again", "audit", () => {
    due = true;
    return frame.refresh();
  });
  const lead = "Where a message could be lost because persistence was left to the definitions.";
  return { title: "Audit", element: h("div", {}, heading("Audit", lead, again), report), load };
}
