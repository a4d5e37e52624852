// The frame: logging in, choosing a page by the address, and keeping it fresh.
import * as api from "./api.js";
import { auditPage } from "./audit.js";
import { channelPage, channelsPage } from "./channels.js";
import { clustersPage } from "./clusters.js";
import { connectionsPage } from "./connections.js";
import { button, closeDialog, ignoreRepeats } from "./controls.js";
import { deadLettersPage } from "./dead-letters.js";
import { h, update } from "./dom.js";
import { moment } from "./format.js";
import { historyPage, logPage } from "./history.js";
import { askForLogin, brand } from "./login.js";
import { jobProgress } from "./message-actions.js";
import { mqscPage } from "./mqsc.js";
import { queuePage } from "./queue.js";
import { queuesPage } from "./queues.js";
import { replicationPage } from "./replication.js";
import { logins } from "./request.js";
import { subscriptionPage, subscriptionsPage, topicPage, topicsPage } from "./topics.js";
import { transactionsPage } from "./transactions.js";

const REFRESH_MS = 2000;
const STALE_MS = 3000;
// A page that takes long to load rests this many times as long.
const REST_FACTOR = 5;
/** @type {[string, string, (frame: Frame) => Page, ((frame: Frame, name: string) => Page)?][]} */
const SECTIONS = [
  ["queues", "Queues", queuesPage, queuePage],
  ["topics", "Topics", topicsPage, topicPage],
  ["subscriptions", "Subscriptions", subscriptionsPage, subscriptionPage],
  ["channels", "Channels", channelsPage, channelPage],
  ["clusters", "Clusters", clustersPage],
  ["connections", "Connections", connectionsPage],
  ["dead-letters", "Dead letters", deadLettersPage],
  ["transactions", "Transactions", transactionsPage],
  ["replication", "Replication", replicationPage],
  ["audit", "Audit", auditPage],
  ["history", "History", historyPage],
  ["log", "Log", logPage],
  ["mqsc", "MQSC", mqscPage],
];

/** @param {string} theme */
function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  localStorage.setItem("theme", theme);
}

function toggleTheme() {
  const { theme } = document.documentElement.dataset;
  const dark = theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  setTheme(dark ? "light" : "dark");
}

/** A name that was typed into the address need not be encoded.
 * @param {string} text */
function decoded(text) {
  try {
    const name = decodeURIComponent(text);
    return encodeURIComponent(name) === text ? name : text;
  } catch {
    return text;
  }
}

class Console {
  #banner = h("p", { class: "problem banner", role: "alert" });
  #jobs = h("div", { class: "jobs" });
  #main = h("main");
  #links = SECTIONS.map(([path, title]) => h("a", { href: `#/${path}` }, title));
  /** @type {{page: Page, loading: ?Promise<void>, again: boolean} | undefined} */
  #shown;
  #timer = 0;
  #freshAt = Date.now();
  #loggingIn = false;

  /** @param {Session} session */
  constructor(session) {
    this.session = session;
    const logOut = () => api.logOut().then(() => location.reload());
    const skip = () => this.#main.querySelector("h1")?.focus();
    document
      .getElementById("app")
      ?.replaceChildren(
        h(
          "header",
          { class: "top" },
          button("Skip to the page", "skip", skip, { class: "skip" }),
          brand(),
          h("span", { class: "qmgr", title: "Queue manager" }, session.qmgr),
          h("span", { class: "user muted" }, session.user),
          button("Theme", "theme", toggleTheme),
          button("Log out", "log out", logOut),
          h("nav", { "aria-label": "Pages" }, ...this.#links),
        ),
        this.#main,
      );
    window.onhashchange = () => this.#navigate();
    document.onvisibilitychange = () => this.refresh();
    logins.addEventListener("ended", () => this.#logInAgain());
    this.#navigate();
  }

  /** Loads the page again, after any load that is under way. It never fails: the banner says what is wrong. */
  async refresh() {
    const shown = this.#shown;
    if (!shown || this.#loggingIn) return;
    clearTimeout(this.#timer);
    shown.again = true;
    shown.loading ??= (async () => {
      let start = 0;
      while (shown.again && shown === this.#shown) {
        [shown.again, start] = [false, performance.now()];
        await this.#load(shown.page);
      }
      shown.loading = null;
      const rest = this.#banner.textContent ? 0 : REST_FACTOR * (performance.now() - start);
      if (shown !== this.#shown || document.hidden) return;
      this.#timer = setTimeout(
        () => this.refresh(),
        Math.max(REFRESH_MS, Math.min(rest, REST_FACTOR * REFRESH_MS)),
      );
    })();
    await shown.loading;
  }

  /** @param {Page} page */
  async #load(page) {
    const late = setTimeout(() => this.#markStale("The queue manager does not answer."), STALE_MS);
    try {
      this.session = await api.session().finally(() => clearTimeout(late));
      const cancel = (/** @type {Job} */ job) => () => api.cancelJob(job.id);
      update(this.#jobs, ...this.session.jobs.map((job) => jobProgress(job, cancel(job))));
      await page.load();
      this.#freshAt = Date.now();
      this.#markStale("");
    } catch (error) {
      if (!this.#loggingIn) this.#markStale(/** @type {Error} */ (error).message);
    }
  }

  /** @param {string} problem */
  #markStale(problem) {
    const text = problem && `${problem} What you see is from ${moment(this.#freshAt)}.`;
    if (this.#banner.textContent !== text) this.#banner.textContent = text;
  }

  async #logInAgain() {
    if (this.#loggingIn) return;
    this.#loggingIn = true;
    const { user } = this.session;
    await askForLogin("The login has ended. Log in again to carry on where you were.", user);
    this.#loggingIn = false;
    await this.refresh();
    if (this.session.user !== user) location.reload();
  }

  #navigate() {
    const [, path, ...rest] = location.hash.split("/");
    const index = Math.max(
      0,
      SECTIONS.findIndex((section) => section[0] === path),
    );
    const [[, , listPage, objectPage], name] = [SECTIONS[index], decoded(rest.join("/"))];
    this.#links.forEach((link, each) => (link.ariaCurrent = each === index ? "page" : null));
    closeDialog();
    this.#shown?.page.leave?.();
    const page = objectPage && name ? objectPage(this, name) : listPage(this);
    this.#shown = { page, loading: null, again: false };
    document.title = `${page.title} · ${this.session.qmgr} · Tenace`;
    this.#main.replaceChildren(this.#banner, this.#jobs, page.element);
    scrollTo(0, 0);
    this.#main.querySelector("h1")?.focus({ preventScroll: true });
    this.refresh();
  }
}

async function enter() {
  for (;;) {
    try {
      return new Console(await api.session());
    } catch (error) {
      const { status, message } = /** @type {import("./request.js").Refusal} */ (error);
      document.title = "Log in · Tenace";
      await askForLogin(status === 401 ? "Log in to the queue manager." : message);
    }
  }
}

document.addEventListener("keydown", (event) => {
  const search = document.querySelector("input[type=search]");
  const typing = event.target instanceof Element && event.target.matches("input, textarea, select, dialog *");
  if (event.key !== "/" || typing || !(search instanceof HTMLElement)) return;
  event.preventDefault();
  search.focus();
});

setTheme(localStorage.getItem("theme") ?? "");
ignoreRepeats();
enter();
