// The operator's page of stories: their names, the versions of one, and the trial of one of those.

import { storyNames } from "../admin/lookups.js";
import { link, placeholder } from "../admin/parts.js";
import { element, fill, keyedRows } from "../common/dom.js";
import { reportUnlessPassing } from "../common/notices.js";
import { repeat } from "../common/time.js";
import { forgetTrial, showTrial } from "./trial.js";
import { VersionList } from "./version-list.js";

/** @import { Api } from "../common/api.js" */

/** In milliseconds. No stream tells of an upload. */
const REFRESH_REST = 2000;

class StoriesView {
  #rows = element("ul", { className: "rows", ariaLabel: "Stories" });
  #showRows = keyedRows(this.#rows, (story) => story, this.#row.bind(this));
  #storyCard = element("section", { className: "card story", ariaLabel: "Versions" });
  #trialCard = element("section", { className: "card trial", ariaLabel: "Trial" });
  /** @type {string | undefined} The story in the address. */
  #asked;
  /** @type {VersionList | undefined} */
  #versions;
  #api;
  /** For what is at this address. */
  #addressApi;

  /** @param {HTMLElement} main @param {Api} api */
  constructor(main, api) {
    this.#api = api;
    this.#addressApi = api.branch();
    const index = element("section", "card index", element("header", {}, element("h1", {}, "Stories")), this.#rows);
    fill(main, element("div", "columns", index, this.#storyCard, this.#trialCard));
    repeat(REFRESH_REST, api.signal, () => this.#read().catch(reportUnlessPassing));
  }

  /** @param {string[]} path */
  async go([story, version]) {
    this.#addressApi.stop();
    const api = (this.#addressApi = this.#api.branch());
    this.#asked = story;
    fill(this.#trialCard, placeholder("Try a version to see what it would make of every stored world and flow."));
    await this.#read();
    if (this.#versions && Number(version) > 0) await showTrial(this.#trialCard, api, story, Number(version));
  }

  async #read() {
    const stories = await storyNames(this.#addressApi);
    const name = this.#asked || stories[0];
    if (name !== this.#versions?.story) this.#open(name, stories.includes(name));
    this.#showRows(stories);
    await this.#versions?.read();
  }

  /** @param {string} story @param {boolean} exists */
  #open(story, exists) {
    this.#versions?.api.stop();
    this.#trialCard.hidden = !exists;
    const tryVersion = (/** @type {number} */ version) => this.#try(story, version);
    this.#versions = exists ? new VersionList(this.#storyCard, this.#api.branch(), story, tryVersion) : undefined;
    const absence = story ? `There is no story named “${story}”.` : "The server has no story yet.";
    if (!exists && this.#storyCard.textContent !== absence) fill(this.#storyCard, placeholder(absence));
  }

  /** The report has an address, for the browser's Back to return to. @param {string} story @param {number} version */
  #try(story, version) {
    const address = `#/stories/${story}/${version}`;
    if (location.hash !== address) history.pushState(null, "", address);
    forgetTrial(story, version);
    return this.go([story, `${version}`]);
  }

  /** @param {string} story @returns {Row<string>} */
  #row(story) {
    const anchor = link(`#/stories/${story}`, story);
    const show = () => (anchor.ariaCurrent = story === this.#versions?.story ? "true" : null);
    return { root: element("li", {}, anchor), show };
  }
}

/** @param {HTMLElement} main @param {Api} api @returns {View} */
export const storiesView = (main, api) => new StoriesView(main, api);
