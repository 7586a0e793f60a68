// One flow's turns, kept as the server has them.

import { hasCode, pathOf } from "./api.js";

/** @import { Api } from "./api.js" */

/** The event that says what the flow waits for. @param {Turn} turn @returns {StoryEvent} */
export const outcomeOf = (turn) => turn.events.at(-1) ?? {};

/** @param {Turn | undefined} known @param {Turn} read */
const keptIfAlike = (known, read) =>
  known && JSON.stringify(known.events) === JSON.stringify(read.events) ? known : read;

/** It fires `change` when `turns` or `stuck` has changed. A turn that is the same stays the same object. */
export class Flow extends EventTarget {
  /** @type {Turn[]} */
  turns = [];
  /** Why this version of the story cannot go on with it, or else empty. */
  stuck = "";
  /** Changes take turns, so that a slow reading of the transcript cannot undo a later turn. */
  #queue = Promise.resolve();

  /** @param {Api} api @param {string} world @param {number} id */
  constructor(api, world, id) {
    super();
    this.api = api;
    this.world = world;
    this.id = id;
    this.path = pathOf(world, id);
  }

  get latest() {
    return this.turns.at(-1);
  }

  /** All of it, since another language, a corrected translation or a restored database changes old turns too. */
  read() {
    return this.#inTurn(() => this.#readAll());
  }

  /** @param {Turn} turn from an answer or a stream, in any order */
  take(turn) {
    return this.#inTurn(async () => {
      const next = (this.latest?.turn ?? 0) + 1;
      if (turn.turn > next) await this.#readAll();
      else if (turn.turn === next) this.#set([...this.turns, turn]);
    });
  }

  /** Has the server load the flow, and so learns whether it can go on. */
  async probe() {
    try {
      await this.take(await this.api.get(this.path));
      this.setStuck("");
    } catch (error) {
      if (!hasCode(error, "unresumable")) throw error;
      this.setStuck(/** @type {Error} */ (error).message);
    }
  }

  /** @param {string} name of an event on a stream @param {Json} data */
  async hear(name, data) {
    if (name === "gap") await this.read();
    if (name === "turn") await this.take(data);
    if (name === "unresumable" || name === "resumed" || (name === "gap" && this.stuck)) await this.probe();
  }

  /** @param {string} reason */
  setStuck(reason) {
    if (reason === this.stuck) return;
    this.stuck = reason;
    this.dispatchEvent(new Event("change"));
  }

  /** @returns {Promise<unknown>} */
  changed() {
    return new Promise((go) => this.addEventListener("change", go, { once: true }));
  }

  /**
   * Answers a turn. It ends when the flow has gone on, by this answer or another's, even if only a stream says so.
   * @param {string} route
   * @param {{turn: number} & Record<string, Json>} body
   */
  async step(route, body) {
    const ask = async () => {
      try {
        await this.take(await this.api.send("POST", `${this.path}/${route}`, body));
      } catch (error) {
        if (!hasCode(error, "stale", "unresumable")) throw error;
        await this.read();
        await this.probe();
      }
    };
    await Promise.race([ask(), this.changed()]);
  }

  /** @param {string} language */
  async setLanguage(language) {
    await this.api.send("PUT", `${this.path}/language`, { language });
    await this.read();
  }

  /** @param {() => Promise<void>} change */
  #inTurn(change) {
    const done = this.#queue.then(change);
    this.#queue = done.catch(() => {});
    return done;
  }

  async #readAll() {
    /** @type {Turn[]} */
    const turns = await this.api.getAll(`${this.path}/transcript`, "turns");
    const known = new Map(this.turns.map((turn) => [turn.turn, turn]));
    this.#set(turns.map((turn) => keptIfAlike(known.get(turn.turn), turn)));
  }

  /** @param {Turn[]} turns */
  #set(turns) {
    if (turns.length === this.turns.length && turns.every((turn, index) => turn === this.turns[index])) return;
    this.turns = turns;
    this.dispatchEvent(new Event("change"));
  }
}
