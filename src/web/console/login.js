// The login covers the page and leaves it as it is, so nothing that was typed there is lost.
import * as api from "./api.js";
import { field, form } from "./controls.js";
import { h } from "./dom.js";

export const brand = () =>
  h("span", { class: "brand" }, h("img", { src: "console/icon.svg", alt: "" }), "Tenace");

/** Resolves once somebody has logged in.
 * @type {(note: string, name?: string) => Promise<void>} */
export const askForLogin = (note, name = "") =>
  new Promise((resolve) => {
    const user = h("input", {
      name: "username",
      value: name,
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
    const logIn = async () => {
      await api.logIn(user.value, password.value);
      dialog.close();
      dialog.remove();
      resolve();
    };
    const dialog = h(
      "dialog",
      { class: "login", "aria-label": "Log in" },
      h(
        "div",
        { class: "card" },
        h("h1", {}, brand()),
        h("p", { class: "muted" }, note),
        form("Log in", logIn, [field("User", user), field("Password", password)]),
      ),
      h("p", { class: "muted" }, "Add a user with ", h("code", {}, "tenace user add"), "."),
    );
    // Escape must not uncover the page, not even for a moment: a second one would close the form below.
    dialog.onkeydown = (event) => {
      if (event.key === "Escape") event.preventDefault();
    };
    dialog.onclose = () => dialog.isConnected && dialog.showModal();
    document.body.append(dialog);
    dialog.showModal();
    (name ? password : user).focus();
  });
