// Links to the player's page.

import { Api, hasCode, pathOf, randomText } from "../common/api.js";
import { button } from "../common/button.js";
import { element, fill } from "../common/dom.js";
import { ask, codeInput, field, showDialog } from "./forms.js";

const ONLY_HERE =
  "This address works only on this machine. For others, serve with --host, and open this page at that address.";

/** Gives what to tell the user. @param {HTMLInputElement} input */
async function copyFrom(input) {
  input.select();
  try {
    await navigator.clipboard.writeText(input.value);
    return "Copied.";
  } catch {
    // A page has the clipboard only on TLS or localhost.
    return "The link is selected. Copy it with your keyboard.";
  }
}

/** @param {Record<string, string>} place @param {string} meaning */
function showLink(place, meaning) {
  const url = new URL(`play#${new URLSearchParams(place)}`, location.href);
  const isLocal = /^(localhost|127\.[\d.]+|\[::1\])$/.test(url.hostname);
  const link = codeInput({ value: url.href, readOnly: true });
  const outcome = element("span", { className: "aside", role: "status" });
  const copy = button("primary", async () => fill(outcome, await copyFrom(link)), "Copy");
  const open = element("a", { href: url.href, target: "_blank" }, "Open it");
  showDialog(
    "The player's link",
    element("p", {}, meaning),
    field("Link", link, isLocal ? ONLY_HERE : undefined),
    element("div", "buttons", copy, open, outcome),
  );
  link.select();
}

/** @param {string} world @param {{flow: number, token: string}} issued */
function showFlowLink(world, { flow, token }) {
  showLink({ world, flow: `${flow}`, token }, `Whoever has this link plays flow ${flow}, and can reach nothing else.`);
}

/** @param {Api} api @param {string} world @param {number} flow */
export async function shareFlow(api, world, flow) {
  showFlowLink(world, await api.send("POST", `${pathOf(world, flow)}/tokens`));
}

/** Without `--open`, a stranger is asked for a token. @param {string} world */
const admitsStrangers = (world) =>
  new Api().get(`${pathOf(world)}/cover`).then(
    () => true,
    (error) => !hasCode(error, "unauthorized"),
  );

/** @param {Api} api @param {string} world */
export async function shareWorld(api, world) {
  const possible = await admitsStrangers(world);
  const one = element("input", { type: "radio", name: "whom", checked: true });
  const anyone = element("input", { type: "radio", name: "whom", disabled: !possible });
  const name = codeInput({ maxLength: 64 });
  one.onchange = anyone.onchange = () => (name.disabled = anyone.checked);
  const unnamed = `player-${randomText(4)}`;
  let issued = { flow: 0, token: "" };
  const make = async () => {
    if (anyone.checked) await api.send("PATCH", pathOf(world), { open: true });
    else issued = await api.send("POST", `${pathOf(world)}/flows`, { key: name.value.trim() || unnamed });
  };
  const made = await ask(
    `Share “${world}”`,
    "Make the link",
    make,
    element("label", "option", one, "With one player, in a flow of their own"),
    field("The player's name", name, "Optional. It is the flow's key, so a name that is in use gives that flow."),
    element("label", "option", anyone, possible ? "With anyone, which opens the world" : "With anyone (needs --open)"),
  );
  if (made && anyone.checked) showLink({ world }, "Each person who opens this link begins a flow of their own.");
  else if (made) showFlowLink(world, issued);
}
