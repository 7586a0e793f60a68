// What the buttons that undo and repeat a flow's turns do, in each state that the flow can be in.

import { ask } from "../admin/forms.js";
import { count } from "../admin/parts.js";
import { element } from "../common/dom.js";
import { lostPlace } from "./saves.js";

/** @import { History } from "./history.js" */
/** @import { Story } from "./story.js" */

/** @param {string} name of the flow @param {number} picks */
export function askToUndo(name, picks) {
  const warning =
    `This would undo ${count(picks, "pick")} that this tab did not make. If a player is in ${name}, they lose ` +
    "that progress, and their page tells them that the story has been moved.";
  return ask("Undo somebody else's picks?", "Undo them", () => {}, element("p", {}, warning));
}

/** @param {History} history */
export const canReplay = ({ last, isAtStart, flow }) => Boolean(last?.request || isAtStart || flow.stuck);

/** @param {History} history @param {Story} story */
const hasItsStart = ({ start }, story) => !start?.knot || story.knots.includes(start.knot);

/** @param {History} history @param {Story} story */
export async function restart(history, story) {
  if (!hasItsStart(history, story))
    throw new Error(`The flow started at ${history.start?.knot}, which is gone. Use Go to…, or start a new flow`);
  await history.restart();
}

/**
 * Takes the last step again. If an edit has removed the place for that, the flow goes to the top of the knot.
 * @param {History} history
 * @param {Story} story
 * @param {(suggested: string) => unknown} askToJump
 */
export async function replayTurn(history, story, askToJump) {
  const { flow, last } = history;
  if (history.isAtStart && hasItsStart(history, story)) return history.replayStart();
  const lost = last?.request && (await lostPlace(flow, last.save));
  if (last?.request && !lost) return history.replayLast();
  if (last?.request?.route === "jump" && story.knots.includes(last.request.body.knot))
    return history.step(last.request);

  const { knot = "" } = lost ?? (await lostPlace(flow)) ?? {};
  if (!story.knots.includes(knot)) await askToJump("");
  else if (story.scopes.get(knot)?.parameters) await askToJump(knot);
  else await history.step({ route: "jump", body: { knot } });
}
