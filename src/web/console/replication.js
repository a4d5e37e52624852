// The instances of a replicated group.
import * as api from "./api.js";
import { h } from "./dom.js";
import { number } from "./format.js";
import { live, page } from "./parts.js";
import { badge, nothing, table, tile } from "./widgets.js";

/** @param {Group} group */
function groupTiles({ active, in_sync, majority, term, elections, instances }) {
  const spare = in_sync - majority;
  return [
    tile("Active instance", active, "It serves every program"),
    tile(
      "In sync",
      `${in_sync} of ${instances.length}`,
      spare > 0 ? `A persistent put waits for ${majority}` : "One more loss would stop the queue manager",
      spare > 0 ? "persistent" : "volatile",
    ),
    tile("Elections", number(elections), `Since this instance started; now in term ${number(term)}`),
  ];
}

/** @param {Instance[]} instances */
const instanceTable = (instances) =>
  table(
    [
      { title: "Instance", cell: ({ name }) => h("span", { class: "name" }, name), class: "long first" },
      { title: "Role", cell: ({ role }) => role },
      { title: "State", cell: ({ state, in_sync }) => badge(state, in_sync ? "good" : "bad") },
      { title: "Address", cell: ({ address }) => address, class: "muted long" },
      {
        title: "Backlog, bytes",
        cell: ({ backlog_bytes: bytes }) => bytes !== null && number(bytes),
        class: "number",
      },
    ],
    instances,
    ({ name }) => name,
  );

/** @type {() => Page} */
export function replicationPage() {
  async function draw() {
    const group = await api.group();
    const alone = "This queue manager runs alone, so each persistent message has one copy.";
    return [
      group && h("div", { class: "tiles" }, ...groupTiles(group)),
      h("section", { class: "card" }, group ? instanceTable(group.instances) : nothing(alone)),
    ];
  }

  const lead = "Persistent messages and definitions fail over. Non-persistent messages are purged.";
  return page("Replication", lead, false, live(h("div"), draw));
}
