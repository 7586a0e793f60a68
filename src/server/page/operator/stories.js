// The operator's page of stories: their names, the versions of one, and the trial of one of those.

import { storyNames } from "../admin/lookups.js";
import { cardHeader, count, placeholder } from "../admin/parts.js";
import { button } from "../common/button.js";
import { element, fill } from "../common/dom.js";
import { showTrial } from "./trial.js";

/** @import { Api } from "../common/api.js" */
/** @typedef {{version: number, digest: string, created: number, active: boolean}} VersionSummary */

const VERSIONS_SHOWN = 50;

/** @param {VersionSummary} summary @param {(version: number) => unknown} tryVersion */
function versionRow({ version, digest, created, active }, tryVersion) {
  const number = element("th", { scope: "row" }, `${version} `, active && element("span", "status active", "active"));
  const cells = [
    new Date(created).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" }),
    element("code", { title: digest }, digest.slice(0, 8)),
    button({ ariaLabel: `Try version ${version}` }, () => tryVersion(version), "Try"),
  ];
  return element("tr", {}, number, ...cells.map((cell) => element("td", {}, cell)));
}

/**
 * The newest, and a button for more.
 * @param {VersionSummary[]} versions
 * @param {(version: number) => unknown} tryVersion
 */
function drawVersions(versions, tryVersion) {
  const unshown = versions.toReversed();
  const headings = ["Version", "Stored", "Digest", "Trial"].map((name) => element("th", { scope: "col" }, name));
  const rows = element("tbody");
  const more = button("quiet", showMore, "Older versions");
  function showMore() {
    rows.append(...unshown.splice(0, VERSIONS_SHOWN).map((version) => versionRow(version, tryVersion)));
    more.hidden = unshown.length === 0;
  }
  showMore();
  return [element("table", "versions", element("thead", {}, element("tr", {}, ...headings)), rows), more];
}

/** @param {HTMLElement} card @param {Api} api @param {string} story @param {(version: number) => unknown} tryVersion */
async function showVersions(card, api, story, tryVersion) {
  const path = `stories/${story}`;
  const [active, versions] = await Promise.all([api.get(path), api.getAll(`${path}/versions`, "versions")]);
  const behind = active.worlds_behind > 0 ? `; ${count(active.worlds_behind, "world")} held back` : "";
  const refusal = active.error && element("p", "story-error", `The last edit was refused: ${active.error}`);
  const body = element("div", "scroller", refusal, ...drawVersions(versions, tryVersion));
  fill(card, cardHeader(story, active.name + behind), body);
}

/** @param {string} story @param {boolean} isOpen */
function storyRow(story, isOpen) {
  return element("li", {}, element("a", { href: `#/stories/${story}`, ariaCurrent: isOpen ? "true" : null }, story));
}

/** @param {HTMLElement} main @param {Api} api @returns {View} */
export function storiesView(main, api) {
  const rows = element("ul", { className: "rows", ariaLabel: "Stories" });
  const index = element("section", "card index", element("header", {}, element("h1", {}, "Stories")), rows);
  const storyCard = element("section", { className: "card story", ariaLabel: "Versions" });
  const trialCard = element("section", { className: "card trial", ariaLabel: "Trial" });
  fill(main, element("div", "columns", index, storyCard, trialCard));

  let storyApi = api.branch();
  return {
    async go([asked]) {
      storyApi.stop();
      const reading = (storyApi = api.branch());
      const stories = await storyNames(reading);
      const name = asked ?? stories[0];
      fill(rows, ...stories.map((story) => storyRow(story, story === name)));
      fill(trialCard, placeholder("Try a version to see what it would make of every stored world and flow."));
      trialCard.hidden = !stories.includes(name);
      if (!trialCard.hidden)
        return showVersions(storyCard, reading, name, (version) => showTrial(trialCard, reading, name, version));
      fill(storyCard, placeholder(asked ? `There is no story named “${asked}”.` : "The server has no story yet."));
    },
  };
}
