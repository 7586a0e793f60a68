// The story's files, and links into them.

import { scroller } from "../admin/parts.js";
import { button } from "../common/button.js";
import { element, fill } from "../common/dom.js";
import { linesOf } from "./story.js";

/** @import { Story } from "./story.js" */

/** @param {string} line */
function drawLine(line) {
  if (/^\s*=/.test(line)) return element("li", "declaration", line);
  return element("li", /^\s*\/\//.test(line) ? "comment" : "", line);
}

export class SourcePanel {
  #files = element("select", { ariaLabel: "File" });
  #lines = element("ol", "source");
  #scroller = scroller("Source", this.#lines);
  #where = element("span", "aside");
  root = element("div", "list", element("div", "filters", this.#files, this.#where), this.#scroller);

  /** @type {Story | undefined} */
  #story;
  /** @type {Story | undefined} That, or an edit of it that was refused. */
  #shownStory;
  #shownFile = "";
  /** @type {HTMLElement | undefined} The link that Escape goes back to. */
  #origin;

  /** @param {() => void} reveal brings the panel into view */
  constructor(reveal) {
    this.reveal = reveal;
    this.#files.onchange = () => this.#showFile(this.#files.value);
    this.root.onkeydown = (event) => void (event.key === "Escape" && this.#origin?.focus());
  }

  get story() {
    return /** @type {Story} */ (this.#story);
  }

  /** @param {Story} story */
  setStory(story) {
    this.#story = story;
    this.showStory(story);
  }

  /** @param {Story} story */
  showStory(story) {
    if (story === this.#shownStory) return;
    this.#shownStory = story;
    const { files, name } = story.version;
    const file = Object.hasOwn(files, this.#shownFile) ? this.#shownFile : name;
    fill(this.#files, ...Object.keys(files).map((each) => new Option(each)));
    this.#showFile(file);
  }

  /** @param {Place} place @param {Content} [label] @param {Story} [edit] to show in place of the story */
  link(place, label, edit) {
    const name = `${place.file}:${place.line}`;
    const link = button({ className: "link", title: name }, () => this.#show(place, link, edit), label ?? name);
    if (typeof label === "string") link.ariaLabel = name;
    link.disabled = !(edit ?? this.story).fileNamed(place.file);
    return link;
  }

  /**
   * A message, in which each `file:line` is a link.
   * @param {string} message
   * @param {Story} [edit] which it is about, if not the story
   */
  withLinks(message, edit) {
    const story = edit ?? this.story;
    /** @type {Content[]} */
    const parts = [];
    // A file's name may have spaces in it, so it is known by being one of the story's.
    const names = Object.keys(story.version.files).flatMap((file) => [file, file.replace(/.*\//, "")]);
    let from = 0;
    for (const { 0: suffix, index } of message.matchAll(/:\d+/g)) {
      const before = message.slice(from, index);
      const [file] = names
        .filter((name) => before.endsWith(name) && !/\w$/.test(before.slice(0, -name.length)))
        .sort((one, other) => other.length - one.length);
      if (!file || !story.fileNamed(file)) continue;
      parts.push(before.slice(0, -file.length), this.link({ file, line: Number(suffix.slice(1)) }, undefined, edit));
      from = index + suffix.length;
    }
    return [...parts, message.slice(from)];
  }

  /** @param {Place} place @param {HTMLElement} origin @param {Story} story */
  #show({ file, line }, origin, story = this.story) {
    const name = story.fileNamed(file);
    if (!name) return;
    this.reveal();
    this.showStory(story);
    if (name !== this.#shownFile) this.#showFile(name);
    this.#origin = origin;
    this.#lines.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const row = /** @type {HTMLElement | undefined} */ (this.#lines.children[line - 1]);
    if (!row) return;
    fill(this.#where, `Line ${line}${story === this.story ? "" : " of the refused edit"}`);
    Object.assign(row, { ariaCurrent: "location", tabIndex: -1 });
    row.scrollIntoView({ block: "center" });
    row.focus({ preventScroll: true });
  }

  /** @param {string} name */
  #showFile(name) {
    const { scrollTop } = this.#scroller;
    const story = this.#shownStory ?? this.story;
    const isSame = name === this.#shownFile;
    this.#files.value = this.#shownFile = name;
    fill(this.#where, story !== this.story && "The refused edit");
    if (!story.hasSource) fill(this.#where, "Compiled JSON has no lines to show. Serve the .ink file.");
    fill(this.#lines);
    if (story.hasSource) for (const line of linesOf(story.version.files[name])) this.#lines.append(drawLine(line));
    this.#scroller.scrollTop = isSame ? scrollTop : 0;
  }
}
