// Running the checker on the story that is open.

import { codeInput, field, form } from "../admin/forms.js";
import { parseValues } from "../admin/values.js";
import { aside, element, fill } from "../common/dom.js";
import { drawReport } from "./check-report.js";

/** @import { Workspace } from "./workspace.js" */

const PURPOSE =
  "The checker plays every way that it can, to find errors and dead ends. With several flows, it finds races.";

// A finding opens in another world, so the fields and the result outlast the panel.
const seconds = element("input", { type: "number", min: "1", max: "30", value: "3", required: true });
const flows = element("input", { type: "number", min: "1", max: "26", value: "1", required: true });
const assertion = codeInput({ placeholder: "gold >= 0" });
/** @type {Map<string, HTMLInputElement>} */
const answerInputs = new Map();
/** @type {Check | undefined} */
let latest;

/** @param {string} call */
function answersInput(call) {
  const input = answerInputs.get(call) ?? codeInput({ value: "true, false" });
  answerInputs.set(call, input);
  return input;
}

export class CheckPanel {
  #results = element("div", "results");
  root = element("div", "scroller check");

  /** @param {Workspace} workspace */
  constructor(workspace) {
    this.workspace = workspace;
  }

  showStory() {
    const { asyncs, story } = this.workspace.source.story.version;
    const fields = [
      field("Seconds", seconds),
      field("Flows", flows),
      field("Always true (optional)", assertion),
      ...asyncs.map((call) => field(`Answers for ${call}`, answersInput(call))),
    ];
    const settings = form("Check the story", () => this.#check(), element("div", "fields", ...fields));
    fill(this.root, settings, this.#results);
    fill(this.#results, ...(latest?.version.story === story ? drawReport(latest, this.workspace) : [aside(PURPOSE)]));
  }

  async #check() {
    const { version } = this.workspace.source.story;
    const answers = Object.fromEntries(version.asyncs.map((call) => [call, parseValues(answersInput(call).value)]));
    const report = await this.workspace.api.compute(`stories/${version.story}/versions/${version.version}/check`, {
      seconds: seconds.valueAsNumber,
      flows: flows.valueAsNumber,
      assertions: [assertion.value.trim()].filter(Boolean),
      answers,
    });
    latest = { version, answers, report };
    const parts = drawReport(latest, this.workspace);
    fill(this.#results, ...parts);
    parts[0].focus();
  }
}
