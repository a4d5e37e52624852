// The audit's findings, all together and on their objects' pages.
import * as api from "./api.js";
import { commandText, propose } from "./commands.js";
import { button } from "./controls.js";
import { h } from "./dom.js";
import { counted, number } from "./format.js";
import { live, page, whenChanged } from "./parts.js";
import { Refusal } from "./request.js";
import { FAMILY_OF_NOUN, badge, link, nothing, tile } from "./widgets.js";

const MAX_SHOWN_PER_RULE = 100;
/** @type {Record<string, string>} */
const SEVERITY_TONES = { error: "bad", warning: "volatile" };

/** A fix may be advice, or be for another queue manager: that is in its comments.
 * @type {(frame: Frame, finding: Finding) => Child} */
function applyButton(frame, { rule, object, message, fix = "" }) {
  const isRunnable = fix.split("\n").every((line) => /^(ALTER|DEFINE|SET|START) [^<]*$/.test(line));
  const apply = () =>
    propose(frame, { title: `Fix ${object}`, verb: "Apply", script: fix, notes: [h("p", {}, message)] });
  return isRunnable && frame.session.administrator && button("Apply the fix", `fix ${rule} ${object}`, apply);
}

/** @type {(frame: Frame, findings: Finding[], head: (finding: Finding) => Child) => HTMLElement} */
const findingList = (frame, findings, head) =>
  h(
    "ul",
    { class: "findings" },
    ...findings
      .slice(0, MAX_SHOWN_PER_RULE)
      .map((finding) =>
        h(
          "li",
          {},
          head(finding),
          h("p", {}, finding.message),
          finding.fix && commandText(finding.fix),
          applyButton(frame, finding),
        ),
      ),
  );

/** @type {(frame: Frame, title: string, severity: string, findings: Finding[]) => HTMLElement} */
function group(frame, title, severity, findings) {
  const hidden = findings.length - MAX_SHOWN_PER_RULE;
  return h(
    "details",
    { class: "card", open: severity in SEVERITY_TONES, "data-key": title },
    h(
      "summary",
      {},
      badge(severity, SEVERITY_TONES[severity]),
      h("h2", {}, title),
      h("span", { class: "muted" }, number(findings.length)),
    ),
    findingList(frame, findings, ({ type, object }) => link(FAMILY_OF_NOUN[type], object)),
    hidden > 0 && nothing(`"tenace audit" lists ${counted(hidden, "more finding")}.`),
  );
}

/** It shows only if there is a finding, or if the audit is refused.
 * @type {(frame: Frame, family: Family, name: string) => Part} */
export function findingsOf(frame, family, name) {
  let allowed = frame.session.rights.includes("DSP");
  const draw = async () => {
    const audit =
      allowed &&
      (await api.audit({ name }).catch((error) => {
        if (error instanceof Refusal && error.status === 403) return void (allowed = false);
        throw error;
      }));
    if (!audit) return [h("p", { class: "muted aside" }, "You may not see the audit's findings.")];
    const own = audit.findings.filter(({ type }) => FAMILY_OF_NOUN[type] === family);
    const head = (/** @type {Finding} */ { severity, rule }) =>
      h("span", {}, badge(severity, SEVERITY_TONES[severity]), ` ${rule}`);
    return [
      own.length > 0 &&
        h(
          "details",
          { class: "card", open: own.some(({ severity }) => severity in SEVERITY_TONES) },
          h("summary", {}, h("h2", {}, counted(own.length, "audit finding"))),
          findingList(frame, own, head),
        ),
    ];
  };
  return whenChanged(() => frame.session.definitions, live(h("div"), draw));
}

/** @type {(frame: Frame) => Page} */
export function auditPage(frame) {
  async function draw() {
    const { findings, not_checked, summary } = await api.audit();
    /** @type {Map<string, Finding[]>} */
    const byRule = new Map(findings.map(({ rule }) => [rule, []]));
    for (const finding of findings) byRule.get(finding.rule)?.push(finding);
    return [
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
      ...[...byRule].map(([rule, found]) => group(frame, rule, found[0].severity, found)),
      not_checked.length > 0 &&
        group(frame, "Routes that were followed only in part", "not checked", not_checked),
    ];
  }

  const report = live(h("div", {}, nothing("Following every route…")), draw);
  const lead = "Where a message could be lost because persistence was left to the definitions.";
  return page(
    "Audit",
    lead,
    button("Run again", "audit", report.load),
    whenChanged(() => frame.session.definitions, report),
  );
}
