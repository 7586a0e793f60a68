// Plays the steps of one of the checker's findings, as flows of a new world.

import { ignoring, pathOf, randomText } from "../common/api.js";
import { Flow, outcomeOf } from "../common/flow.js";
import { toJson, toNumber } from "../common/json.js";
import { pause } from "../common/time.js";
import { letterOf } from "./finding.js";
import { startFlow } from "./flows.js";
import { History, MOST_STEPS } from "./history.js";
import { loadSave, withTimers } from "./saves.js";

/** @import { Api } from "../common/api.js" */

/** How often to look whether a flow has woken, and for how long between looks, in milliseconds. */
const WAKING_LOOKS = 40;
const WAKING_REST = 50;

/** One of the finding's flows. It wakes by itself, perhaps before the step that says so. */
class Replayed {
  /** The turn that the steps have come to. */
  #turn = 1;
  #history;

  /** @param {Flow} flow @param {OpenFlow} identity */
  constructor(flow, identity) {
    this.flow = flow;
    this.identity = identity;
    this.#history = new History(flow, identity);
  }

  /**
   * Gives whether it could be taken.
   * @param {FindingStep} step
   * @param {Record<string, Json[]>} answers
   * @param {boolean} undoable so that the writer can go back over it
   */
  async take({ pick, answers: [answer = 0] = [] }, answers, undoable) {
    const { flow } = this;
    const turn = this.#turn++;
    const { call } = outcomeOf(flow.turns.findLast((it) => it.turn === turn) ?? flow.turns[0]);
    /** @param {string} route @param {Record<string, Json>} body */
    const send = (route, body) => {
      const step = () => flow.step(route, { ...body, turn });
      return undoable ? this.#history.record(step, { route, body }).then(() => this.#history.settled) : step();
    };
    if (pick) await send("choose", { choice: pick });
    else if (call) await send("resolve", { result: answers[call]?.[answer] ?? null });
    for (let looks = 0; flow.latest?.turn === turn && looks < WAKING_LOOKS; ++looks) {
      await pause(WAKING_REST);
      await flow.probe();
    }
    return flow.latest?.turn !== turn;
  }

  /** The server's clock cannot be moved on, so the flow's timers are moved back. @param {number} milliseconds */
  async wait(milliseconds) {
    const save = await this.flow.api.get(`${this.flow.path}/save`);
    if (!save.handles?.Timer) return;
    await this.flow.probe();
    if (this.flow.latest?.turn !== this.#turn) return;
    const before = outcomeOf(this.flow.latest);
    const later = withTimers(save, (_, left) => left - milliseconds);
    await loadSave(this.flow, later);
    // If the time is up, the load's turn is the one in which the flow wakes, and a step will account for that.
    const loaded = this.flow.turns.find(({ turn }) => turn === this.#turn + 1);
    if (toJson(loaded?.events) === toJson([before])) ++this.#turn;
  }
}

/**
 * Where random numbers are shared, only an import can give the world a seed.
 * @param {Api} api
 * @param {string} world
 * @param {Version} version
 * @param {number} seed
 */
function makeWorld(api, world, { story, scope }, seed) {
  if (scope !== "shared") return api.send("PUT", pathOf(world), { story });
  const entries = [{ version: 2, rng_seed: seed, previous_random: 0 }];
  return api.send("PUT", `${pathOf(world)}/save`, {
    story,
    save: { troupe_world: 1, open: false, entries, flows: [], handles: [] },
  });
}

/**
 * It stops short if a step cannot be taken, and is then not `faithful`.
 * @param {Api} api
 * @param {SeededFinding} finding
 * @param {Check} check
 */
export async function replay(api, finding, { version, answers }) {
  const world = `finding-${randomText(3)}`;
  await makeWorld(api, world, version, finding.seeds[0]);
  /** @type {Map<number, Replayed>} */
  const flows = new Map();

  /** @param {FindingStep} step @param {boolean} undoable */
  async function take(step, undoable) {
    if (step.flow === undefined) {
      for (const flow of flows.values()) await flow.wait(toNumber(step.wait) * 1000);
      return true;
    }
    const known = flows.get(step.flow);
    if (known)
      return (await known.take(step, answers, undoable).catch(ignoring("wrong_state", "invalid_argument"))) ?? false;
    const identity = await startFlow(api, world, { seed: finding.seeds[step.flow] }, letterOf(finding, step.flow));
    const flow = new Flow(api, world, identity.flow);
    flows.set(step.flow, new Replayed(flow, identity));
    await flow.read();
    return true;
  }

  let faithful = true;
  for (const [index, step] of finding.steps.entries())
    faithful &&= await take(step, finding.steps.length - index <= MOST_STEPS);
  const faulty = flows.get(finding.flow);
  const last = faulty?.flow.latest;
  if (finding.kind === "error") faithful &&= Boolean(last && outcomeOf(last).error);
  const { kind, message, file, line, knot } = finding;
  if (faithful && last) faulty.identity.fault = { kind, message, file, line, knot, turn: last.turn };
  return { world, faithful, flows: [...flows.values()].map((flow) => flow.identity) };
}
