// Questions that more than one page asks the server.

import { pathOf } from "../common/api.js";

/** @import { Api } from "../common/api.js" */

/**
 * Unlike reading the flow, this does not load it.
 * @param {Api} api @param {string} world @param {number} flow
 * @returns {Promise<FlowSummary | undefined>}
 */
export async function summaryOf(api, world, flow) {
  if (!Number.isSafeInteger(flow) || flow < 1) return undefined;
  const { flows } = await api.get(`${pathOf(world)}/flows`, { after: flow - 1, limit: 1 });
  return flows[0]?.flow === flow ? flows[0] : undefined;
}

/** @param {Api} api */
export async function storyNames(api) {
  /** @type {{stories: {story: string}[]}} */
  const { stories } = await api.get("stories");
  return stories.map(({ story }) => story);
}
