// What the page of every object has: its actions, findings, attributes and history.
import * as api from "./api.js";
import { findingsOf } from "./audit.js";
import { propose } from "./commands.js";
import { button } from "./controls.js";
import { h, update } from "./dom.js";
import { quoted, valueText } from "./format.js";
import { changesOf } from "./history.js";
import { openChangeForm } from "./object-form.js";
import { live, page, together } from "./parts.js";
import { Refusal } from "./request.js";
import { actions, facts, forbidden, nothing } from "./widgets.js";

/**
 * @template Detail
 * @typedef {object} ObjectPlan
 * @property {Family} family
 * @property {(detail: Detail) => string} lead
 * @property {(detail: Detail) => Child[]} actions
 * @property {(detail: Detail) => Child[]} summary
 * @property {(latest: () => Detail) => Part[]} [parts] Made when the object is first seen.
 */

/** @type {(frame: Frame, family: Family, object: Defined) => Promise<void>} */
function proposeDelete(frame, family, { noun, name, attributes }) {
  // A program can give a subscription a name that MQSC cannot hold.
  const byId = noun === "SUB" && /[\r\n\0*]/.test(name);
  const script = byId
    ? `DELETE SUB SUBID(${attributes?.SUBID})`
    : `DELETE ${noun}(${quoted(name)})${noun === "QLOCAL" ? " PURGE" : ""}`;
  return propose(frame, {
    title: `Delete ${name}`,
    verb: "Delete",
    script,
    then: () => (location.hash = `#/${family}s`),
  });
}

/** @type {(latest: () => Defined) => Part} */
const attributeCard = (latest) =>
  live(h("div"), async () => {
    const { attributes } = latest();
    const pairs = Object.entries(attributes ?? {}).map(
      ([name, value]) => /** @type {[string, string]} */ ([name, valueText(value)]),
    );
    return [
      h(
        "details",
        { class: "card" },
        h("summary", { "data-key": "attributes" }, h("h2", {}, "Attributes")),
        attributes ? h("div", { class: "body" }, facts(pairs)) : forbidden("It takes DSP authority."),
      ),
    ];
  });

/**
 * @template {Defined} Detail
 * @param {Frame} frame
 * @param {string} name
 * @param {ObjectPlan<Detail>} plan
 * @returns {Page}
 */
export function objectPage(frame, name, plan) {
  const { family } = plan;
  const [lead, controls, summary, rest] = [h("span", {}, "\u00a0"), actions(), h("div"), h("div")];
  /** @type {Detail} */
  let detail;
  /** @type {?{shape: string, part: Part}} */
  let below = null;
  let refused = false;

  /** @type {(shape: string, make: () => Part) => Part} */
  function keep(shape, make) {
    if (below?.shape !== shape) {
      below?.part.leave?.();
      below = { shape, part: make() };
      rest.replaceChildren(below.part.element);
    }
    return below.part;
  }

  /** @param {Refusal} refusal */
  function showAbsence({ status, message }) {
    refused = status === 403;
    update(lead, "\u00a0");
    update(controls);
    update(
      summary,
      h("div", { class: "card" }, refused ? forbidden(message) : nothing(`There is no ${family} ${name}.`)),
    );
    return keep("absent", () => together(...(refused ? [] : [changesOf(frame, family, name, true)]))).load();
  }

  async function load() {
    if (refused) return;
    try {
      detail = await api.detail(family, name);
    } catch (error) {
      if (error instanceof Refusal && [403, 404].includes(error.status)) return showAbsence(error);
      throw error;
    }
    const may = (/** @type {string} */ right) => detail.rights.includes(right);
    update(lead, plan.lead(detail));
    update(
      controls,
      ...plan.actions(detail),
      may("CHG") && may("DSP") && button("Change", "change", () => openChangeForm(frame, detail)),
      may("DLT") && button("Delete", "delete", () => proposeDelete(frame, family, detail)),
    );
    update(summary, ...plan.summary(detail));
    const latest = () => detail;
    return keep(`${detail.noun} ${detail.rights}`, () =>
      together(
        findingsOf(frame, family, name),
        ...(plan.parts?.(latest) ?? []),
        attributeCard(latest),
        changesOf(frame, family, name, may("DSP")),
      ),
    ).load();
  }

  return page(name, lead, controls, summary, { element: rest, load, leave: () => below?.part.leave?.() });
}
