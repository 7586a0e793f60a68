// The variables of the world and of one flow, which the writer can set, and the world's handles.

import { nameOf } from "../admin/flow-list.js";
import { codeInput } from "../admin/forms.js";
import { count, errorLine } from "../admin/parts.js";
import { parseValue, showValue } from "../admin/values.js";
import { ignoring, pathOf } from "../common/api.js";
import { announce, element, fill, keyedRows, setText } from "../common/dom.js";
import { toJson } from "../common/json.js";
import { reportIn } from "../common/notices.js";
import { countdown } from "./waits.js";

/** @import { Api } from "../common/api.js" */
/** @import { Pane } from "./pane.js" */

const MOST_SHOWN = 200;
/** With more variables than this, there is a field to find one. */
const FEW = 12;

/**
 * @param {string} name
 * @param {(variables: Variables) => Promise<Variables>} set which gives them all as they are then
 */
function variableRow(name, set) {
  const input = codeInput();
  const failure = errorLine();
  const root = element("li", {}, element("label", {}, element("span", {}, name), input), failure);
  /** @type {string | undefined} */
  let current;
  /** @type {Json} */
  let held;
  /** What is being typed is left alone. @param {[string, Json]} variable */
  const show = ([, value]) => {
    const text = showValue((held = value));
    if (text === current) return;
    if (current === undefined || input.value === current) input.value = text;
    if (current !== undefined) input.animate({ backgroundColor: ["var(--warn-wash)", "transparent"] }, 1500);
    current = text;
  };
  input.onchange = async () => {
    try {
      const { [name]: value } = await set({ [name]: parseValue(input.value, held) });
      input.value = current = showValue((held = value));
      fill(failure);
      announce(`${name} is now ${current}`);
    } catch (error) {
      reportIn(failure, error);
    }
  };
  input.onkeydown = (event) => {
    if (event.key !== "Escape") return;
    input.value = current ?? "";
    fill(failure);
  };
  return { root, show };
}

/** @param {string} ifEmpty @param {(variables: Variables) => Promise<Variables>} set */
function variableTable(ifEmpty, set) {
  const list = element("ul", "variables");
  const note = element("p", "aside");
  const showRows = keyedRows(
    list,
    ([name]) => name,
    (/** @type {[string, Json]} */ [name]) => variableRow(name, set),
  );
  /** @param {[string, Json][]} all @param {string} search */
  const show = (all, search) => {
    const found = all.filter(([name]) => name.toLowerCase().includes(search));
    showRows(found.slice(0, MOST_SHOWN));
    const hidden = all.length - Math.min(found.length, MOST_SHOWN);
    setText(note, all.length === 0 ? ifEmpty : hidden > 0 ? `${count(hidden, "more variable")} not shown.` : "");
  };
  return { root: element("div", {}, list, note), show };
}

/** @param {Json} handle @returns {Row<Json>} */
function handleRow(handle) {
  const recipe = handle.$handle === "Timer" ? countdown(handle.recipe.due) : toJson(handle.recipe);
  return { root: element("li", {}, element("span", {}, showValue(handle)), " ", element("code", {}, recipe)) };
}

export class StatePanel {
  /** @type {Variables} */
  #shared = {};
  /** @type {Variables} As the flow sees them, with the shared ones. */
  #own = {};
  /** @type {Pane | undefined} */
  #pane;
  #search = codeInput({ type: "search", placeholder: "Find a variable", ariaLabel: "Find a variable", hidden: true });
  #sharedTable = variableTable("None. Mark a VAR with #@world, or serve with --scope globals.", (variables) =>
    this.#setShared(variables),
  );
  #ownTable = variableTable("", async () => ({}));
  #ownSection = element("fieldset");
  #stuckNote = element("p", { className: "aside", hidden: true }, "They can be set once the flow goes on.");
  #handles = element("ul", "handles");
  #handlesSection = element("div", { hidden: true }, element("h3", {}, "Live handles"), this.#handles);
  #showHandles = keyedRows(this.#handles, (handle) => handle.id, handleRow);
  root = element(
    "div",
    "scroller state",
    this.#search,
    element("h3", {}, "Shared by the world"),
    this.#sharedTable.root,
    this.#ownSection,
    this.#handlesSection,
  );

  /**
   * @param {Api} api
   * @param {string} world
   * @param {() => void} onSet hears that a flow's own variable has been
   * @param {(variables: Variables) => void} onSetShared
   */
  constructor(api, world, onSet, onSetShared) {
    this.api = api;
    this.path = pathOf(world);
    this.onSet = onSet;
    this.onSetShared = onSetShared;
    this.#search.oninput = () => this.#show();
  }

  async read() {
    const pane = this.#pane;
    const [variables = {}, shared, { handles }] = await Promise.all([
      pane && this.api.get(`${pane.flow.path}/variables`).catch(ignoring("unresumable")),
      this.api.get(`${this.path}/globals`),
      this.api.get(`${this.path}/handles`),
    ]);
    if (pane !== this.#pane) return;
    [this.#own, this.#shared] = [variables, shared];
    this.#search.hidden = !this.#search.value && Object.keys({ ...shared, ...variables }).length <= FEW;
    this.#ownSection.disabled = !pane?.reader.playable || Boolean(pane.flow.stuck);
    this.#stuckNote.hidden = !pane?.flow.stuck;
    this.#show();
    this.#showHandles(handles);
    this.#handlesSection.hidden = handles.length === 0;
  }

  /**
   * Each flow has rows of its own, so that what is typed for one cannot be set in another. `read` fills them.
   * @param {Pane | undefined} pane
   */
  follow(pane) {
    [this.#pane, this.#own] = [pane, {}];
    if (!pane) return fill(this.#ownSection);
    this.#ownTable = variableTable("None.", async (variables) => {
      const all = await this.api.send("PATCH", `${pane.flow.path}/variables`, { variables });
      pane.history.noteEdits(variables);
      this.onSet();
      return all;
    });
    fill(this.#ownSection, element("h3", {}, `Only in ${nameOf(pane.identity)}`), this.#ownTable.root, this.#stuckNote);
  }

  /** @param {Variables} variables */
  async #setShared(variables) {
    const all = await this.api.send("PATCH", `${this.path}/globals`, { variables });
    this.onSetShared(variables);
    return all;
  }

  #show() {
    const search = this.#search.value.trim().toLowerCase();
    this.#sharedTable.show(Object.entries(this.#shared), search);
    this.#ownTable.show(
      Object.entries(this.#own).filter(([name]) => !Object.hasOwn(this.#shared, name)),
      search,
    );
  }
}
