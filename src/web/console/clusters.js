// The clusters, as this queue manager knows them: a map, the members and the shared queues.
import * as api from "./api.js";
import { propose } from "./commands.js";
import { button } from "./controls.js";
import { h, svg } from "./dom.js";
import { number } from "./format.js";
import { live, page } from "./parts.js";
import { badge, callout, link, nothing, persistenceBadge, stacked, table } from "./widgets.js";

const RADIUS = 120;
// More would run into each other. The table has them all.
const MOST_LABELS = 16;
const LABEL_LENGTH = 12;
/** @type {Record<string, string>} */
const TONES = { RUNNING: "good", RETRYING: "bad", STOPPED: "bad" };

/** @type {(member: Member, x: number, y: number, labelled: boolean) => Element} */
function node({ name, repository, suspended, own, state }, x, y, labelled) {
  const tone = own ? "own" : (TONES[state] ?? "");
  const label = name.length > LABEL_LENGTH ? `${name.slice(0, LABEL_LENGTH - 1)}…` : name;
  const size = labelled ? 9 : 4;
  return svg(
    "g",
    {
      class: `${tone} ${suspended ? "suspended" : ""}`,
      transform: `translate(${x.toFixed(1)} ${y.toFixed(1)})`,
    },
    svg("title", {}, name),
    svg("rect", { x: -size, y: -size, width: 2 * size, height: 2 * size, rx: repository ? 2 : size }),
    labelled && svg("text", { y: y < 0 ? -15 : 24 }, label),
  );
}

/** @param {Cluster} cluster */
function map({ name, members }) {
  const [own, others] = [members.find((each) => each.own), members.filter((each) => !each.own)];
  const places = others.map((member, index) => {
    const angle = (2 * Math.PI * (index + 0.5)) / others.length;
    return { member, x: 1.3 * RADIUS * Math.sin(angle), y: -RADIUS * Math.cos(angle) };
  });
  return h(
    "figure",
    { class: "map" },
    svg(
      "svg",
      { viewBox: "-205 -155 410 315", role: "img", "aria-label": `A map of cluster ${name}` },
      ...places.map(({ member, x, y }) =>
        svg("line", { class: TONES[member.state] ?? "idle", x2: x, y2: y }),
      ),
      ...places.map(({ member, x, y }) => node(member, x, y, others.length <= MOST_LABELS)),
      own && node(own, 0, 0, true),
    ),
    h(
      "figcaption",
      { class: "muted" },
      "Squares are full repositories, and hollow members are suspended. A solid line runs, a dashed one fails, and a dotted one is idle.",
    ),
  );
}

/** @type {(members: Member[]) => HTMLElement} */
const memberTable = (members) =>
  table(
    [
      {
        title: "Member",
        class: "long first",
        cell: ({ name, own, repository, suspended }) =>
          stacked(
            h("span", { class: "name" }, name),
            [own && "this one", repository && "full repository", suspended && "suspended"]
              .filter(Boolean)
              .join(", "),
          ),
      },
      {
        title: "Channel",
        class: "long",
        cell: ({ own, channel, address }) => stacked(link(own ? "channel" : undefined, channel), address),
      },
      {
        title: "State",
        class: "long",
        cell: ({ state, cause }) => stacked(badge(state, TONES[state]), cause),
      },
      { title: "Weight", class: "number", cell: ({ weight }) => number(weight) },
      { title: "Waiting", class: "number", cell: ({ own, waiting }) => !own && number(waiting) },
    ],
    members,
    ({ name, channel }) => `${name} ${channel}`,
  );

/** @type {(instances: QueueInstance[]) => HTMLElement} */
function instanceTable(instances) {
  const persistent = new Set(instances.filter((each) => each.persistent).map((each) => each.name));
  return table(
    [
      { title: "Queue", class: "long first", cell: ({ name }) => link(undefined, name) },
      {
        title: "On",
        class: "long",
        cell: ({ member, takes_puts }) => stacked(link(undefined, member), !takes_puts && "PUT(DISABLED)"),
      },
      {
        title: "An untouched put is",
        cell: (each) =>
          stacked(
            persistenceBadge(each.persistent),
            !each.persistent && persistent.has(each.name) && "Other instances say persistent",
          ),
      },
    ],
    instances,
    ({ name, member }) => `${name} ${member}`,
  );
}

/** @type {(frame: Frame, cluster: Cluster) => HTMLElement | undefined} */
function suspension(frame, { name, members }) {
  const own = members.find((each) => each.own);
  const verb = own?.suspended ? "Resume" : "Suspend";
  const note = "Others avoid a suspended member where they have a choice. No message is dropped.";
  const script = `${verb.toUpperCase()} QMGR CLUSTER('${name}')`;
  const ask = () => propose(frame, { title: `${verb} this member`, verb, script, notes: [h("p", {}, note)] });
  return own && button(verb, `suspend ${name}`, ask);
}

/** @type {(frame: Frame, cluster: Cluster, mayChange: boolean) => HTMLElement} */
function clusterCard(frame, cluster, mayChange) {
  const { name, repository, in_touch, members, instances } = cluster;
  const alone = "No full repository answers. Known names still work, and changes are not heard of.";
  return h(
    "section",
    { class: "card", "data-key": `cluster ${name}` },
    h("header", {}, h("h2", { class: "name" }, name), mayChange && suspension(frame, cluster)),
    !repository && !in_touch && callout("bad", alone),
    map(cluster),
    memberTable(members),
    instances.length > 0 && instanceTable(instances),
  );
}

/** @type {(frame: Frame) => Page} */
export function clustersPage(frame) {
  async function draw() {
    const { clusters, more_instances, may_change } = await api.clusters();
    if (clusters.length === 0)
      return [h("section", { class: "card" }, nothing("This queue manager is in no cluster."))];
    return [
      ...clusters.map((cluster) => clusterCard(frame, cluster, may_change)),
      more_instances && nothing("There are more shared queues. DISPLAY QCLUSTER lists them all."),
    ];
  }

  const lead = "A full repository knows every member. Others know the names that they have used.";
  return page("Clusters", lead, false, live(h("div"), draw));
}
