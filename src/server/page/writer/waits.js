// What a flow that is asleep, or whose offer has a limit, is waiting for.

import { button } from "../common/button.js";
import { element, fill, setText } from "../common/dom.js";
import { reportUnlessPassing } from "../common/notices.js";
import { waitsIn } from "./saves.js";

/** @import { Flow } from "../common/flow.js" */
/** @import { Wait } from "./saves.js" */
/** @import { SourcePanel } from "./source.js" */

/** Such as "1:30", counting down for as long as it is on the page. @param {number} due as `Date.now` gives it */
export function countdown(due) {
  const shown = element("span", { role: "timer" });
  const tick = () => {
    const seconds = Math.max(Math.ceil((due - Date.now()) / 1000), 0);
    const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
    const padded = (/** @type {number} */ number) => `${number}`.padStart(2, "0");
    setText(shown, `${hours > 0 ? `${hours}:${padded(minutes)}` : minutes}:${padded(seconds % 60)}`);
    if (seconds > 0) setTimeout(() => shown.isConnected && tick(), 500);
  };
  tick();
  return shown;
}

/** @param {Wait} wait @param {SourcePanel} source @returns {Content[]} */
function describe({ condition, left, target, place }, source) {
  const declared = source.story.scopes.get(condition);
  const name = element("code", {}, `${condition}()`);
  const lead = target === undefined ? "Asleep until " : `The story goes ${target ? `to ${target}` : "on"} when `;
  const until =
    left === undefined
      ? [declared ? source.link(declared, name) : name, " is true"]
      : ["a timer runs out, in ", countdown(Date.now() + left)];
  const where = place ? [" ", element("span", "unbroken", ...source.withLinks(`(${place}).`))] : ["."];
  return [lead, ...until, ...where];
}

/**
 * @param {Flow} flow
 * @param {SourcePanel} source
 * @param {((save: Json) => unknown) | null} load a save in which a wait is over, if the flow may be played
 */
export function drawWaits(flow, source, load) {
  const isOffer = flow.latest?.may_expire;
  const root = element("div", "waits", element("p", {}, isOffer ? "The offer has a limit." : "Asleep."));
  const read = async () => waitsIn(await flow.api.get(`${flow.path}/save`));

  /** The save is read again, since the writer may have set a variable meanwhile. @param {number} index */
  async function skip(index) {
    const wait = (await read())[index];
    if (wait) await load?.(wait.skipped());
  }

  /** @param {Wait} wait @param {number} index */
  function drawWait(wait, index) {
    const text = element("span", {}, ...describe(wait, source));
    return element("p", {}, text, load && button({}, () => skip(index), "Skip the wait"));
  }

  read().then((waits) => {
    if (waits.length > 0) fill(root, ...waits.map(drawWait));
    else if (!isOffer) fill(root, element("p", {}, "Asleep until one of its choices is on offer again."));
  }, reportUnlessPassing);
  return root;
}
