// The calls to the queue manager. openapi.json describes them. Addresses are relative, so a proxy may add a prefix.

/**
 * @typedef {{name: string, type: string, description: string, default_persistent: boolean, target: string,
 *   transmission: boolean, persistent: number, non_persistent: number, max_depth: number, lost_by_crash: number,
 *   lost_by_clean_stop: number, oldest_seconds: ?number, puts: number, gets: number, readers: number,
 *   writers: number, uncommitted: number}} Queue Only a local queue has the members after `target`.
 * @typedef {{persistent: number, non_persistent: number, lost_by_crash: number, lost_by_clean_stop: number}} Depths
 * @typedef {{qmgr: string, dead_letter_queue: string, totals: Depths & {dead_letters: number}, matching: number,
 *   queues: Queue[]}} Survey
 * @typedef {{reason: number, reason_name: string, why: string, queue: string, qmgr: string}} DeadLetter
 * @typedef {{token: string, persistent: boolean, why: string, put_time: string, put_by: string, application: string,
 *   format: string, length: number, cut: boolean, text?: string, hex?: string, dead_letter?: DeadLetter,
 *   destination?: {queue: string, qmgr: string}, delayed?: Delay}} Message
 * @typedef {{due_ms: number, queue: string, qmgr: string, topic: string}} Delay
 * @typedef {Message & {descriptor: Record<string, string | number>,
 *   properties: {name: string, value: string}[]}} WholeMessage
 * @typedef {{type: string, name: string, qmgr: string, defpsist: string, decides: boolean, role?: string,
 *   channel?: string}} Step
 * @typedef {{persistent: ?boolean, refused: boolean, message?: string}} Fate
 * @typedef {{path: Step[], outcome: string, message?: string, expiry_cap?: {tenths: number, name: string},
 *   stream?: Stream, subscriptions?: Subscription[]}} Way
 * @typedef {Way & {strmqos: string, persistent: ?boolean}} Stream
 * @typedef {Way & {name: string}} Subscription
 * @typedef {Way & {results: Record<string, Fate>}} Explanation
 * @typedef {{rule: string, severity: string, object: string, type: string, message: string, fix: string}} Finding
 * @typedef {{findings: Finding[], not_checked: {object: string, message: string}[],
 *   summary: {errors: number, warnings: number, infos: number}}} Audit
 * @typedef {{name: string, type: string, state: string, running: number, in_doubt: boolean, messages: number,
 *   connection_name: string, transmission_queue: string, waiting: ?number}} Channel
 * @typedef {{name: string, address: string, role: string, state: string, in_sync: boolean,
 *   backlog_bytes: ?number}} Instance
 * @typedef {{active: string, in_sync: number, majority: number, term: number, elections: number,
 *   instances: Instance[]}} Group
 * @typedef {{number: string, user: string, application: string, in_doubt_seconds: number,
 *   queues: {name: string, puts: number, gets: number, non_persistent: number}[]}} Transaction
 */

const IBM = "ibmmq/rest/v3";
const OWN = "tenace/v1";
const part = encodeURIComponent;

export class Refusal extends Error {
  /** @param {number} status 0 if there was no answer. @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @type {(method: string, path: string, body?: string, headers?: Record<string, string>) => Promise<any>} */
async function request(method, path, body, headers = { "Content-Type": "application/json" }) {
  const response = await fetch(path, {
    method,
    body,
    headers: { ...headers, "ibm-mq-rest-csrf-token": "console", "tenace-console": "1" },
  }).catch(() => {
    throw new Refusal(0, "The queue manager does not answer.");
  });
  const json = await response.json().catch(() => null);
  if (response.ok) return json;
  const text = json?.error?.[0].message.replace(/^\w+: /, "") ?? `The answer was HTTP ${response.status}.`;
  throw new Refusal(response.status, text[0].toUpperCase() + text.slice(1));
}

/** @type {(username: string, password: string) => Promise<void>} */
export const logIn = (username, password) =>
  request("POST", `${IBM}/login`, JSON.stringify({ username, password }));
export const logOut = () => request("DELETE", `${IBM}/login`);
/** @type {() => Promise<string>} */
export const userName = async () => (await request("GET", `${IBM}/login`)).user[0].name;

/** @type {(query: Record<string, string>) => Promise<Survey>} */
export const survey = (query) => request("GET", `${OWN}/queues?${new URLSearchParams(query)}`);
/** @type {(queue: string) => Promise<Explanation>} */
export const explain = (queue) => request("GET", `${OWN}/explain/${part(queue)}`);
/** @type {() => Promise<Audit>} */
export const audit = () => request("GET", `${OWN}/audit`);
/** @type {() => Promise<Channel[]>} */
export const channels = async () => (await request("GET", `${OWN}/channels`)).channels;
/** @type {() => Promise<{in_doubt: number, ended_by_hand: number, oldest: Transaction[]}>} */
export const transactions = () => request("GET", `${OWN}/transactions`);
/** @type {() => Promise<?Group>} */
export const group = async () => (await request("GET", `${OWN}/group`)).group;

/** @type {(queue: string, query: Record<string, string>) => Promise<Message[]>} */
export const messages = async (queue, query) =>
  (await request("GET", `${OWN}/queues/${part(queue)}/messages?${new URLSearchParams(query)}`)).messages;
/** @type {(queue: string, token: string) => Promise<WholeMessage>} */
export const message = (queue, token) => request("GET", `${OWN}/queues/${part(queue)}/messages/${token}`);
/** @type {(queue: string, token: string, to?: string) => Promise<void>} */
export const retry = (queue, token, to = "") =>
  request("POST", `${OWN}/queues/${part(queue)}/messages/${token}/retry?to=${part(to)}`);

/** @type {(qmgr: string, queue: string, text: string, headers: Record<string, string>) => Promise<void>} */
export const put = (qmgr, queue, text, headers) =>
  request("POST", `${IBM}/messaging/qmgr/${part(qmgr)}/queue/${part(queue)}/message`, text, {
    ...headers,
    "Content-Type": "text/plain;charset=utf-8",
  });

/** @type {(qmgr: string, command: "start" | "stop", name: string) => Promise<void>} */
export async function controlChannel(qmgr, command, name) {
  const body = JSON.stringify({ type: "runCommandJSON", command, qualifier: "channel", name });
  const [outcome] = (await request("POST", `${IBM}/admin/action/qmgr/${part(qmgr)}/mqsc`, body))
    .commandResponse;
  if (outcome.completionCode !== 0) throw new Refusal(200, outcome.message[0]);
}
