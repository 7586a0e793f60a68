// A flow on the page: its transcript, and under that whatever it waits for.

import { button } from "./button.js";
import { announce, aside, element, fill, keyedRows } from "./dom.js";
import { outcomeOf } from "./flow.js";
import { clearBriefNotices, reportIn } from "./notices.js";
import { words } from "./words.js";

/** @import { Flow } from "./flow.js" */

/** The room above a turn that has been scrolled to, in pixels. */
const HEADROOM = 28;

/** @param {Choice} choice @param {number} number from 1 */
export function choiceLabel({ text }, number) {
  return [element("span", "number", String(number)), " ", element("span", {}, text)];
}

/** It shows what a player may see. A subclass may show more. */
export class Reader {
  transcript = element("div", "transcript");
  prompt = element("div", { className: "prompt", tabIndex: -1 });
  #cutShort = element("p", { className: "aside", hidden: true }, words.earlierTurnsGone);
  #remark = element("p", { className: "remark", role: "alert" });
  root = element("div", "reader", this.#cutShort, this.transcript, this.#remark, this.prompt);

  #showTurns = keyedRows(this.transcript, (/** @type {Turn} */ turn) => turn, this.#row.bind(this));
  /** @type {Element | undefined} The first of those that the latest change has added. */
  #firstNew;
  /** @type {Turn | undefined} */
  #prompted;
  #acting = false;

  /** @param {Flow} flow @param {Element} scroller which has the root in it */
  constructor(flow, scroller) {
    this.flow = flow;
    this.scroller = scroller;
    flow.addEventListener("change", () => this.draw());
  }

  /** The turns to show. */
  turns() {
    return this.flow.turns;
  }

  /** @param {StoryEvent} event @returns {Content} */
  drawEvent(event) {
    return event.line ? element("p", { className: "line", dir: "auto" }, event.line) : null;
  }

  /** What stands before a turn that does not follow from the last. @returns {Content} */
  drawRewind() {
    return element("p", { className: "rewound", lang: document.documentElement.lang }, words.rewound);
  }

  /** @param {Turn} turn @returns {HTMLElement} */
  drawTurn(turn) {
    const { pick, refused, events } = turn;
    const parts = [turn.rewound && this.drawRewind(), ...events.map((event) => this.drawEvent(event))];
    const block = element("div", { className: "turn", tabIndex: -1 }, ...parts);
    if (!pick) return block;
    // Unless they are in brackets, ink says a choice's words itself.
    const isEchoed = events.find((event) => event.line)?.line?.startsWith(pick.text);
    const { lang } = document.documentElement;
    if (refused) block.prepend(element("p", { className: "aside", lang }, words.refused(pick.text)));
    else if (pick.text && isEchoed) block.querySelector(".line")?.classList.add("picked");
    else if (pick.text) block.prepend(element("p", { className: "picked", dir: "auto" }, pick.text));
    return block;
  }

  /** @param {Turn} turn @param {Choice} choice @param {number} number from 1 @returns {HTMLElement} */
  drawChoice(turn, choice, number) {
    const pick = () => this.#pick(turn, number);
    return element("li", {}, button({ className: "choice", dir: "auto" }, pick, ...choiceLabel(choice, number)));
  }

  /** @param {Turn} turn @returns {Content[]} */
  drawPrompt(turn) {
    const { choices, end, error } = outcomeOf(turn);
    if (this.flow.stuck) return [aside(words.stuck)];
    if (end) return [element("p", "ending", words.end)];
    if (error) return [aside(words.faulted)];
    if (!choices) return [aside(words.waiting)];
    const items = choices.map((choice, index) => this.drawChoice(turn, choice, index + 1));
    const list = element("ol", { className: "choices", ariaLabel: words.choices }, ...items);
    if (turn.language) list.lang = turn.language;
    return [list, turn.may_expire && aside(words.mayExpire)];
  }

  /** @param {Turn} turn @param {number} choice from 1 */
  choose(turn, choice) {
    return this.flow.step("choose", { turn: turn.turn, choice });
  }

  /**
   * Does one thing at a time that the user has asked for, and says if it fails.
   * @param {() => Promise<unknown>} work
   */
  async act(work) {
    if (this.#acting) return;
    this.#acting = true;
    this.root.classList.add("acting");
    fill(this.#remark);
    clearBriefNotices();
    const slow = setTimeout(() => announce(words.busy), 1000);
    try {
      await work();
    } catch (error) {
      reportIn(this.#remark, error);
      this.#remark.scrollIntoView({ block: "nearest" });
    }
    clearTimeout(slow);
    this.root.classList.remove("acting");
    this.#acting = false;
  }

  /** @param {string} text */
  remark(text) {
    fill(this.#remark, text);
    if (text) this.#remark.scrollIntoView({ block: "nearest" });
  }

  /** Never on a choice, which Space would then take. */
  focus() {
    const last = /** @type {HTMLElement | null} */ (this.transcript.lastElementChild);
    const target = this.prompt.querySelector("input") ?? (last?.hasChildNodes() ? last : this.prompt);
    target.focus({ preventScroll: true });
  }

  draw() {
    const { latest, turns } = this.flow;
    if (!latest) return;
    const { scrollTop, clientHeight, scrollHeight } = this.scroller;
    const sawEnd = scrollTop + clientHeight > scrollHeight - this.prompt.offsetHeight - 4 * HEADROOM;
    const hadFocus = this.prompt.contains(document.activeElement);
    const before = this.#prompted;
    const wentOn = before !== undefined && latest.turn !== before.turn;

    this.#firstNew = undefined;
    this.#cutShort.hidden = turns[0].turn === 1;
    this.#showTurns(this.turns());
    fill(this.prompt, ...this.drawPrompt(latest));
    this.#prompted = latest;
    if (wentOn) fill(this.#remark);

    if (!before) this.showLatest();
    else if (wentOn && (this.#acting || sawEnd)) this.#scrollTo(this.#firstNew ?? this.transcript.lastElementChild);
    if (hadFocus || (wentOn && this.#acting)) this.focus();
    if (wentOn) this.#announce(latest, hadFocus || this.#acting);
  }

  showLatest() {
    this.#scrollTo(this.transcript.lastElementChild);
  }

  /** A screen reader says a turn that has the focus by itself. @param {Turn} turn @param {boolean} focused */
  #announce(turn, focused) {
    const lines = focused ? [] : turn.events.flatMap((event) => event.line ?? []);
    if (turn.rewound && !focused) lines.unshift(words.rewound);
    announce([...lines, this.prompt.innerText].join("\n"));
  }

  /** As far as brings the end into view, but never past its first line. @param {Element | null} turn */
  #scrollTo(turn) {
    const isPage = this.scroller === document.documentElement;
    const top = isPage ? 0 : this.scroller.getBoundingClientRect().top;
    const isFirst = turn === this.transcript.firstElementChild;
    const distance = (turn ?? this.prompt).getBoundingClientRect().top - top - HEADROOM;
    this.scroller.scrollTo({ top: isFirst ? 0 : this.scroller.scrollTop + distance });
  }

  /** @param {Turn} turn */
  #row(turn) {
    const root = this.drawTurn(turn);
    if (turn.language) root.lang = turn.language;
    if (this.#prompted && turn.turn > this.#prompted.turn) root.classList.add("new");
    this.#firstNew ??= root;
    return { root };
  }

  /** @param {Turn} turn @param {number} number */
  #pick(turn, number) {
    return this.act(async () => {
      await this.choose(turn, number);
      const next = this.flow.turns.find((later) => later.turn === turn.turn + 1);
      const text = outcomeOf(turn).choices?.[number - 1].text ?? "";
      if (next && next.pick?.choice !== number) this.remark(words.tooLate(text));
    });
  }
}
