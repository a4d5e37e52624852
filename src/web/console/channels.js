// Channels, and why each is in its state.
import * as api from "./api.js";
import { propose, runAll } from "./commands.js";
import { button, notify } from "./controls.js";
import { h } from "./dom.js";
import { counted, duration, moment, number, quoted } from "./format.js";
import { KIND_NAMES, createButton } from "./object-form.js";
import { objectPage } from "./object-page.js";
import { page, panel, searchableList } from "./parts.js";
import { actions, badge, callout, factCard, forbidden, link, nothing, stacked, table } from "./widgets.js";

/** @type {Record<string, string>} */
const STATE_TONES = { running: "good", retrying: "bad", paused: "bad", stopped: "volatile" };

/** @param {Channel} channel */
const stateBadges = ({ state, running, in_doubt }) =>
  actions(
    badge(running > 1 ? `${running} running` : state, STATE_TONES[state]),
    in_doubt && badge("in doubt", "volatile"),
  );

/** @param {Channel} channel */
function explanation({ type, state, cause, next_try_seconds: wait }) {
  const unknown =
    type === "SVRCONN"
      ? "An operator stopped it."
      : "It stopped before the queue manager last started: the history or the log says why.";
  if (state === "stopped") return `${cause || unknown} It stays so until it is started.`;
  return wait === null ? cause : `${cause} It tries again in ${duration(wait)}.`;
}

/** @type {(channel: ChannelDetail) => Child[]} */
function whoIsConnected({ instances, instance_count = 0 }) {
  if (!instances) return [forbidden("It takes DSP authority to see who is connected.")];
  if (instances.length === 0) return [nothing("Nobody is connected.")];
  return [
    table(
      [
        { title: "Who", cell: ({ partner, user }) => stacked(partner, user), class: "long first" },
        { title: "From", cell: ({ address, cipher }) => stacked(address, cipher || "no TLS"), class: "long" },
        { title: "Since", cell: ({ started_ms }) => moment(started_ms), class: "muted tight" },
        { title: "Messages or calls", cell: ({ messages }) => number(messages), class: "number" },
      ],
      instances,
      ({ address, started_ms }) => address + started_ms,
    ),
    instance_count > instances.length && nothing(`And ${number(instance_count - instances.length)} more.`),
  ];
}

/** @type {(frame: Frame, name: string) => Promise<void>} */
async function proposeStop(frame, name) {
  const note = "Work under way may finish. Then nobody can use the channel until it is started.";
  const notes = [
    h("p", {}, note),
    h("div", { class: "card" }, ...whoIsConnected(await api.detail("channel", name))),
  ];
  await propose(frame, {
    title: `Stop ${name}`,
    verb: "Stop",
    script: `STOP CHANNEL(${quoted(name)})`,
    notes,
  });
}

/** @type {(frame: Frame, verb: string, name: string) => HTMLElement} */
function commandButton(frame, verb, name) {
  const script = `${verb.toUpperCase()} CHANNEL(${quoted(name)})`;
  const run = async () => {
    notify(`${script}: ${await runAll(api.attempt(frame), script)}`);
    await frame.refresh();
  };
  return button(verb, `${verb.toLowerCase()} ${name}`, run, { title: script });
}

/** @type {(frame: Frame, channel: Channel) => Child[]} */
function controlButtons(frame, { name, type, state, may_control }) {
  // The other types wait to be called, so only a stopped one has anything to start.
  const startable =
    state === "stopped" ||
    (["SDR", "SVR", "RQSTR", "CLUSSDR"].includes(type) && ["inactive", "retrying"].includes(state));
  return [
    may_control && startable && commandButton(frame, "Start", name),
    may_control && state !== "stopped" && button("Stop", `stop ${name}`, () => proposeStop(frame, name)),
  ];
}

/** @type {(frame: Frame, channel: ChannelDetail) => Child} */
function doubtCallout(frame, { name, rights, messages_in_doubt: count = 0 }) {
  /** @type {(verb: string, action: string, note: string) => Child} */
  const offer = (verb, action, note) =>
    rights.includes("CTRLX") &&
    button(verb, action, () =>
      propose(frame, {
        title: `Resolve ${name}`,
        verb,
        script: `RESOLVE CHANNEL(${quoted(name)}) ACTION(${action})`,
        notes: [callout("bad", note)],
        tellsLoss: true,
      }),
    );
  const batch = counted(count, "message");
  return callout(
    "volatile",
    h(
      "p",
      {},
      `A batch of ${batch} is in doubt. The channel settles it by itself when it reaches its partner.`,
    ),
    actions(
      offer(
        "Commit",
        "COMMIT",
        `It drops the batch here: up to ${counted(count, "persistent message")}. If the partner does not have them, they are lost.`,
      ),
      offer(
        "Back out",
        "BACKOUT",
        `It drops nothing, and sends ${batch} again. If the partner has them, they arrive twice.`,
      ),
    ),
  );
}

/** @type {(frame: Frame, name: string) => Page} */
export function channelPage(frame, name) {
  /** @type {import("./object-page.js").ObjectPlan<ChannelDetail>} */
  const plan = {
    family: "channel",
    lead: ({ subtype, status }) =>
      [`${KIND_NAMES[subtype] ?? subtype} channel`, status?.description].filter(Boolean).join(" · "),
    actions: ({ status }) =>
      status
        ? [
            ...controlButtons(frame, status),
            status.may_control &&
              ["SDR", "SVR", "CLUSSDR"].includes(status.type) &&
              status.running === 0 &&
              commandButton(frame, "Ping", name),
          ]
        : [],
    summary(detail) {
      const { status } = detail;
      if (!status) return [];
      /** @type {[string, Child][]} */
      const pairs = [
        ["State", stateBadges(status)],
        ["Partner", status.connection_name],
        ["Transmission queue", link("queue", status.transmission_queue)],
        ["Waiting", status.waiting !== null && counted(status.waiting, "message")],
      ];
      return [
        explanation(status) && callout(STATE_TONES[status.state] ?? "", explanation(status)),
        status.in_doubt && doubtCallout(frame, detail),
        factCard(pairs),
      ];
    },
    parts: (latest) => [panel("Who is connected", async () => whoIsConnected(latest()))],
  };
  return objectPage(frame, name, plan);
}

/** @type {(frame: Frame) => Page} */
export function channelsPage(frame) {
  const draw = (/** @type {Channel[]} */ channels) =>
    table(
      [
        {
          title: "Channel",
          cell: ({ name, type }) => stacked(link("channel", name), KIND_NAMES[type] ?? type),
          class: "tight first",
        },
        {
          title: "State",
          cell: (channel) => stacked(stateBadges(channel), explanation(channel)),
          class: "long",
        },
        { title: "Partner", cell: ({ connection_name }) => connection_name, class: "muted long" },
        {
          title: "Transmission queue",
          cell: ({ transmission_queue }) => link("queue", transmission_queue),
          class: "long",
        },
        { title: "Waiting", cell: ({ waiting }) => waiting !== null && number(waiting), class: "number" },
        { title: "Messages", cell: ({ messages }) => number(messages), class: "number" },
        channels.some((channel) => channel.may_control) && {
          title: "Actions",
          cell: (channel) => actions(...controlButtons(frame, channel)),
          class: "number",
        },
      ],
      channels,
      ({ name }) => name,
    );
  const list = searchableList(frame, {
    noun: "channel",
    option: ["system", "Idle SYSTEM channels"],
    fetch: api.channels,
    draw,
  });
  const lead = "A stop lets the batch under way finish. A stopped channel stays stopped until it is started.";
  return page("Channels", lead, createButton(frame, "channel"), list);
}
