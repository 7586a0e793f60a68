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

export class Book extends Reader {
  /** @param {Flow} flow @param {(() => unknown) | null} beginAgain if the player may */
  constructor(flow, beginAgain) {
    super(flow, document.documentElement);
    this.beginAgain = beginAgain;
  }

  /** @param {Turn} turn @override */
  drawPrompt(turn) {
    const { end, error } = outcomeOf(turn);
    const again = (end || error) && this.beginAgain;
    return [...super.drawPrompt(turn), again && button("centred", again, words.again)];
  }
}
