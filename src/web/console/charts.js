// Depth and rates over the last hour, by persistence.
import * as api from "./api.js";
import { h, svg } from "./dom.js";
import { duration, number } from "./format.js";
import { panel } from "./parts.js";
import { forbidden } from "./widgets.js";

const SPANS_SECONDS = [120, 300, 900, 1800, 3600];
/** @type {[keyof Pair, string, string][]} */
const LINES = [
  ["persistent", "persistent", "Persistent"],
  ["non_persistent", "volatile", "Non-persistent"],
];

/** The least of 1, 2, 5, 10, 20 and so on that holds it.
 * @param {number} peak */
function scaleFor(peak) {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, peak)));
  return power * ([1, 2, 5].find((step) => step * power >= peak) ?? 10);
}

/** @type {(title: string, figure: "depth" | "puts" | "gets", points: TrendPoint[]) => HTMLElement} */
function chart(title, figure, points) {
  const span = SPANS_SECONDS.find((each) => each >= (points[0]?.age_seconds ?? 0)) ?? points[0].age_seconds;
  const peaks = LINES.map(([kind]) => Math.max(0, ...points.map((point) => point[figure][kind])));
  const top = scaleFor(Math.max(...peaks));
  const lines = LINES.map(([kind, tone]) => {
    const corners = points.map(
      (point) => `${100 - (100 * point.age_seconds) / span},${100 - (100 * point[figure][kind]) / top}`,
    );
    return svg("polyline", { class: tone, points: [corners[0], ...corners].join(" ") });
  });
  const legend = LINES.map(([kind, tone, name], index) =>
    h(
      "li",
      { class: tone },
      `${name}: ${number(points.at(-1)?.[figure][kind] ?? 0)}, at most ${number(peaks[index])}`,
    ),
  );
  return h(
    "figure",
    { class: "chart" },
    h("figcaption", {}, title, h("small", {}, `0 to ${number(top)}`)),
    svg(
      "svg",
      { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" },
      svg("path", { d: "M0 0H100M0 50H100M0 100H100" }),
      ...lines,
    ),
    h("div", { class: "axis" }, h("small", {}, `${duration(span)} ago`), h("small", {}, "now")),
    h("ul", {}, ...legend),
  );
}

/** Of one queue, or of all.
 * @type {(allowed: boolean, queue?: string) => Part} */
export const trendCard = (allowed, queue) =>
  panel(queue ? "The last hour" : "The last hour, over all queues", async () => {
    if (!allowed) return [forbidden()];
    const points = await api.trend(queue);
    return [
      h(
        "div",
        { class: "charts" },
        chart("Depth", "depth", points),
        chart("Puts a second", "puts", points),
        chart("Gets a second", "gets", points),
      ),
    ];
  });
