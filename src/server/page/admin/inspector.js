// A flow as the admin reads it: with its tags, cues, warnings and errors.

import { aside, element } from "../common/dom.js";
import { outcomeOf } from "../common/flow.js";
import { explain } from "../common/notices.js";
import { choiceLabel, Reader } from "../common/reader.js";
import { showCall } from "./values.js";

/** @param {string[]} tags */
const drawTags = (tags = []) => tags.flatMap((tag) => [" ", element("span", "tag", `# ${tag}`)]);

export class Inspector extends Reader {
  /** Unless it is, its choices are only text. */
  playable = false;

  /** @param {string} message which may name places in the story @returns {Content[]} */
  drawMessage(message) {
    return [message];
  }

  /** @param {StoryEvent} event @override */
  drawEvent(event) {
    const { line, tags, cue, warning, error } = event;
    if (line !== undefined) return element("p", { className: "line", dir: "auto" }, line, ...drawTags(tags));
    if (cue) return aside("Cue ", element("code", {}, showCall(cue, event.arguments)));
    if (warning) return element("p", "story-warning", "Warning: ", ...this.drawMessage(warning));
    return error ? element("p", "story-error", "Story error: ", ...this.drawMessage(error)) : null;
  }

  /** @param {Turn} turn @param {Choice} choice @param {number} number @returns {HTMLElement} @override */
  drawChoice(turn, choice, number) {
    const item = this.playable
      ? super.drawChoice(turn, choice, number)
      : element("li", {}, element("div", { className: "offered", dir: "auto" }, ...choiceLabel(choice, number)));
    item.firstElementChild?.lastElementChild?.append(...drawTags(choice.tags));
    return item;
  }

  /** @param {Turn} turn @returns {Content[]} @override */
  drawPrompt(turn) {
    const { call, arguments: values, sleeping, error } = outcomeOf(turn);
    if (this.flow.stuck) return [element("p", "story-error", ...this.drawMessage(explain(this.flow.stuck)))];
    if (call) return [aside("Waiting for the answer to ", element("code", {}, showCall(call, values)))];
    if (sleeping) return [aside("Asleep.")];
    return error ? [] : super.drawPrompt(turn);
  }
}
