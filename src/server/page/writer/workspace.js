// One world, as the writer works in it: flows side by side, and the panels beside them. The world's stream keeps
// them up to date.

import { flowList, nameOf } from "../admin/flow-list.js";
import { summaryOf } from "../admin/lookups.js";
import { shareWorld } from "../admin/share.js";
import { hasCode, pathOf } from "../common/api.js";
import { button } from "../common/button.js";
import { element, fill, setText } from "../common/dom.js";
import { report, reportUnlessPassing, showBriefNotice } from "../common/notices.js";
import { pickByNumber } from "../common/number-keys.js";
import { follow } from "../common/stream.js";
import { throttled } from "../common/time.js";
import { CheckPanel } from "./check.js";
import { askForKnot, rememberedFlows, rememberFlows, startFlow } from "./flows.js";
import { Pane } from "./pane.js";
import { showFirstValues, showHeldBack, showRefusal, showReload, showWarnings } from "./reload.js";
import { SourcePanel } from "./source.js";
import { StatePanel } from "./state.js";
import { Story } from "./story.js";
import { Tabs } from "./tabs.js";

/** @import { Api } from "../common/api.js" */

/**
 * What a workspace cannot do itself, since it would not outlast it.
 * @typedef {object} Owner
 * @property {() => void} gone
 * @property {(world: World) => Promise<void>} reset
 * @property {(finding: SeededFinding, check: Check) => Promise<void>} showFinding
 */

/** However busy the world, its panels are read no more often, in milliseconds. */
const REFRESH_REST = 400;

