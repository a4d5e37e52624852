// Requests to the queue manager. Addresses are relative, so a proxy may add a prefix.

const READ_PATIENCE_MS = 60000;
const ACTION_PATIENCE_MS = 10000;
const SLOWEST_BYTES_PER_MS = 100;
const NOT_AVAILABLE = 2059;
const CONNECTION_BROKEN = 2009;

export class Refusal extends Error {
  /** @param {number} status 0 if there was no answer. @param {string} message */
  constructor(status, message, reason = 0) {
    super(message.charAt(0).toUpperCase() + message.slice(1));
    this.status = status;
    this.reason = reason;
  }

  /** Whether it concerns the whole console, and says nothing about what was asked. */
  get general() {
    return this.status === 0 || this.status === 401 || this.reason === NOT_AVAILABLE;
  }
}

/** Tells the frame that the login has ended. */
export const logins = new EventTarget();

/** @type {(method: string, path: string, how?: {body?: string | Blob, headers?: Query, patience?: number}) => Promise<any>} */
export async function request(method, path, { body, headers, patience = READ_PATIENCE_MS } = {}) {
  const unanswered = () => {
    throw new Refusal(0, "The queue manager does not answer.");
  };
  const response = await fetch(path, {
    method,
    body,
    signal: AbortSignal.timeout(patience),
    headers: {
      "Content-Type": "application/json",
      ...headers,
      "ibm-mq-rest-csrf-token": "console",
      "tenace-console": location.host + location.pathname,
    },
  }).catch(unanswered);
  const isJson = response.headers.get("Content-Type")?.startsWith("application/json");
  const answer = await (isJson ? response.json() : response.arrayBuffer()).catch(unanswered);
  if (response.ok) return answer;
  const error = answer.error?.[0];
  // Without the queue manager's own words, it was a proxy that gave up.
  if (!error) throw new Refusal(0, `The queue manager does not answer: HTTP ${response.status}.`);
  if (response.status === 401) logins.dispatchEvent(new Event("ended"));
  throw new Refusal(response.status, error.message.replace(/^\w+: /, ""), error.reasonCode);
}

/**
 * One action that the user means to take. While its outcome is unknown, sending the same request again cannot
 * make it happen twice.
 */
export class Attempt {
  #key = "";
  #stamp = "";
  /** @type {unknown[]} */
  #sent = [];
  #open = false;

  /** @param {() => string} stamp Gives the session's stamp as of the figures that the user acts on. */
  constructor(stamp) {
    this.stamp = stamp;
  }

  /** The action went on after its first answer, and how it ended is not known. */
  reopen() {
    this.#open = true;
  }

  /** @type {(path: string, body: string | Blob, headers?: Query) => Promise<any>} */
  async send(path, body, headers = {}) {
    const sent = [path, body, JSON.stringify(headers)];
    if (!this.#open || sent.some((part, index) => part !== this.#sent[index])) {
      this.#key = crypto.getRandomValues(new Uint32Array(4)).join("-");
      [this.#stamp, this.#sent, this.#open] = [this.stamp(), sent, false];
    }
    try {
      const answer = await request("POST", path, {
        body,
        headers: { ...headers, "Idempotency-Key": this.#key, "tenace-stamp": this.#stamp },
        patience: ACTION_PATIENCE_MS + Math.ceil(new Blob([body]).size / SLOWEST_BYTES_PER_MS),
      });
      this.#open = false;
      return answer;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (error.status === 0 || error.reason === CONNECTION_BROKEN) {
        this.#open = true;
        throw new Refusal(
          0,
          "No answer came, so this may have happened. Pressing again is safe: it will not happen twice.",
        );
      }
      this.#open &&= error.general;
      throw error;
    }
  }
}
