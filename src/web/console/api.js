// The calls to the queue manager. openapi.json describes them.
import { Attempt, Refusal, request } from "./request.js";

const LOGIN = "ibmmq/rest/v3/login";
const OWN = "tenace/v1";
const NOT_AUTHORIZED = 2035;
const DOWNLOAD_PATIENCE_MS = 1200000;

/** @type {(path: string, query?: Query) => string} */
const address = (path, query = {}) => `${OWN}/${path}?${new URLSearchParams(query)}`;
/** @type {(path: string, query?: Query) => Promise<any>} */
const read = (path, query) => request("GET", address(path, query));

/** @type {(username: string, password: string) => Promise<void>} */
export const logIn = (username, password) =>
  request("POST", LOGIN, { body: JSON.stringify({ username, password }) });
export const logOut = () => request("DELETE", LOGIN);
/** @type {() => Promise<Session>} */
export const session = () => read("session");
/** @type {(frame: Frame) => Attempt} */
export const attempt = (frame) => new Attempt(() => frame.session.stamp);

/** @type {(query: Query) => Promise<Survey>} */
export const queues = (query) => read("queues", query);
/** @type {(query: Query) => Promise<Listed<Channel>>} */
export const channels = (query) => read("channels", query).then((all) => ({ ...all, items: all.channels }));
/** @type {(query: Query) => Promise<Listed<Topic>>} */
export const topics = (query) => read("topics", query);
/** @type {(query: Query) => Promise<Listed<Subscriber>>} */
export const subscriptions = (query) => read("subscriptions", query);
/** @type {(query: Query) => Promise<Listed<Connection>>} */
export const connections = (query) => read("connections", query);
/** @type {(query: Query) => Promise<Listed<Change>>} */
export const changes = (query) => read("history", query);
/** @type {(query: Query) => Promise<Listed<LogEntry>>} */
export const log = (query) => read("log", query);
/** @type {(family: Family, object: string) => Promise<any>} */
export const detail = (family, object) => read(`${family}s/-`, { object });
/** @type {(object?: string) => Promise<TrendPoint[]>} */
export const trend = async (object) =>
  (await (object ? read("queues/-/trend", { object }) : read("trend"))).points;
/** @type {(object: string, query?: Query) => Promise<Explanation>} */
export const explain = (object, query) => read("explain/-", { ...query, object });
/** @type {(query?: Query) => Promise<Audit>} */
export const audit = (query) => read("audit", query);
/** @type {() => Promise<?Group>} */
export const group = async () => (await read("group")).group;
/** @type {() => Promise<{clusters: Cluster[], more_instances: boolean, may_change: boolean}>} */
export const clusters = () => read("clusters");
/** @type {() => Promise<{in_doubt: number, ended_by_hand: number, oldest: Transaction[]}>} */
export const transactions = () => read("transactions");
/** @type {(once: Attempt, number: string, decision: string) => Promise<void>} */
export const resolve = (once, number, decision) =>
  once.send(address(`transactions/${encodeURIComponent(number)}`), JSON.stringify({ decision }));

/** @type {() => Promise<Kind[]>} */
export const kinds = async () => (await read("kinds")).kinds;
/** @type {(script: string) => Promise<Forecast[]>} */
export const forecast = async (script) =>
  (await request("POST", address("forecast"), { body: JSON.stringify({ script }) })).commands;
/** @type {(once: Attempt, script: string, mayDrop?: number) => Promise<CommandResult[]>} */
export const run = async (once, script, mayDrop = 0) =>
  (await once.send(address("commands"), JSON.stringify({ script, may_drop_persistent: mayDrop }))).results;

/** @type {(object: string, message: Chosen) => Promise<WholeMessage>} */
export const message = (object, { token, id }) => read(`queues/-/messages/${token}`, { object, id });
/** @type {(object: string, message: Chosen, part: "data" | "whole", query?: Query) => Promise<ArrayBuffer>} */
export const download = (object, { token, id }, part, query) =>
  request("GET", address(`queues/-/messages/${token}/${part}`, { ...query, object, id }), {
    patience: DOWNLOAD_PATIENCE_MS,
  });
/** @type {(once: Attempt, family: Family, object: string, data: string | Blob, headers: Query) => Promise<void>} */
export const put = (once, family, object, data, headers) =>
  once.send(address(`${family}s/-/messages`, { object }), data, headers);

/** @type {(id: string) => Promise<void>} */
export const cancelJob = (id) => request("DELETE", address(`jobs/${id}`));

/**
 * Follows a job to its end. `signal` cancels it. One that changes messages needs `once`.
 * @type {(object: string, order: Order, how?: {once?: Attempt, signal?: AbortSignal, progress?: (job: Job) => void}) => Promise<Job>}
 */
export async function runJob(object, order, { once, signal, progress } = {}) {
  const [path, body] = [address("queues/-/jobs", { object }), JSON.stringify(order)];
  /** @type {Job} */
  let job = await (once ? once.send(path, body) : request("POST", path, { body }));
  try {
    while (job.state === "running") {
      progress?.(job);
      if (signal?.aborted) await cancelJob(job.id);
      job = await read(`jobs/${job.id}`);
    }
  } catch (error) {
    if (!once || !(error instanceof Refusal)) throw error;
    once.reopen();
    throw new Refusal(
      0,
      `${error.message} At least ${job.count} were done. Pressing again is safe: nothing happens twice.`,
    );
  }
  if (job.state === "failed" && (!once || job.count === 0))
    throw new Refusal(job.reason === NOT_AUTHORIZED ? 403 : 400, job.problem, job.reason);
  return job;
}