export class Workspace {
  /** @type {Map<number, Pane>} */
  panes = new Map();
  /** @type {Pane | undefined} The one that was used last, which number keys and the variables are for. */
  active;
  /** Whether the last edit of the story's file was. */
  #refused = false;
  #panes = element("div", "panes");
  #storyName = element("span", "aside");
  #newFlow = button("primary", () => this.start({}), "New flow");
  refresh = throttled(REFRESH_REST, () => Promise.all([this.list.refresh(), this.state.read()]).catch(this.#fail));
  #followStory = throttled(0, () => this.#readStory().catch(this.#fail));

  /** @param {Api} api @param {World} world @param {Owner} owner */
  constructor(api, world, owner) {
    this.api = api;
    this.world = world;
    this.owner = owner;
    this.name = world.world;
    this.source = new SourcePanel(() => this.tabs.select("Source"));
    this.state = new StatePanel(api, this.name, this.refresh, (variables) => {
      for (const pane of this.panes.values()) pane.history.noteSharedEdits(variables);
    });
    this.list = flowList(api, this.name, ({ flow, key }) => this.#open({ flow, key }, true));
    this.check = new CheckPanel(this);
    /** @type {Tabs} */
    this.tabs = new Tabs({
      Variables: this.state.root,
      Flows: this.list.root,
      Source: this.source.root,
      Check: this.check.root,
    });
  }

  /** @param {HTMLElement} tools @param {HTMLElement} body */
  async show(tools, body) {
    this.#setStory(await Story.load(this.api, this.world));
    fill(
      tools,
      this.#storyName,
      this.#newFlow,
      button({}, () => this.startAt(), "Start at…"),
      button({}, () => shareWorld(this.api, this.name), "Share…"),
      button({}, () => this.owner.reset(this.world), "Reset…"),
    );
    fill(body, this.#panes, this.tabs.root);
    pickByNumber(() => this.active?.reader.prompt, this.api.signal);
    const focused = document.activeElement;
    const flows = rememberedFlows(this.name);
    const standing = await Promise.all(flows.map((flow) => this.#exists(flow)));
    await Promise.all(flows.filter((_, index) => standing[index]).map((flow) => this.#open(flow)));
    const panes = [...this.panes.values()];
    const first = panes.find((pane) => pane.identity.fault) ?? panes.at(0);
    // The writer may not have waited for all that.
    if (document.activeElement === focused) (first ?? this.#newFlow).focus();
    follow(this.api, `${pathOf(this.name)}/events`, (name, data) => this.#hear(name, data)).catch((error) => {
      if (hasCode(error, "no_such_world")) this.owner.gone();
      else report(error);
    });
  }

  /** @param {Start} start */
  async start(start) {
    await this.#open(await startFlow(this.api, this.name, start), true);
  }

  /** @param {string} [suggested] */
  async startAt(suggested) {
    const start = (/** @type {Start} */ place) => this.start(place);
    // A dialog that closes gives the focus back to its button.
    if (await askForKnot(this.source.story, "Start a flow at a knot", "Start", start, suggested))
      [...this.panes.values()].at(-1)?.focus();
  }

  /** @param {Pane} pane */
  close(pane) {
    const hadFocus = pane.root.contains(document.activeElement);
    pane.close();
    this.panes.delete(pane.flow.id);
    this.#remember();
    if (this.active === pane) this.#activate([...this.panes.values()].at(-1));
    if (hadFocus) (this.active ?? this.#newFlow).focus();
  }

  /** @param {OpenFlow} identity @param {boolean} focus */
  async #open(identity, focus = false) {
    let pane = this.panes.get(identity.flow);
    if (!pane) {
      const made = (pane = new Pane(this, identity));
      for (const use of ["focusin", "pointerdown"]) made.root.addEventListener(use, () => this.#activate(made));
      made.flow.addEventListener("change", this.refresh);
      this.#panes.append(made.root);
      this.panes.set(identity.flow, made);
      this.#remember();
      this.#activate(this.active ?? made);
      await made.read();
    }
    if (!focus) return;
    pane.root.scrollIntoView({ block: "nearest", inline: "nearest" });
    pane.focus();
  }

  /** @param {Pane | undefined} pane */
  #activate(pane) {
    if (pane === this.active) return;
    this.active?.root.classList.remove("active");
    this.active = pane;
    pane?.root.classList.add("active");
    this.list.mark(pane?.flow.id);
    this.state.follow(pane);
    this.state.read().catch(this.#fail);
  }

  #remember() {
    const identities = [...this.panes.values()].map((pane) => pane.identity);
    rememberFlows(this.name, identities);
  }

  /** @param {OpenFlow} flow */
  async #exists({ flow, key }) {
    return (await summaryOf(this.api, this.name, flow))?.key === key;
  }

  /** @param {Pane} pane @param {string} why */
  #lose(pane, why) {
    this.close(pane);
    showBriefNotice("lost", "warning", `${nameOf(pane.identity)} ${why}`);
  }

  /** The stream says if the world is gone, and which flows are. @param {unknown} error */
  #fail = (error) => {
    if (!hasCode(error, "no_such_world", "no_such_flow")) reportUnlessPassing(error);
  };

  /** @param {string} name @param {Json} data */
  #hear(name, data) {
    if (name === "deleted") return this.owner.gone();
    if (name === "gap") for (const pane of this.panes.values()) this.#catchUp(pane).catch(this.#fail);
    if (name === "story") this.#refused = Boolean(data.error);
    if (name === "story" || name === "moved") this.#followStory();

    const pane = ["turn", "unresumable", "resumed", "flow_deleted"].includes(name) && this.panes.get(data.flow);
    if (pane && name === "flow_deleted") this.#lose(pane, "has been deleted.");
    else if (pane) pane.flow.hear(name, data).catch(this.#fail);
    if (name !== "ready") this.refresh();
  }

  /** @param {Pane} pane */
  async #catchUp(pane) {
    if (await this.#exists(pane.identity)) await pane.read();
    else this.#lose(pane, "is gone. It was deleted, or the server now has another database.");
  }

  async #readStory() {
    const world = (this.world = await this.api.get(pathOf(this.name)));
    showHeldBack(world);
    const { version, story } = this.source.story.version;
    if (world.version !== version || world.story !== story) await this.#reload();
    showRefusal(this.#refused ? await this.api.get(`stories/${world.story}`) : {}, this.source);
  }

  async #reload() {
    const before = this.source.story;
    const [story, shared] = await Promise.all([
      Story.load(this.api, this.world),
      this.api.get(`${pathOf(this.name)}/globals`),
    ]);
    this.#setStory(story);
    showReload(before, story, this.source);
    showFirstValues(before, story, shared, () => this.owner.reset(this.world));
    // A corrected translation changes turns that have been shown.
    await Promise.all([...this.panes.values()].map((pane) => pane.read()));
  }

  /** @param {Story} story */
  #setStory(story) {
    this.source.setStory(story);
    this.check.showStory();
    setText(this.#storyName, `${story.version.name}, version ${story.version.version}`);
    showWarnings(story, this.source);
    for (const pane of this.panes.values()) pane.reader.showPlaces();
  }
}
