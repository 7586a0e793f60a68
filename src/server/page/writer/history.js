// Going back. The server keeps only a flow's latest state, so the page takes a save before each step of the writer's.
// Loading one is a new turn to the server, and the page then hides the turns in between.

import { pathOf } from "../common/api.js";
import { outcomeOf } from "../common/flow.js";
import { toJson } from "../common/json.js";
import { inTab } from "../common/storage.js";
import { pause } from "../common/time.js";
import { loadSave, lostPlace, withTimers } from "./saves.js";
import { SharedVariables } from "./shared.js";

/** @import { Flow } from "../common/flow.js" */
/** @typedef {{route: string, body: Record<string, Json>}} Request */

/**
 * @typedef {object} Step
 * @property {number} turn the one before it
 * @property {Json} save as the flow was then
 * @property {Variables} before the shared variables then
 * @property {Writes} writes to those
 * @property {Variables} edits the flow's own variables that the writer had set since the step before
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
  /**
   * @type {{steps: Step[], undone: [number, number][], edits: Variables, picks: number[], opening?: Writes}}
   * `edits` are those since the last step, `picks` the turns that this tab picked, and `opening` the first turn's.
   */
  #state;
  /** The last step's `writes` are being read. */
  settled = Promise.resolve();

  /**
   * @param {Flow} flow
   * @param {OpenFlow} identity
   * @param {(picks: number) => Promise<boolean>} mayUndo so many picks that were made elsewhere
   */
  constructor(flow, identity, mayUndo = async () => false) {
    super();
    this.flow = flow;
    this.start = identity.start;
    this.mayUndo = mayUndo;
    this.name = nameOfHistory(flow.world, identity);
    this.shared = new SharedVariables(flow.api, flow.world);
    this.#state = { steps: [], undone: [], edits: {}, picks: [], opening: identity.writes, ...inTab.get(this.name) };
  }

  get last() {
    return this.#state.steps.at(-1);
  }

  /** Whether all that is on show came of starting the flow, and the page knows how to do that again. */
  get isAtStart() {
    return this.start !== undefined && !this.last && this.flow.turns.every((turn) => !turn.pick || this.isUndone(turn));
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

  /** The writer's value is the one to go on from, whatever a step made of it before. @param {Variables} variables */
  noteSharedEdits(variables) {
    const { steps, opening = {} } = this.#state;
    for (const writes of [opening, ...steps.map((step) => step.writes)])
      for (const name in variables) delete writes[name];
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
    const [save, before] = await Promise.all([api.get(`${path}/save`), this.shared.read()]);
    if (this.flow.latest?.turn !== turn) return;
    await action();
    if (this.flow.latest?.turn === turn) return;

    const { steps, edits, picks } = this.#state;
    const { pick } = this.flow.turns.find((it) => it.turn === turn + 1) ?? {};
    // Somebody else may have answered first.
    if (pick && (pick.id === request?.body.id || pick.choice === request?.body.choice)) picks.push(turn + 1);
    /** @type {Step} */
    const step = { turn, save, before, writes: {}, edits, request };
    this.#state = { ...this.#state, steps: [...steps, step].slice(-MOST_STEPS), edits: {} };
    this.#store();
    // The next choices are on show, and must not wait for this.
    this.settled = this.shared.writesSince(before).then(
      (writes) => {
        step.writes = writes;
        this.#store();
      },
      () => {},
    );
  }

  /** It passes over a place that an edit has removed. */
  async back() {
    const { steps } = this.#state;
    if (steps.length === 0) throw new Error("This tab has no earlier turn of this flow to go back to");
    for (let index = steps.length - 1; index >= 0; --index)
      if (!(await lostPlace(this.flow, steps[index].save))) return void (await this.#backTo(index));
    throw new Error("An edit has removed every place that this flow could go back to. Use Replay or Go to…");
  }

  async replayLast() {
    const { steps, edits } = this.#state;
    const request = this.last?.request;
    const stayed = request && (await this.#backTo(steps.length - 1));
    if (!stayed) return;
    const variables = await this.#stillOwn(edits);
    await this.flow.api.send("PATCH", `${this.flow.path}/variables`, { variables });
    this.noteEdits(variables);
    const { id } = request.body;
    if (id && !this.flow.latest?.choice_ids?.includes(id)) throw new Error("That choice has changed. Pick again");
    const earlier = this.last;
    await this.step(request);
    await this.settled;
    if (this.last && this.last !== earlier) this.last.writes = await this.shared.countOnce(this.last.writes, stayed);
    this.#store();
  }

  /** With the same random numbers, and the variables that the writer has set. */
  async replayStart() {
    const { rng_seed: seed } = await this.flow.api.get(`${this.flow.path}/save`);
    await this.restart({ seed, variables: await this.#stillOwn(this.#state.edits) });
  }

  /** The flow keeps its id, and so its links. @param {{seed?: number, variables?: Variables}} options */
  async restart({ seed = this.start?.seed, variables = {} } = {}) {
    const { flow, shared } = this;
    if (!(await this.#undoSteps(0, 0))) return;
    const { opening } = this.#state;
    const stayed = opening && (await shared.undo(opening));
    const before = await shared.read();
    const turn = flow.latest?.turn ?? 0;
    await flow.step("restart", { ...this.start, seed, variables, turn });
    const first = flow.turns.find((it) => it.turn > turn && it.rewound);
    if (!first) throw new Error("The flow went on meanwhile. Try again");
    const writes = await shared.writesSince(before);
    // If the first start's writes are not known, they all stay.
    this.#state.opening = await shared.countOnce(writes, stayed ?? writes);
    if (!opening) delete this.#state.opening;
    this.#hide([0, first.turn], 0, variables);
  }

  /** Gives the writes of that step which stay; or nothing, if the writer thinks better of it. @param {number} index */
  async #backTo(index) {
    const { turn, before, save, edits } = this.#state.steps[index];
    const stayed = await this.#undoSteps(index, turn);
    if (!stayed) return undefined;
    // A timer that is alive would keep its own time, so each that only this flow holds is replaced.
    const shared = toJson(before);
    const renewed = withTimers(save, (id, left) => (shared.includes(`"id":${id}`) ? undefined : left));
    this.#hide([turn, await loadSave(this.flow, renewed)], index, edits);
    return stayed;
  }

  /**
   * Undoes their writes, and gives those of the first which stay; or nothing, if the writer thinks better of it.
   * @param {number} first of the steps
   * @param {number} kept the last turn that is not to be undone
   */
  async #undoSteps(first, kept) {
    await Promise.all([this.settled, this.flow.probe()]);
    const { steps, picks } = this.#state;
    const later = this.flow.turns.filter((turn) => turn.turn > kept && !this.isUndone(turn));
    const others = later.filter(({ turn, pick }) => pick && !picks.includes(turn));
    if (others.length > 0 && !(await this.mayUndo(others.length))) return undefined;
    /** @type {Writes} */
    let stayed = {};
    for (const step of steps.slice(first).reverse()) stayed = await this.shared.undo(step.writes);
    return stayed;
  }

  /** @param {[number, number]} between these turns @param {number} steps how many are kept @param {Variables} edits */
  #hide(between, steps, edits) {
    this.#state.undone.push(between);
    this.#state.steps.length = steps;
    this.#state.edits = edits;
    this.#store();
    this.flow.setStuck("");
    this.dispatchEvent(new Event("undone"));
  }

  /** Leaves out those that an edit of the story has removed, or made shared. @param {Variables} edits */
  async #stillOwn(edits) {
    const [all, shared] = await Promise.all([this.flow.api.get(`${this.flow.path}/variables`), this.shared.read()]);
    return Object.fromEntries(Object.entries(edits).filter(([name]) => name in all && !(name in shared)));
  }

  #store() {
    if (!this.flow.api.signal.aborted) inTab.set(this.name, this.#state);
    this.dispatchEvent(new Event("change"));
  }
}
