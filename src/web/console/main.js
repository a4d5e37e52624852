// The frame: logging in, choosing a page by the address, and keeping it fresh.
import * as api from "./api.js";
import { auditPage } from "./audit.js";
import { channelsPage } from "./channels.js";
import { deadLettersPage } from "./dead-letters.js";
import { h } from "./dom.js";
import { queuePage } from "./queue.js";
import { queuesPage } from "./queues.js";
import { replicationPage } from "./replication.js";
import { transactionsPage } from "./transactions.js";
import { button, field, form } from "./widgets.js";

/**
 * @typedef {{qmgr: string, refresh: () => Promise<void>}} Frame
 * @typedef {{title: string, element: HTMLElement, load: () => Promise<void>}} Page
 */

const REFRESH_MS = 2000;
/** @type {[string, string, (frame: Frame) => Page][]} */
const SECTIONS = [
  ["queues", "Queues", queuesPage],
  ["channels", "Channels", channelsPage],
  ["dead-letters", "Dead letters", deadLettersPage],
  ["transactions", "Transactions", transactionsPage],
  ["audit", "Audit", auditPage],
  ["replication", "Replication", replicationPage],
];

const app = /** @type {HTMLElement} */ (document.getElementById("app"));
const brand = () => h("span", { class: "brand" }, h("img", { src: "console/icon.svg", alt: "" }), "Tenace");

/** @type {?Page} */
let page = null;
let timer = 0;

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

/** @param {string} note */
function showLogin(note) {
  page = null;
  window.onhashchange = null;
  document.querySelector("dialog")?.close();
  document.title = "Log in · Tenace";
  const user = h("input", {
    name: "username",
    autocomplete: "username",
    autocapitalize: "none",
    required: true,
  });
  const password = h("input", {
    name: "password",
    type: "password",
    autocomplete: "current-password",
    required: true,
  });
  const logIn = () => api.logIn(user.value, password.value).then(showConsole);
  app.replaceChildren(
    h(
      "main",
      { class: "login" },
      h(
        "div",
        { class: "card" },
        h("h1", {}, brand()),
        h("p", { class: "muted" }, note),
        form("Log in", logIn, field("User", user), field("Password", password)),
      ),
      h("p", { class: "muted" }, "Add a user with ", h("code", {}, "tenace user add"), "."),
    ),
  );
  user.focus();
}

/** @param {HTMLElement} problem Says why the page is stale. */
async function refresh(problem) {
  const loading = page;
  if (!loading) return;
  clearTimeout(timer);
  const failure = document.hidden ? null : await loading.load().catch((error) => error);
  if (loading !== page) return;
  if (failure?.status === 401) return showLogin("The login has ended. Log in again.");
  const text = failure?.message ?? "";
  if (problem.textContent !== text) problem.textContent = text;
  clearTimeout(timer);
  timer = setTimeout(() => refresh(problem), REFRESH_MS);
}

async function showConsole() {
  const [user, { qmgr }] = await Promise.all([api.userName(), api.survey({ limit: "0" })]);
  const links = SECTIONS.map(([path, title]) => h("a", { href: `#/${path}` }, title));
  const problem = h("p", { class: "problem banner", role: "alert" });
  const main = h("main");
  const frame = { qmgr, refresh: () => refresh(problem) };
  const logOut = () => api.logOut().then(() => showLogin("You have logged out."));
  app.replaceChildren(
    h(
      "header",
      { class: "top" },
      brand(),
      h("span", { class: "qmgr", title: "Queue manager" }, qmgr),
      h("nav", { "aria-label": "Pages" }, ...links),
      h("span", { class: "muted" }, user),
      button("Theme", "theme", toggleTheme),
      button("Log out", "log out", logOut),
    ),
    main,
  );

  const navigate = () => {
    const [, path, name] = location.hash.split("/");
    const index = Math.max(
      0,
      SECTIONS.findIndex((section) => section[0] === path),
    );
    links.forEach((link, each) => (link.ariaCurrent = each === index ? "page" : null));
    document.querySelector("dialog")?.close();
    page = index === 0 && name ? queuePage(frame, decodeURIComponent(name)) : SECTIONS[index][2](frame);
    document.title = `${page.title} · ${qmgr} · Tenace`;
    problem.textContent = "";
    main.replaceChildren(problem, page.element);
    main.querySelector("h1")?.focus();
    frame.refresh();
  };
  window.onhashchange = navigate;
  document.onvisibilitychange = frame.refresh;
  navigate();
}

document.addEventListener("keydown", (event) => {
  const search = document.querySelector("input[type=search]");
  const typing = event.target instanceof Element && event.target.matches("input, textarea");
  if (event.key !== "/" || typing || !(search instanceof HTMLElement)) return;
  event.preventDefault();
  search.focus();
});

setTheme(localStorage.getItem("theme") ?? "");
showConsole().catch((error) =>
  showLogin(error.status === 401 ? "Log in to the queue manager." : error.message),
);
