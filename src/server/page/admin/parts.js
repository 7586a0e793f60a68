// Small pieces that the writer's and the operator's pages share.

import { element } from "../common/dom.js";

/** It can take the focus, so that keys scroll it. @param {string} label @param {...Content} content */
export function scroller(label, ...content) {
  return element("div", { className: "scroller", tabIndex: 0, role: "group", ariaLabel: label }, ...content);
}

/** What a card says when it has nothing to show. @param {string} text */
export const placeholder = (text) => element("p", { className: "placeholder", role: "status", tabIndex: -1 }, text);

/** @param {string} title @param {string} note @param {...Content} controls */
export function cardHeader(title, note, ...controls) {
  return element("header", {}, element("h2", {}, title), element("span", "aside", note), ...controls);
}

/** @param {Content[]} summary @param {...Content} content which is hidden until the summary is pressed */
export const disclosure = (summary, ...content) =>
  element("details", {}, element("summary", {}, ...summary), ...content);

/** @param {string} href @param {...Content} content */
export const link = (href, ...content) => element("a", { href }, ...content);

/** A place for a failure, which a screen reader says when it is filled. */
export const errorLine = () => element("p", { className: "error", role: "alert" });

/** Such as "3 flows". @param {number} number @param {string} noun */
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
