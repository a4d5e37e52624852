// Who is connected, what they have open, and what they have not committed.
import * as api from "./api.js";
import { propose } from "./commands.js";
import { button } from "./controls.js";
import { h } from "./dom.js";
import { counted, duration, number } from "./format.js";
import { page, searchableList } from "./parts.js";
import { link, stacked, table } from "./widgets.js";

/** @param {Connection} connection */
const handlesCell = ({ handles, handle_count }) =>
  handle_count > 0 &&
  h(
    "div",
    {},
    ...handles.map(({ name, is_queue, uses, waiting }) =>
      h(
        "div",
        {},
        link(is_queue ? "queue" : undefined, name),
        h("small", {}, ` ${[...uses, ...(waiting ? ["waiting"] : [])].join(", ")}`),
      ),
    ),
    handle_count > handles.length && h("small", {}, `and ${number(handle_count - handles.length)} more`),
  );

/** @type {(frame: Frame, connection: Connection) => Promise<void>} */
function proposeEnd(frame, { id, application, user, uncommitted }) {
  const note = `It ends ${application} of ${user}, backs out its work on ${counted(uncommitted, "message")}, and deletes its temporary queues.`;
  return propose(frame, {
    title: "End a connection",
    verb: "End",
    script: `STOP CONN(${id})`,
    notes: [h("p", {}, note)],
  });
}

/** @type {(frame: Frame, connections: Connection[]) => HTMLElement} */
export const connectionTable = (frame, connections) =>
  table(
    [
      {
        title: "Application",
        cell: ({ application, user }) => stacked(h("span", { class: "name" }, application), user),
        class: "long first",
      },
      {
        title: "From",
        class: "long",
        cell: ({ channel, address, process, internal }) =>
          stacked(
            address || (internal ? "the queue manager" : `process ${process}`),
            link("channel", channel),
          ),
      },
      { title: "Has open", cell: handlesCell, class: "long" },
      {
        title: "Uncommitted",
        class: "number",
        cell: ({ uncommitted, work_seconds: age }) =>
          stacked(number(uncommitted), age !== null && `for ${duration(age)}`),
      },
      frame.session.rights.includes("CHG") && {
        title: "Action",
        class: "number",
        cell: (connection) =>
          !connection.internal && button("End", `end ${connection.id}`, () => proposeEnd(frame, connection)),
      },
    ],
    connections,
    ({ id }) => id,
  );

/** @type {(frame: Frame) => Page} */
export const connectionsPage = (frame) =>
  page(
    "Connections",
    "Find one by its application, user, channel or address.",
    false,
    searchableList(frame, {
      noun: "connection",
      fetch: api.connections,
      draw: (connections) => connectionTable(frame, connections),
    }),
  );
