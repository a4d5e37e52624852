import * as api from "./api.js";
import { h, update } from "./dom.js";
import { badge, heading, nothing, number, table, tile } from "./widgets.js";

/** @param {import("./api.js").Group} group */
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

/** @param {import("./api.js").Instance[]} instances */
const instanceTable = (instances) =>
  table(
    [
      { title: "Instance", cell: ({ name }) => h("span", { class: "name" }, name) },
      { title: "Role", cell: ({ role }) => role },
      { title: "State", cell: ({ state, in_sync }) => badge(state, in_sync ? "good" : "bad") },
      { title: "Address", cell: ({ address }) => address, class: "muted" },
      {
        title: "Backlog, bytes",
        cell: ({ backlog_bytes: bytes }) => bytes !== null && number(bytes),
        class: "number",
      },
    ],
    instances,
  );

/** @type {() => import("./main.js").Page} */
export function replicationPage() {
  const [tiles, card] = [h("div", { class: "tiles" }), h("section", { class: "card" })];

  async function load() {
    const group = await api.group();
    const alone = "This queue manager runs alone, so each persistent message has one copy.";
    update(tiles, ...(group ? groupTiles(group) : []));
    update(card, group ? instanceTable(group.instances) : nothing(alone));
  }

  const lead = "Persistent messages and definitions fail over. Non-persistent messages are purged.";
  return { title: "Replication", element: h("div", {}, heading("Replication", lead), tiles, card), load };
}
