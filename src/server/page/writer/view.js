// The writer's page. It opens a world by name, and makes one only when asked to.

import { ask, codeInput, suggestions } from "../admin/forms.js";
import { storyNames } from "../admin/lookups.js";
import { link } from "../admin/parts.js";
import { hasCode, ignoring, pathOf } from "../common/api.js";
import { element, fill } from "../common/dom.js";
import { clearNotices, reportUnlessPassing, showNotice } from "../common/notices.js";
import { inBrowser, inTab } from "../common/storage.js";
import { repeat } from "../common/time.js";
import { forgetFlows, rememberFlows, startFlow } from "./flows.js";
import { FIRST_WORLD, showMissingWorld } from "./missing-world.js";
import { replay } from "./replay.js";
import { Workspace } from "./workspace.js";

/** @import { Api } from "../common/api.js" */

/** How often to look for a world that is not there, in milliseconds. */
const SEARCH_REST = 3000;

class WriterView {
  #name = codeInput({
    required: true,
    maxLength: 128,
    pattern: "[A-Za-z0-9_\\-][A-Za-z0-9_.\\-]*",
    title: "Letters, digits, -, _ and .",
  });
  #tools = element("div", "toolbar tools");
  #body = element("div", "columns");
  #world = "";
  #api;
  /** For the world that is open. */
  #worldApi;

  /** @param {HTMLElement} main @param {Api} api */
  constructor(main, api) {
    this.#api = api;
    this.#worldApi = api.branch();
    const form = element(
      "form",
      "world-form",
      element("label", {}, "World ", this.#name),
      element("button", {}, "Open"),
    );
    form.onsubmit = (event) => {
      event.preventDefault();
      location.hash = `#/write/${this.#name.value}`;
    };
    fill(main, element("h1", "unseen", "Write"), element("div", "toolbar", form, this.#tools), this.#body);
    api.get("worlds").then(({ worlds }) => form.append(suggestions(this.#name, worlds)), reportUnlessPassing);
  }

  /** @param {string[]} path */
  async go([name]) {
    this.#name.value = this.#world = name || (inBrowser.get("world") ?? FIRST_WORLD);
    await this.#open();
  }

  #leave() {
    this.#worldApi.stop();
    this.#worldApi = this.#api.branch();
    clearNotices();
    fill(this.#tools);
    fill(this.#body);
  }

  /** @param {boolean} wasThere a moment ago */
  async #open(wasThere = false) {
    this.#leave();
    const [api, name] = [this.#worldApi, this.#world];
    try {
      const workspace = new Workspace(api, await api.get(pathOf(name)), {
        gone: () => this.#open(true).catch(reportUnlessPassing),
        reset: (world) => this.#reset(world),
        showFinding: (finding, check) => this.#showFinding(finding, check),
      });
      wasThere = true;
      await workspace.show(this.#tools, this.#body);
      inBrowser.set("world", name);
    } catch (error) {
      this.#openWhenThere(api, name);
      if (!hasCode(error, "no_such_world")) throw error;
      const make = (/** @type {string} */ story) => this.#make(name, { story }).then(() => this.#open());
      showMissingWorld(this.#body, { name, wasThere }, await storyNames(api), make);
    }
  }

  /** The server may be away, or a game may be about to make the world. @param {Api} api @param {string} name */
  #openWhenThere(api, name) {
    repeat(SEARCH_REST, api.signal, async () => {
      const world = await api.get(pathOf(name)).catch(() => null);
      if (world) await this.#open().catch(reportUnlessPassing);
    });
  }

  /** With a first flow. @param {string} name @param {{story: string, open?: boolean}} settings */
  async #make(name, settings) {
    await this.#api.send("PUT", pathOf(name), settings).catch(ignoring("exists"));
    rememberFlows(name, [await startFlow(this.#api, name, {})]);
  }

  /** @param {World} world */
  async #reset({ world: name, story, open }) {
    const warning =
      "Every flow in it is deleted, players' too, and its shared variables start again. This cannot be undone.";
    if (!(await ask(`Reset “${name}”?`, "Reset the world", () => {}, element("p", {}, warning)))) return;
    this.#leave();
    try {
      await this.#api.send("DELETE", pathOf(name));
      forgetFlows(name);
      await this.#make(name, { story, open });
    } finally {
      await this.#open();
    }
  }

  /**
   * A finding needs the shared variables as they are at the start, so it is played in a new world. That replaces the
   * last that this tab made.
   * @param {SeededFinding} finding
   * @param {Check} check
   */
  async #showFinding(finding, check) {
    const last = inTab.get("finding");
    const from = last?.world === this.#world ? last.from : this.#world;
    const { world, flows, faithful } = await replay(this.#api, finding, check);
    inTab.set("finding", { world, from });
    rememberFlows(world, flows);
    history.pushState(null, "", `#/write/${world}`);
    await this.go([world]);
    inBrowser.set("world", from);

    const back = link(`#/write/${from}`, `Back to “${from}”`);
    if (faithful) showNotice("finding", "news", "The finding has been played in a new world. ", back);
    else
      showNotice("finding", "warning", "The finding was played as far as it came out the same, in a new world. ", back);
    if (!last) return;
    forgetFlows(last.world);
    await this.#api.send("DELETE", pathOf(last.world)).catch(ignoring("no_such_world"));
  }
}

/** @param {HTMLElement} main @param {Api} api @returns {View} */
export const writerView = (main, api) => new WriterView(main, api);
