// What a step does to a world's shared variables, which a flow's save does not hold.

import { pathOf } from "../common/api.js";
import { toJson } from "../common/json.js";

/** @import { Api } from "../common/api.js" */

/** @param {Json} one @param {Json} other */
const isSame = (one, other) => toJson(one) === toJson(other);

export class SharedVariables {
  /** @param {Api} api @param {string} world */
  constructor(api, world) {
    this.api = api;
    this.path = `${pathOf(world)}/globals`;
  }

  /** @returns {Promise<Variables>} */
  read() {
    return this.api.get(this.path);
  }

  /** @param {Variables} before @returns {Promise<Writes>} */
  async writesSince(before) {
    const now = await this.read();
    const names = Object.keys(before).filter((name) => name in now && !isSame(now[name], before[name]));
    return Object.fromEntries(names.map((name) => [name, { before: before[name], after: now[name] }]));
  }

  /**
   * One that has changed again since is somebody else's doing, and stays.
   * @param {Writes} writes
   * @returns {Promise<Writes>} those that stay
   */
  async undo(writes) {
    if (Object.keys(writes).length === 0) return {};
    const now = await this.read();
    const known = Object.entries(writes).filter(([name]) => name in now);
    await this.#revert(known.filter(([name, { after }]) => isSame(now[name], after)));
    return Object.fromEntries(known.filter(([name, { after }]) => !isSame(now[name], after)));
  }

  /**
   * For a step that has been taken again: reverts each write that stays from the first time, or it would count twice.
   * @param {Writes} writes of the second time
   * @param {Writes} stayed
   * @returns {Promise<Writes>} those that the step has now made
   */
  async countOnce(writes, stayed) {
    await this.#revert(Object.entries(writes).filter(([name]) => name in stayed));
    return { ...writes, ...stayed };
  }

  /** @param {[string, Writes[string]][]} writes */
  async #revert(writes) {
    const variables = Object.fromEntries(writes.map(([name, { before }]) => [name, before]));
    if (writes.length > 0) await this.api.send("PATCH", this.path, { variables });
  }
}
