// A world's flows, searched by key and status.

import { pathOf } from "../common/api.js";
import { button } from "../common/button.js";
import { element, setText } from "../common/dom.js";
import { codeInput } from "./forms.js";
import { summaryOf } from "./lookups.js";
import { PAGE_SIZE, PagedList } from "./paged-list.js";

/** @import { Api } from "../common/api.js" */

const STATUSES = ["choosing", "waiting", "sleeping", "ended", "faulted", "unresumable"];
/** The start of the key of each flow that the writer's page starts. */
export const WRITERS_KEY = "writer-";

/**
 * A stranger's key is stored as a digest, and says nothing. A writer's may end with the checker's letter for the flow.
 * @param {{flow: number, key: string}} flow
 */
export function nameOf({ flow, key }) {
  if (key.startsWith(WRITERS_KEY)) return `Flow ${/-([A-Z])$/.exec(key)?.[1] ?? flow}`;
  return key && !key.startsWith("sha256:") ? key : `Flow ${flow}`;
}

/**
 * A whole key or an id is found at once, however large the world.
 * @param {Api} api @param {string} world @param {string} keyOrId
 * @returns {Promise<FlowSummary[]>}
 */
async function findExactly(api, world, keyOrId) {
  const { flows } = await api.get(`${pathOf(world)}/flows`, { key: keyOrId });
  const numbered = await summaryOf(api, world, Number(keyOrId.replace(/^flow /i, "")));
  return numbered && numbered.key !== keyOrId ? [...flows, numbered] : flows;
}

/**
 * The server looks at only so many flows for one request, so a page may take several.
 * @param {Api} api
 * @param {string} world
 * @param {{search?: string, status?: string, after?: string | number}} query
 * @param {(flows: FlowSummary[]) => void} showSoFar
 */
async function readPage(api, world, { search, status, after }, showSoFar) {
  const exact = search ? await findExactly(api, world, search) : [];
  const isNew = (/** @type {FlowSummary} */ { flow }) => !exact.some((found) => found.flow === flow);
  const items = after === undefined ? exact.filter((flow) => !status || flow.status === status) : [];
  for (;;) {
    const limit = PAGE_SIZE - items.length;
    const { flows, next } = await api.get(`${pathOf(world)}/flows`, { search, status, after, limit });
    items.push(...flows.filter(isNew));
    if (next === null || items.length >= PAGE_SIZE) return { items, next };
    showSoFar(items);
    after = next;
  }
}

/** @param {FlowSummary} flow @param {(flow: FlowSummary) => unknown} open @returns {Row<FlowSummary>} */
function flowRow(flow, open) {
  const [status, turn] = [element("span"), element("span", "aside")];
  const id = element("span", { className: "id", title: "Id" }, `${flow.flow}`);
  return {
    root: button({}, () => open(flow), id, " ", element("span", "name", nameOf(flow)), " ", status, " ", turn),
    show(now) {
      status.className = `status ${now.status}`;
      setText(status, now.status);
      setText(turn, `turn ${now.turn}`);
    },
  };
}

/** They can go from one list to the next, with what has been typed in them. */
export function flowFilters() {
  const search = codeInput({ type: "search", placeholder: "Key or id", ariaLabel: "Search flows by key or id" });
  const status = element("select", { ariaLabel: "Status" }, new Option("Any status", ""));
  status.append(...STATUSES.map((name) => new Option(name)));
  return { search, status };
}

/** @param {Api} api @param {string} world @param {(flow: FlowSummary) => unknown} open */
export function flowList(api, world, open, { search, status } = flowFilters()) {
  const filters = () => ({ search: search.value.trim() || undefined, status: status.value || undefined });
  return new PagedList(api, {
    noun: "flow",
    filters: [search, status],
    keyOf: (/** @type {FlowSummary} */ { flow }) => flow,
    makeRow: (flow) => flowRow(flow, open),
    readPage: (reading, after, showSoFar) => readPage(reading, world, { ...filters(), after }, showSoFar),
  });
}
