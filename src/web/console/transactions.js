// XA transactions that wait for their transaction manager.
import * as api from "./api.js";
import { h, update } from "./dom.js";
import { counted, duration, heading, nothing, number, queueLink, table, tile } from "./widgets.js";

/** @param {import("./api.js").Transaction} transaction */
const heldCell = ({ queues }) =>
  h(
    "div",
    {},
    ...queues.map(({ name, puts, gets, non_persistent }) =>
      h(
        "div",
        {},
        queueLink(name),
        ` ${counted(puts, "put")}, ${counted(gets, "get")}`,
        non_persistent > 0 && h("span", { class: "volatile" }, ` (${number(non_persistent)} non-persistent)`),
      ),
    ),
  );

/** @type {() => import("./main.js").Page} */
export function transactionsPage() {
  const [tiles, card] = [h("div", { class: "tiles" }), h("section", { class: "card" })];

  async function load() {
    const { in_doubt, ended_by_hand, oldest } = await api.transactions();
    update(
      tiles,
      tile(
        "In doubt",
        number(in_doubt),
        in_doubt > oldest.length ? `The oldest ${oldest.length} are below` : "Prepared, and not yet ended",
        in_doubt ? "volatile" : "",
      ),
      tile("Ended by hand", number(ended_by_hand), "Remembered until they are forgotten"),
    );
    update(
      card,
      oldest.length === 0
        ? nothing("No transaction is in doubt.")
        : table(
            [
              { title: "Number", cell: (each) => h("span", { class: "name" }, each.number) },
              { title: "In doubt for", cell: (each) => duration(each.in_doubt_seconds), class: "number" },
              { title: "User", cell: (each) => each.user },
              { title: "Application", cell: (each) => each.application, class: "muted" },
              { title: "Holds", cell: heldCell },
            ],
            oldest,
          ),
    );
  }

  const lead =
    "One in doubt hides its puts and holds its gets until its transaction manager, or rsvmqtrn, ends it.";
  return { title: "Transactions", element: h("div", {}, heading("Transactions", lead), tiles, card), load };
}
