// The pages that take the admin token: signing in, and going from one to another by the address.

import { Api } from "../common/api.js";
import { element, fill, find } from "../common/dom.js";
import { clearNotices, report } from "../common/notices.js";
import { inTab } from "../common/storage.js";
import { storiesView } from "../operator/stories.js";
import { worldsView } from "../operator/worlds.js";
import { writerView } from "../writer/view.js";
import { field, form } from "./forms.js";

/** @type {Record<string, (main: HTMLElement, api: Api) => View>} */
const VIEWS = { write: writerView, worlds: worldsView, stories: storiesView };

const main = find("main");
/** @type {{name: string, api: Api, view: View} | undefined} */
let current;

function leave() {
  current?.api.stop();
  current = undefined;
  clearNotices();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  fill(main);
}

/** @param {string} reason */
function askForToken(reason) {
  leave();
  find("nav").hidden = true;
  const token = element("input", { type: "password", required: true, autocomplete: "off" });
  const signIn = () => {
    // A header can carry nothing else.
    if (!/^[ -~]+$/.test(token.value)) throw new Error("That is no admin token");
    inTab.set("token", token.value.trim().replace(/.*#token=/, ""));
    route();
  };
  const hint = "Open the link that the server printed when it started, or enter its TROUPE_ADMIN_TOKEN.";
  const refusal = reason && element("p", { className: "error", role: "alert" }, reason);
  const signInForm = form("Sign in", signIn, element("p", {}, hint), field("Admin token", token));
  fill(main, element("section", "card alone", element("h1", {}, "Sign in"), refusal, signInForm));
  token.focus();
}

function tokenRefused() {
  inTab.set("token", null);
  askForToken(
    "The server does not take this page's admin token. It may have been started with another token, " +
      "or on another database.",
  );
}

/** With `--open`, the bare address is the players'. */
async function greetStranger() {
  const open = !location.hash && (await fetch("v1/worlds/public/cover").catch(() => null))?.ok;
  if (open) location.replace("play");
  else askForToken("");
}

function route() {
  const linked = new URLSearchParams(location.hash.slice(1)).get("token");
  if (linked) {
    inTab.set("token", linked);
    history.replaceState(null, "", location.pathname);
    leave();
  }
  const token = inTab.get("token");
  if (!token) return void greetStranger();

  const [, asked = "", ...path] = location.hash.split("/");
  const name = Object.hasOwn(VIEWS, asked) ? asked : "write";
  if (current?.name !== name) {
    leave();
    const api = new Api(token, tokenRefused);
    current = { name, api, view: VIEWS[name](main, api) };
  }
  find("nav").hidden = false;
  for (const link of find("nav").querySelectorAll("a")) {
    link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
    if (link.ariaCurrent) document.title = `${[...path.slice(0, 1), link.text].join(" · ")} · Troupe`;
  }
  current.view.go(path).catch(report);
}

addEventListener("hashchange", route);
route();
