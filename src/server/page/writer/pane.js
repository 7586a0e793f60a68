// One flow in the writer's page, with the buttons that try things on it. A player's is read-only until it is unlocked.

import { nameOf, WRITERS_KEY } from "../admin/flow-list.js";
import { ask } from "../admin/forms.js";
import { scroller } from "../admin/parts.js";
import { shareFlow } from "../admin/share.js";
import { button } from "../common/button.js";
import { element, fill } from "../common/dom.js";
import { Flow } from "../common/flow.js";
import { report } from "../common/notices.js";
import { askToUndo, canReplay, replayTurn, restart } from "./again.js";
import { askForKnot } from "./flows.js";
import { forgetHistory, History } from "./history.js";
import { WritersReader } from "./reader.js";

/** @import { Workspace } from "./workspace.js" */

export class Pane {
  #actions = element("div", "actions");
  #note = element("span", "aside");
  #language = element("select", { ariaLabel: "Language", hidden: true });
  #back = button({ className: "quiet", title: "Go back a turn" }, () => this.reader.goBack(), "Back");
  #replay = button({ className: "quiet", title: "Play the last turn again" }, () => this.#replayTurn(), "Replay");

  /** @param {Workspace} workspace @param {OpenFlow} identity */
  constructor(workspace, identity) {
    this.workspace = workspace;
    this.identity = identity;
    this.isWriters = identity.key.startsWith(WRITERS_KEY);
    this.api = workspace.api.branch();
    this.flow = new Flow(this.api, workspace.name, identity.flow);
    const name = nameOf(identity);
    this.history = new History(this.flow, identity, (picks) => askToUndo(name, picks));

    const body = scroller(`Transcript of ${name}`);
    this.reader = new WritersReader(this.flow, body, this.history, workspace.source, {
      goTo: () => this.#goTo(),
      replay: () => this.#replayTurn(),
    });
    this.reader.fault = identity.fault;
    body.append(this.reader.root);
    const close = button({ className: "quiet", ariaLabel: `Close ${name}` }, () => workspace.close(this), "×");
    const header = element("header", {}, element("h2", {}, name), this.#note, this.#language, close);
    this.root = element("section", { className: "card pane", ariaLabel: name }, header, body, this.#actions);

    this.#language.onchange = () => this.flow.setLanguage(this.#language.value).catch(report);
    this.flow.addEventListener("change", () => this.#showState());
    this.history.addEventListener("change", () => this.#showState());
    this.#setPlayable(this.isWriters);
  }

  async read() {
    await this.flow.read();
    await this.flow.probe();
    const { languages } = this.workspace.source.story.version;
    this.#language.hidden = languages.length === 0;
    if (languages.length === 0) return;
    const { language } = await this.api.get(`${this.flow.path}/language`);
    const tags = new Set(["", ...languages, language]);
    fill(this.#language, ...[...tags].map((tag) => new Option(tag || "Source", tag, false, tag === language)));
  }

  focus() {
    this.reader.focus();
  }

  close() {
    this.root.remove();
    forgetHistory(this.flow.world, this.identity);
    this.api.stop();
  }

  /** @param {boolean} playable */
  #setPlayable(playable) {
    this.reader.playable = playable;
    this.#language.disabled = !playable;
    const again = this.isWriters && button("quiet", () => this.#restart(), "Restart");
    const tools = playable
      ? [this.#back, this.#replay, button("quiet", () => this.#goTo(), "Go to…"), again]
      : [button("quiet", () => this.#unlock(), "Play this flow…")];
    const share = button("quiet", () => shareFlow(this.api, this.flow.world, this.flow.id), "Share…");
    fill(this.#actions, ...tools, share);
    this.reader.draw();
    this.#showState();
  }

  #showState() {
    fill(this.#note, `turn ${this.flow.latest?.turn ?? 1}${this.reader.playable ? "" : ", read-only"}`);
    this.#back.disabled = !this.history.last;
    this.#replay.disabled = !canReplay(this.history);
  }

  async #unlock() {
    const warning = element("p", {}, "It may be a player's. Whatever you pick or change happens in their game.");
    if (await ask(`Play ${nameOf(this.identity)}?`, "Play it", () => {}, warning)) {
      this.#setPlayable(true);
      this.workspace.refresh();
      this.focus();
    }
  }

  /** @param {string} [suggested] */
  async #goTo(suggested) {
    const jump = (/** @type {Start} */ place) => this.history.step({ route: "jump", body: place });
    if (await askForKnot(this.workspace.source.story, "Go to a knot", "Go", jump, suggested)) this.focus();
  }

  #restart() {
    return this.reader.act(() => restart(this.history, this.workspace.source.story));
  }

  /** @returns {Promise<void>} */
  #replayTurn() {
    return this.reader.act(() => replayTurn(this.history, this.workspace.source.story, (knot) => this.#goTo(knot)));
  }
}
