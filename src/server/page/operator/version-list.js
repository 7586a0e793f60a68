// A story's versions, newest first.

import { cardHeader, count } from "../admin/parts.js";
import { button } from "../common/button.js";
import { element, fill, keyedRows, setText } from "../common/dom.js";

/** @import { Api } from "../common/api.js" */
/** @typedef {{version: number, digest: string, created: number}} VersionSummary */

const VERSIONS_SHOWN = 50;

export class VersionList {
  /** @type {VersionSummary[]} Oldest first. A version never changes, so only those after the last are asked for. */
  #versions = [];
  #active = 0;
  #limit = VERSIONS_SHOWN;
  #rows = element("tbody");
  #showRows = keyedRows(this.#rows, ({ version }) => version, this.#row.bind(this));
  #refusal = element("p", { className: "story-error", hidden: true });
  #more = button(
    { className: "quiet", hidden: true },
    () => this.#show(this.#limit + VERSIONS_SHOWN),
    "Older versions",
  );
  #note;

  /**
   * @param {HTMLElement} card
   * @param {Api} api
   * @param {string} story
   * @param {(version: number) => unknown} tryVersion
   */
  constructor(card, api, story, tryVersion) {
    this.api = api;
    this.story = story;
    this.tryVersion = tryVersion;
    const header = cardHeader(story, "");
    this.#note = /** @type {Element} */ (header.querySelector(".aside"));
    const headings = ["Version", "Stored", "Digest", "Trial"].map((name) => element("th", { scope: "col" }, name));
    const table = element("table", "versions", element("thead", {}, element("tr", {}, ...headings)), this.#rows);
    fill(card, header, element("div", "scroller", this.#refusal, table, this.#more));
  }

  async read() {
    const [path, known] = [`stories/${this.story}`, this.#versions];
    const [active, added] = await Promise.all([
      this.api.get(path),
      this.api.getAll(`${path}/versions`, "versions", known.at(-1)?.version),
    ]);
    const behind = active.worlds_behind > 0 ? `; ${count(active.worlds_behind, "world")} held back` : "";
    setText(this.#note, active.name + behind);
    setText(this.#refusal, active.error ? `The last edit was refused: ${active.error}` : "");
    this.#refusal.hidden = !active.error;
    [this.#versions, this.#active] = [[...known, ...added], active.version];
    this.#show(this.#limit);
  }

  /** @param {number} limit */
  #show(limit) {
    this.#limit = limit;
    this.#showRows(this.#versions.slice(-limit).reverse());
    this.#more.hidden = this.#versions.length <= limit;
  }

  /** @param {VersionSummary} summary @returns {Row<VersionSummary>} */
  #row({ version, digest, created }) {
    const mark = element("span", "status active", "active");
    const cells = [
      new Date(created).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" }),
      element("code", { title: digest }, digest.slice(0, 8)),
      button({ ariaLabel: `Try version ${version}` }, () => this.tryVersion(version), "Try"),
    ];
    const number = element("th", { scope: "row" }, `${version} `, mark);
    const root = element("tr", {}, number, ...cells.map((cell) => element("td", {}, cell)));
    return { root, show: () => (mark.hidden = version !== this.#active) };
  }
}
