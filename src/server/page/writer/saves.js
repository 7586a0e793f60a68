// Reading and editing a flow's save, whose format docs/save-format.md gives.

import { randomText } from "../common/api.js";

/** @import { Flow } from "../common/flow.js" */

/**
 * @typedef {object} Wait
 * @property {string} condition the name of an ink function
 * @property {number} [left] in milliseconds, if it is for a timer
 * @property {string} [target] where an offer goes when its time is up
 * @property {string} [place] as `file:line`
 * @property {() => Json} skipped gives the save as it is once the wait is over
 */

/** The condition of `wait_for_timer` and `offer_for_timer`. It holds for anything but a running timer. */
const TIMER_CONDITION = "troupe_is_due";
const NANOSECONDS = 1e6;

/**
 * Gives the number of the flow's new turn, which does not say the save's lines again.
 * @param {Flow} flow
 * @param {Json} save
 * @returns {Promise<number>}
 */
export async function loadSave(flow, save) {
  const said = save.flow.said.filter((/** @type {object} */ entry) => "error" in entry);
  const { turn } = await flow.api.send("PUT", `${flow.path}/save`, { save: { ...save, flow: { ...save.flow, said } } });
  await flow.take(turn);
  return turn.turn;
}

/**
 * Why today's story cannot go on from a save, and in which knot; or nothing, if it can.
 * @param {Flow} flow
 * @param {Json} [save] or else the flow's own
 * @returns {Promise<{reason: string, knot?: string} | undefined>}
 */
export async function lostPlace(flow, save) {
  const path = `${flow.path}/save`;
  const { report } = await flow.api.send("PUT", path, { save: save ?? (await flow.api.get(path)), dry_run: true });
  return report.flows.find((/** @type {{resumed: boolean}} */ it) => !it.resumed);
}

/**
 * A copy whose timers are new ones.
 * @param {Json} save
 * @param {(id: number, left: number) => number | undefined} timeOf in milliseconds; or nothing, to keep that timer
 */
export function withTimers(save, timeOf) {
  const copy = structuredClone(save);
  const ids = new Map();
  for (const timer of copy.handles?.Timer ?? []) {
    const left = timeOf(timer.id, timer.key / NANOSECONDS);
    if (left === undefined) continue;
    const id = parseInt(randomText(6), 16);
    ids.set(timer.id, id);
    timer.id = id;
    timer.key = Math.max(Math.round(left * NANOSECONDS), 0);
  }
  return JSON.parse(JSON.stringify(copy), (name, value) =>
    name === "Handle" && value?.kind === "Timer" && ids.has(value.id) ? { ...value, id: ids.get(value.id) } : value,
  );
}

/**
 * @param {Json} save
 * @param {Json} condition a closure or a divert target, which is part of the save
 * @param {string[]} places the ids of those that led there, outermost first
 * @returns {Wait}
 */
function waitOn(save, condition, places) {
  const id = condition.Closure?.function ?? condition.DivertTarget;
  const name = save.places[id] ?? id;
  const timerId = name === TIMER_CONDITION && condition.Closure?.arguments[0]?.Handle?.id;
  const timer = save.handles?.Timer?.find((/** @type {{id: number}} */ it) => it.id === timerId);
  const written = places.map((place) => /\(([^()]+:\d+)\)$/.exec(save.places[place] ?? "")?.[1]);
  const holds = { Closure: { function: TIMER_CONDITION, arguments: [{ Int: 0 }] } };
  return {
    condition: name,
    left: timer && timer.key / NANOSECONDS,
    place: written.findLast((place) => place && !place.startsWith("troupe.ink:")),
    skipped: () =>
      timer
        ? withTimers(save, (other) => (other === timerId ? 0 : undefined))
        : JSON.parse(JSON.stringify(save, (_, value) => (value === condition ? holds : value))),
  };
}

/** What would make the flow go on by itself. @param {Json} save @returns {Wait[]} */
export function waitsIn(save) {
  const { position, choices = [], stacks = [] } = save.suspended ?? {};
  if (position) {
    const calls = (stacks[position.stack] ?? []).map((/** @type {Json} */ frame) => frame.call);
    return save.flow.status === "sleeping" ? [waitOn(save, position.operands.at(-1), [...calls, position.at])] : [];
  }
  return choices.flatMap((/** @type {Json} */ choice) => {
    const { troupe_condition: condition, troupe_target: target } = stacks[choice.stack]?.at(-1).temporaries ?? {};
    if (!target || !(condition?.Closure || condition?.DivertTarget)) return [];
    const name = save.places[target.DivertTarget];
    return [{ ...waitOn(save, condition, [choice.fork]), target: name?.includes("/") ? "" : name }];
  });
}
