// Forms, and dialogs that hold one.

import { randomText } from "../common/api.js";
import { whileBusy } from "../common/button.js";
import { element, fill } from "../common/dom.js";
import { reportIn } from "../common/notices.js";
import { errorLine } from "./parts.js";

/** @param {string} label @param {HTMLElement} control @param {string} [hint] */
export function field(label, control, hint) {
  return element("label", "field", element("span", {}, label), control, hint && element("small", {}, hint));
}

/** For text that is not prose. @param {Partial<HTMLInputElement>} properties */
export function codeInput(properties = {}) {
  return element("input", { autocomplete: "off", autocapitalize: "none", spellcheck: false, ...properties });
}

/** Gives a list, which must be put in the page. @param {HTMLInputElement} input @param {string[]} values */
export function suggestions(input, values) {
  const list = element("datalist", { id: `list-${randomText(4)}` }, ...values.map((value) => new Option(value, value)));
  input.setAttribute("list", list.id);
  return list;
}

/**
 * A form that shows a busy sign while it is being sent, and says why if that fails.
 * @param {string} verb on its button
 * @param {() => unknown} submit
 * @param {...Content} content
 */
export function form(verb, submit, ...content) {
  const send = element("button", "primary", verb);
  const failure = errorLine();
  const made = element("form", {}, ...content, failure, element("div", "buttons", send));
  made.onsubmit = (event) => {
    event.preventDefault();
    fill(failure);
    whileBusy(send, submit).catch((error) => reportIn(failure, error));
  };
  return made;
}

/** It is gone once it is closed. @param {string} title @param {...Content} content */
export function showDialog(title, ...content) {
  const dialog = element("dialog", { ariaLabel: title }, element("h2", {}, title), ...content);
  const close = element("button", { type: "button", className: "dismiss", onclick: () => dialog.close() }, "Close");
  (dialog.querySelector(".buttons") ?? dialog).append(close);
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * A form in a dialog, which stays open if `submit` fails. It gives whether that was done.
 * @param {string} title
 * @param {string} verb
 * @param {() => unknown} submit
 * @param {...Content} content
 * @returns {Promise<boolean>}
 */
export function ask(title, verb, submit, ...content) {
  async function submitAndClose() {
    await submit();
    dialog.close("done");
  }
  const dialog = showDialog(title, form(verb, submitAndClose, ...content));
  const cancel = /** @type {HTMLElement} */ (dialog.querySelector(".dismiss"));
  cancel.textContent = "Cancel";
  // With nothing to fill in, it is a warning, which a stray key must not accept.
  if (!dialog.querySelector("input")) cancel.focus();
  return new Promise((answer) => dialog.addEventListener("close", () => answer(dialog.returnValue === "done")));
}
