// XA transactions that wait for their transaction manager.
import * as api from "./api.js";
import { commandText } from "./commands.js";
import { button, form, notify, openDialog } from "./controls.js";
import { h } from "./dom.js";
import { counted, duration, number } from "./format.js";
import { live, page } from "./parts.js";
import { actions, callout, link, nothing, stacked, table, tile } from "./widgets.js";

/** @param {Transaction} transaction */
const heldCell = ({ queues }) =>
  h(
    "div",
    {},
    ...queues.map(({ name, puts, gets, non_persistent }) =>
      h(
        "div",
        {},
        link("queue", name),
        ` ${counted(puts, "put")}, ${counted(gets, "get")}`,
        non_persistent > 0 && h("span", { class: "volatile" }, ` (${number(non_persistent)} non-persistent)`),
      ),
    ),
  );

/** @type {(frame: Frame, transaction: Transaction, verb: string) => void} */
function openResolveDialog(frame, transaction, verb) {
  const commits = verb === "Commit";
  // A queue's count of non-persistent messages is of its puts and gets together.
  const [least, most] = transaction.queues.reduce(
    ([low, high], { puts, gets, non_persistent }) => {
      const dropped = commits ? gets : puts;
      return [
        low + Math.max(0, dropped - non_persistent),
        high + Math.min(dropped, puts + gets - non_persistent),
      ];
    },
    [0, 0],
  );
  const loss = `${least < most ? "up to " : ""}${counted(most, "persistent message")}`;
  const once = api.attempt(frame);
  const run = async () => {
    await api.resolve(once, transaction.number, verb.toLowerCase());
    dialog.close();
    notify(`Ended transaction ${transaction.number}.`);
    frame.refresh();
  };
  const fields = [
    h(
      "p",
      {},
      "If its transaction manager has decided the other way, the resources will disagree. Ask it first.",
    ),
    heldCell(transaction),
    commandText(`rsvmqtrn -m ${frame.session.qmgr} ${commits ? "-c" : "-b"} ${transaction.number}`),
    callout("bad", `It drops what the transaction ${commits ? "got" : "put"}: ${loss} on the queues above.`),
  ];
  const dialog = openDialog(`${verb} transaction ${transaction.number}`, form(verb, run, fields, "danger"));
}

/** @type {(frame: Frame, transactions: Transaction[]) => HTMLElement} */
const transactionTable = (frame, transactions) =>
  table(
    [
      { title: "Number", cell: (each) => h("span", { class: "name" }, each.number), class: "tight first" },
      { title: "In doubt for", cell: (each) => duration(each.in_doubt_seconds), class: "number" },
      { title: "Application", cell: (each) => stacked(each.application, each.user), class: "long" },
      { title: "Holds", cell: heldCell, class: "long" },
      frame.session.rights.includes("CTRL") && {
        title: "Actions",
        class: "number",
        cell: (each) =>
          actions(
            ...["Commit", "Back out"].map((verb) =>
              button(verb, `${verb} ${each.number}`, () => openResolveDialog(frame, each, verb)),
            ),
          ),
      },
    ],
    transactions,
    (each) => each.number,
  );

/** @type {(frame: Frame) => Page} */
export function transactionsPage(frame) {
  async function draw() {
    const { in_doubt, ended_by_hand, oldest } = await api.transactions();
    const note =
      in_doubt > oldest.length ? `The oldest ${oldest.length} are below` : "Prepared, and not yet ended";
    return [
      h(
        "div",
        { class: "tiles" },
        tile("In doubt", number(in_doubt), note, in_doubt ? "volatile" : ""),
        tile("Ended by hand", number(ended_by_hand), "Remembered until they are forgotten"),
      ),
      h(
        "section",
        { class: "card" },
        oldest.length ? transactionTable(frame, oldest) : nothing("No transaction is in doubt."),
      ),
    ];
  }

  const lead =
    "One in doubt hides its puts and holds its gets until its transaction manager, or an operator, ends it.";
  return page("Transactions", lead, false, live(h("div"), draw));
}
