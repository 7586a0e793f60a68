// What a player sees: the story's title page, and then its text.

import { button } from "../common/button.js";
import { element, fill, find } from "../common/dom.js";
import { outcomeOf } from "../common/flow.js";
import { Reader } from "../common/reader.js";
import { words } from "../common/words.js";

/** @import { Flow } from "../common/flow.js" */

/** @param {Cover} cover @param {Content} menu of languages @param {...Content} content */
export function showBook({ title, author }, menu, ...content) {
  document.title = title || words.untitled;
  const heading = element("h1", { dir: "auto" }, document.title);
  const byline = author && element("p", { className: "author", dir: "auto" }, author);
  fill(find("main"), element("header", {}, menu, heading, byline), ...content);
}

/** In place of the book. @param {string} text @param {Content} [remedy] */
export function showMessage(text, remedy) {
  document.title = words.untitled;
  fill(find("main"), element("div", { className: "message", role: "alert" }, element("h1", {}, text), remedy));
}

/** It asks first, since the player cannot return to their place. @param {() => unknown} beginAgain */
function drawFooter(beginAgain) {
  const footer = element("footer");
  const offer = button("quiet", ask, words.again);
  const stay = button({}, withdraw, words.keepReading);
  function ask() {
    const question = element("p", { role: "alert" }, words.sureAgain);
    fill(footer, question, stay, button({}, beginAgain, words.again));
    stay.focus();
  }
  function withdraw() {
    fill(footer, offer);
    offer.focus();
  }
  fill(footer, offer);
  return footer;
}

export class Book extends Reader {
  /** @param {Flow} flow @param {(() => unknown) | null} beginAgain if the player may */
  constructor(flow, beginAgain) {
    super(flow, document.documentElement);
    this.beginAgain = beginAgain;
    this.footer = beginAgain && drawFooter(beginAgain);
  }

  /** @param {Turn} turn @override */
  drawPrompt(turn) {
    const { end, error } = outcomeOf(turn);
    const again = (end || error) && this.beginAgain;
    if (this.footer) this.footer.hidden = Boolean(again);
    return [...super.drawPrompt(turn), again && button("centred", again, words.again)];
  }
}
