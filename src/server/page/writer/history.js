// Going back. The server keeps only a flow's latest state, so the page takes a save before each step of the writer's.
// Loading one is a new turn to the server, and the page then hides the turns in between.

import { hasCode, pathOf } from "../common/api.js";
import { outcomeOf } from "../common/flow.js";
import { toJson } from "../common/json.js";
import { inTab } from "../common/storage.js";
import { pause } from "../common/time.js";
import { loadSave, withTimers } from "./saves.js";

/** @import { Flow } from "../common/flow.js" */
/** @typedef {{route: string, body: Record<string, Json>}} Request */

/**
 * @typedef {object} Step
 * @property {number} turn the one before it
 * @property {Json} save as the flow was then
 * @property {Variables} before the shared variables then
 * @property {Variables} after those that it changed, as it left them
 * @property {Request} [request] which takes it again
 */

export const MOST_STEPS = 100;
/** How long a flow is given to wake, in milliseconds. */
const WAKING_PATIENCE = 2000;

/** @param {string} world @param {OpenFlow} identity */
const nameOfHistory = (world, { flow, key }) => `history of ${pathOf(world, flow)} ${key}`;

/** @param {string} world @param {OpenFlow} identity */
export const forgetHistory = (world, identity) => inTab.set(nameOfHistory(world, identity), null);

/** It fires `change`, and `undone` when there are more turns to hide. */
export class History extends EventTarget {
  /** @type {{steps: Step[], undone: [number, number][], edits: Variables}} */
  #state;
  /** The last step's `after` is being read. */
  settled = Promise.resolve();

  /** @param {Flow} flow @param {OpenFlow} identity */
  constructor(flow, identity) {
    super();
    this.flow = flow;
    this.name = nameOfHistory(flow.world, identity);
    this.globals = `${pathOf(flow.world)}/globals`;
    this.#state = inTab.get(this.name) ?? { steps: [], undone: [], edits: {} };
  }

  get last() {
    return this.#state.steps.at(-1);
  }

  /** The flow's own variables that the writer has set since then. */
  get edits() {
    return this.#state.edits;
  }

  get isAtStart() {
    return !this.last && this.flow.turns.every((turn) => !turn.pick || this.isUndone(turn));
  }

  /** @param {Turn} turn */
  isUndone({ turn }) {
    return this.#state.undone.some(([kept, loaded]) => kept < turn && turn < loaded);
  }

  /** @param {Variables} variables */
  noteEdits(variables) {
    Object.assign(this.#state.edits, variables);
    this.#store();
  }

  /** @param {Request} request @param {Turn} [turn] which it answers */
  step(request, turn = this.flow.latest) {
    return this.record(() => this.flow.step(request.route, { ...request.body, turn: turn?.turn ?? 0 }), request);
  }

  /** @param {Json} save whose wait is over */
  skip(save) {
    return this.record(async () => {
      const turn = await loadSave(this.flow, save);
      const stillWaits =
        turn === this.flow.latest?.turn && (this.flow.latest.may_expire || outcomeOf(this.flow.latest).sleeping);
      if (stillWaits) await Promise.race([this.flow.changed(), pause(WAKING_PATIENCE)]);
    });
  }

  /** @param {() => Promise<void>} action which gives the flow a turn @param {Request} [request] */
  async record(action, request) {
    const { api, path } = this.flow;
    await this.settled;
    const turn = this.flow.latest?.turn ?? 0;
    const [save, before] = await Promise.all([api.get(`${path}/save`), api.get(this.globals)]);
    if (this.flow.latest?.turn !== turn) return;
    await action();
    if (this.flow.latest?.turn === turn) return;

    /** @type {Step} */
    const step = { turn, save, before, after: {}, request };
    this.#state = { ...this.#state, steps: [...this.#state.steps, step].slice(-MOST_STEPS), edits: {} };
    this.#store();
    // The next choices are on show, and must not wait for this.
    this.settled = api.get(this.globals).then(
      (/** @type {Variables} */ now) => {
        for (const name in before)
          if (name in now && toJson(now[name]) !== toJson(before[name])) step.after[name] = now[name];
        this.#store();
      },
      () => {},
    );
  }

  /** It passes over a place that an edit has removed. */
  async back() {
    await this.settled;
    const { steps } = this.#state;
    if (steps.length === 0) throw new Error("This tab has no earlier turn of this flow to go back to");
    for (let step; (step = steps.at(-1)); steps.pop()) {
      await this.#restoreShared(step);
      // A timer that is alive would keep its own time, so each that only this flow holds is replaced.
      const shared = toJson(step.before);
      const save = withTimers(step.save, (id, left) => (shared.includes(`"id":${id}`) ? undefined : left));
      try {
        this.#state.undone.push([step.turn, await loadSave(this.flow, save)]);
        break;
      } catch (error) {
        if (!hasCode(error, "unresumable") || steps.length === 1) throw error;
      }
    }
    steps.pop();
    this.#state.edits = {};
    this.#store();
    this.flow.setStuck("");
    this.dispatchEvent(new Event("undone"));
  }

  async replayLast() {
    const { last, edits } = this;
    if (!last?.request) return;
    await this.back();
    await this.flow.api.send("PATCH", `${this.flow.path}/variables`, { variables: edits });
    const { id } = last.request.body;
    if (id && !this.flow.latest?.choice_ids?.includes(id)) throw new Error("That choice has changed. Pick again");
    await this.step(last.request);
  }

  /** One that has changed again since is somebody else's doing, and stays. @param {Step} step */
  async #restoreShared({ before, after }) {
    const now = await this.flow.api.get(this.globals);
    const names = Object.keys(after).filter((name) => name in now && toJson(now[name]) === toJson(after[name]));
    const variables = Object.fromEntries(names.map((name) => [name, before[name]]));
    if (names.length > 0) await this.flow.api.send("PATCH", this.globals, { variables });
  }

  #store() {
    if (!this.flow.api.signal.aborted) inTab.set(this.name, this.#state);
    this.dispatchEvent(new Event("change"));
  }
}
