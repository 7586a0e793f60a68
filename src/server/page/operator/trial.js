// What a version would make of the stored worlds and flows.

import { cardHeader, count, link, scroller } from "../admin/parts.js";
import { element, fill } from "../common/dom.js";

/** @import { Api } from "../common/api.js" */

/** @param {Trial} trial */
function drawVerdict({ worlds_held_back: heldBack }) {
  if (heldBack === 0) return element("p", "verdict", "Every world would move to this version, and lose nothing.");
  return element("p", "story-warning", `${count(heldBack, "world")} would lose something, and so be held back.`);
}

/** @param {Trial} trial */
function drawFigures(trial) {
  const figures = {
    Worlds: trial.worlds,
    Flows: trial.flows,
    "Flows that would resume at an edited place": trial.approximate,
    "Flows that could not resume": trial.unresumable,
    "Flows that cannot resume now either": trial.already_unresumable,
  };
  const terms = Object.entries(figures).flatMap(([label, figure]) => [
    element("dt", {}, label),
    element("dd", {}, figure.toLocaleString("en")),
  ]);
  return element("dl", "figures", ...terms);
}

/** @param {{world: string, flow?: number}} example */
function exampleLink({ world, flow }) {
  return flow ? link(`#/worlds/${world}/${flow}`, `${world}, flow ${flow}`) : link(`#/worlds/${world}`, world);
}

/** @param {string} title @param {Record<string, number>} sentences @param {Trial["examples"]} examples */
function drawSentences(title, sentences, examples = {}) {
  const items = Object.entries(sentences).map(([sentence, times]) => {
    const links = (examples[sentence] ?? []).flatMap((example) => [" ", exampleLink(example)]);
    return element(
      "li",
      {},
      element("b", {}, `${times.toLocaleString("en")} × `),
      sentence || "the top of the story",
      links.length > 0 && element("p", "aside examples", "Such as", ...links),
    );
  });
  return items.length > 0 ? [element("h3", {}, title), element("ul", "sentences", ...items)] : [];
}

/** @type {Map<string, {trial: Trial, warnings: string[], time: Date}>} A trial reads every flow, so it is kept. */
const reports = new Map();

/** @param {string} story @param {number} version */
const pathOfVersion = (story, version) => `stories/${story}/versions/${version}`;

/** So that it is tried afresh. @param {string} story @param {number} version */
export const forgetTrial = (story, version) => reports.delete(pathOfVersion(story, version));

/** @param {Api} api @param {string} path of a version */
async function runTrial(api, path) {
  /** @type {[Trial, Version]} */
  const [trial, { warnings }] = await Promise.all([api.compute(`${path}/trial`), api.get(path)]);
  const report = { trial, warnings, time: new Date() };
  reports.set(path, report);
  return report;
}

/** @param {HTMLElement} card @param {Api} api @param {string} story @param {number} version */
export async function showTrial(card, api, story, version) {
  const path = pathOfVersion(story, version);
  const { trial, warnings, time } = reports.get(path) ?? (await runTrial(api, path));
  const title = `Trial of version ${version}`;
  const body = scroller(
    title,
    drawVerdict(trial),
    drawFigures(trial),
    ...drawSentences("Losses", trial.losses, trial.examples),
    ...drawSentences("Changes that lose nothing", trial.adjustments, trial.examples),
    ...drawSentences("Flows whose place is gone, by knot", trial.unresumable_by_knot),
    warnings.length > 0 && element("h3", {}, "Compiler warnings"),
    element("pre", {}, warnings.join("\n")),
  );
  fill(card, cardHeader(title, `At ${time.toLocaleTimeString()}. A trial changes nothing.`), body);
  body.focus();
}
