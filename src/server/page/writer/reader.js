// A flow as the writer plays it. Each line leads to its place, and the writer stands in for the game.

import { Inspector } from "../admin/inspector.js";
import { button } from "../common/button.js";
import { element } from "../common/dom.js";
import { outcomeOf } from "../common/flow.js";
import { explain, reportUnlessPassing } from "../common/notices.js";
import { callForm } from "./call.js";
import { describeFault } from "./finding.js";
import { locateLines } from "./locate.js";
import { lostPlace } from "./saves.js";
import { drawWaits } from "./waits.js";

/** @import { Flow } from "../common/flow.js" */
/** @import { History } from "./history.js" */
/** @import { SourcePanel } from "./source.js" */

export class WritersReader extends Inspector {
  /** @type {OpenFlow["fault"]} */
  fault;
  /** @type {WeakMap<Element, Turn>} */
  #turnOf = new WeakMap();
  /** @type {HTMLElement | undefined} */
  #tabStop;
  #back = button({}, () => this.goBack(), "Go back a turn");

  /**
   * @param {Flow} flow
   * @param {Element} scroller
   * @param {History} history
   * @param {SourcePanel} source
   * @param {{goTo: () => unknown, replay: () => unknown}} remedies for a flow that cannot go on
   */
  constructor(flow, scroller, history, source, remedies) {
    super(flow, scroller);
    this.history = history;
    this.source = source;
    this.remedies = remedies;
    this.#back.hidden = !history.last;
    history.addEventListener("change", () => (this.#back.hidden = !history.last));
    history.addEventListener("undone", () => {
      this.draw();
      this.showLatest();
    });
    this.root.addEventListener("keydown", (event) => this.#moveAmongPlaces(event));
  }

  goBack() {
    return this.act(() => this.history.back());
  }

  /** Finds each line again, in a story that has been edited. */
  showPlaces() {
    for (const block of this.transcript.children) this.#addPlaces(block);
    this.draw();
  }

  /** @override */
  turns() {
    return this.flow.turns.filter((turn) => !this.history.isUndone(turn));
  }

  /** The turns that were undone are hidden instead. @override */
  drawRewind() {
    return null;
  }

  /** @param {string} message @override */
  drawMessage(message) {
    return this.source.withLinks(message);
  }

  /** @param {Turn} turn @override */
  drawTurn(turn) {
    const block = super.drawTurn(turn);
    const { fault } = this;
    // A story error is on show already.
    if (fault?.turn === turn.turn && fault.kind !== "error")
      block.append(element("p", "story-error", "The checker's finding: ", ...describeFault(fault, this.source)));
    this.#turnOf.set(block, turn);
    this.#addPlaces(block);
    return block;
  }

  /** @param {Turn} turn @param {Choice} choice @param {number} number @override */
  drawChoice(turn, choice, number) {
    const item = super.drawChoice(turn, choice, number);
    item.append(this.#placeButton(this.source.story.byId.get(turn.choice_ids?.[number - 1] ?? "")) ?? "");
    return item;
  }

  /** @param {Turn} turn @returns {Content[]} @override */
  drawPrompt(turn) {
    const outcome = outcomeOf(turn);
    const { playable, flow, history } = this;
    if (flow.stuck || outcome.error) {
      const remedies = [
        flow.stuck && button({}, this.remedies.replay, "Replay with the edit"),
        this.#back,
        button({}, this.remedies.goTo, "Go on from a knot…"),
      ];
      return [flow.stuck && this.#drawLoss(), playable && element("div", "buttons", ...remedies)];
    }
    if (outcome.call && playable)
      return [callForm(outcome, (body) => this.act(() => history.step({ route: "resolve", body }, turn)))];
    if (!outcome.sleeping && !turn.may_expire) return super.drawPrompt(turn);
    const skip = playable ? (/** @type {Json} */ save) => this.act(() => history.skip(save)) : null;
    return [outcome.choices && super.drawPrompt(turn)[0], drawWaits(flow, this.source, skip)];
  }

  /** By its id, the choice can be taken again after an edit. @param {Turn} turn @param {number} choice @override */
  choose(turn, choice) {
    const again = { route: "choose", body: { id: turn.choice_ids?.[choice - 1] } };
    return this.history.record(() => super.choose(turn, choice), again);
  }

  /** The server's own message has cures for a back end, and not for a writer. */
  #drawLoss() {
    const root = element("p", "story-error", "An edit has removed this flow's place. It keeps its variables.");
    lostPlace(this.flow).then((lost) => lost && root.append(`\n${explain(lost.reason)}`), reportUnlessPassing);
    return root;
  }

  /** @param {Place | undefined} place */
  #placeButton(place) {
    if (!place?.line) return null;
    return Object.assign(this.source.link(place, `${place.line}`), { className: "place", tabIndex: -1 });
  }

  /** @param {Element} block */
  async #addPlaces(block) {
    let turn = /** @type {Turn} */ (this.#turnOf.get(block));
    try {
      const query = { after: turn.turn - 1, limit: 1, language: "" };
      // The words to look for are the source's.
      if (turn.language) [turn = turn] = (await this.flow.api.get(`${this.flow.path}/transcript`, query)).turns;
    } catch (error) {
      return reportUnlessPassing(error);
    }
    for (const old of block.querySelectorAll(".place")) old.remove();
    const places = locateLines(this.source.story, turn);
    block.querySelectorAll(".line").forEach((line, index) => line.append(this.#placeButton(places[index]) ?? ""));
    const pick = this.source.story.byId.get(turn.pick?.id ?? "");
    block.querySelector(".picked:not(.line)")?.append(this.#placeButton(pick) ?? "");
    this.#makeTabStop(/** @type {HTMLElement | undefined} */ (block.querySelector(".place") ?? undefined));
  }

  /**
   * The transcript's places are one stop for Tab between them, or each line would be one.
   * @param {HTMLElement} [place]
   */
  #makeTabStop(place) {
    if (!place) return;
    if (this.#tabStop) this.#tabStop.tabIndex = -1;
    (this.#tabStop = place).tabIndex = 0;
  }

  /** @param {KeyboardEvent} event */
  #moveAmongPlaces(event) {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    const places = /** @type {HTMLElement[]} */ (step ? [...this.root.querySelectorAll(".place")] : []);
    const index = places.findIndex((place) => place === event.target);
    if (!step || index < 0) return;
    event.preventDefault();
    places[index + step]?.focus();
  }
}
