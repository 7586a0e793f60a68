// Starting the writer's flows, and remembering which are open.

import { WRITERS_KEY } from "../admin/flow-list.js";
import { ask, codeInput, field, suggestions } from "../admin/forms.js";
import { parseValues } from "../admin/values.js";
import { pathOf, randomText } from "../common/api.js";
import { inBrowser } from "../common/storage.js";
import { forgetHistory } from "./history.js";
import { SharedVariables } from "./shared.js";

/** @import { Api } from "../common/api.js" */
/** @import { Story } from "./story.js" */

/** @param {string} world @returns {OpenFlow[]} */
export const rememberedFlows = (world) => inBrowser.get(`flows of ${world}`) ?? [];

/** @param {string} world @param {OpenFlow[]} flows */
export const rememberFlows = (world, flows) => inBrowser.set(`flows of ${world}`, flows.length > 0 ? flows : null);

/** For a world that is being deleted. @param {string} world */
export function forgetFlows(world) {
  for (const identity of rememberedFlows(world)) forgetHistory(world, identity);
  rememberFlows(world, []);
}

/**
 * Its key marks it as a writer's, and tells it from a flow with the same id in another database.
 * @param {Api} api
 * @param {string} world
 * @param {Start} start
 * @param {string} [letter] which names it, in place of its id
 * @returns {Promise<OpenFlow>}
 */
export async function startFlow(api, world, start, letter) {
  const key = WRITERS_KEY + randomText(6) + (letter ? `-${letter}` : "");
  const shared = new SharedVariables(api, world);
  const before = await shared.read();
  const { flow } = await api.send("POST", `${pathOf(world)}/flows`, { ...start, key });
  return { flow, key, start, writes: await shared.writesSince(before) };
}

/**
 * Asks for a knot and its arguments, and gives whether `go` was done.
 * @param {Story} story
 * @param {string} title
 * @param {string} verb
 * @param {(start: Start) => unknown} go
 * @param {string} [suggested]
 */
export function askForKnot(story, title, verb, go, suggested = "") {
  const knot = codeInput({ required: true, value: suggested });
  const values = codeInput();
  const showParameters = () => (values.placeholder = story.scopes.get(knot.value.trim())?.parameters ?? "");
  knot.oninput = showParameters;
  showParameters();
  return ask(
    title,
    verb,
    () => go({ knot: knot.value.trim(), arguments: parseValues(values.value) }),
    field("Knot", knot, "Or knot.stitch."),
    suggestions(knot, story.knots),
    field("Arguments", values, 'If it takes any, such as 3, 1.5, "Ann", -> inn.'),
  );
}
