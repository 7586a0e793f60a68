// The operator's page of worlds: their names, the flows of one, and the transcript of one of those.

import { flowFilters, flowList } from "../admin/flow-list.js";
import { cardHeader, link, placeholder } from "../admin/parts.js";
import { shareWorld } from "../admin/share.js";
import { hasCode, pathOf } from "../common/api.js";
import { button } from "../common/button.js";
import { aside, element, fill } from "../common/dom.js";
import { reportUnlessPassing } from "../common/notices.js";
import { repeat } from "../common/time.js";
import { showTranscript } from "./transcript.js";
import { worldList } from "./world-list.js";

/** @import { PagedList } from "../admin/paged-list.js" */
/** @import { Api } from "../common/api.js" */

/** In milliseconds. The lists are asked for again, since a world's stream would bring every turn of every flow. */
const REFRESH_REST = 2000;

/** @param {World} world */
function describe({ story, version, open, held_back: heldBack }) {
  const access = `${open ? "Open" : "Closed"} to strangers.`;
  return [
    aside("Story ", link(`#/stories/${story}`, story), `, version ${version}. ${access}`),
    heldBack && element("p", "story-warning", `Held back from the active version: ${heldBack.reason}.`),
  ];
}

/**
 * @param {HTMLElement} card
 * @param {Api} api which this stops if the world is gone
 * @param {string} name
 * @param {ReturnType<typeof flowFilters>} filters
 * @returns {Promise<PagedList<FlowSummary> | undefined>} nothing if there is no such world
 */
async function showWorld(card, api, name, filters) {
  const flows = flowList(api, name, ({ flow }) => (location.hash = `#/worlds/${name}/${flow}`), filters);
  const facts = element("div", "facts");
  let described = "";
  /** @param {string} ifMissing */
  async function read(ifMissing) {
    try {
      const [world] = await Promise.all([api.get(pathOf(name)), flows.refresh()]);
      if (described !== JSON.stringify(world)) fill(facts, ...describe(world));
      described = JSON.stringify(world);
    } catch (error) {
      if (!hasCode(error, "no_such_world", "bad_request")) throw error;
      fill(card, placeholder(ifMissing));
      api.stop();
    }
  }
  const share = button("quiet", () => shareWorld(api, name).then(() => flows.refresh()), "Share…");
  fill(card, cardHeader(name, "", share), facts, flows.root);
  const gone = `The world “${name}” is gone. It was deleted, or the server now has another database.`;
  repeat(REFRESH_REST, api.signal, () => read(gone).catch(reportUnlessPassing));
  await read(`There is no world named “${name}”.`);
  return api.signal.aborted ? undefined : flows;
}

/** @param {HTMLElement} main @param {Api} api @returns {View} */
export function worldsView(main, api) {
  const worlds = worldList(api);
  const filters = flowFilters();
  const index = element("section", "card index", element("header", {}, element("h1", {}, "Worlds")), worlds.root);
  const worldCard = element("section", { className: "card world", ariaLabel: "World" });
  const flowCard = element("section", { className: "card flow", ariaLabel: "Flow" });
  fill(main, element("div", "columns", index, worldCard, flowCard));
  worlds.read().catch(reportUnlessPassing);
  repeat(REFRESH_REST, api.signal, () => worlds.refresh().catch(reportUnlessPassing));

  /** @type {{name: string, api: Api, flows?: ReturnType<typeof showWorld>} | undefined} */
  let world;
  /** @param {string} name or else empty */
  function openWorld(name) {
    if (name === world?.name) return world.flows;
    world?.api.stop();
    world = { name, api: api.branch() };
    worlds.mark(name);
    if (name) world.flows = showWorld(worldCard, world.api, name, filters);
    else fill(worldCard, placeholder("Pick a world to see its flows."));
    return world.flows;
  }

  let flowApi = api.branch();
  return {
    async go([name = "", id]) {
      flowApi.stop();
      const reading = (flowApi = api.branch());
      fill(flowCard, placeholder("Pick a flow to read it."));
      const flows = await openWorld(name);
      flowCard.hidden = !flows;
      flows?.mark(id);
      if (flows && id) await showTranscript(flowCard, reading, name, Number(id), () => flows.read());
    },
  };
}
