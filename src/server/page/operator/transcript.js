// One flow, which an operator can read, share and delete, and cannot play.

import { nameOf } from "../admin/flow-list.js";
import { ask } from "../admin/forms.js";
import { Inspector } from "../admin/inspector.js";
import { summaryOf } from "../admin/lookups.js";
import { cardHeader, placeholder, scroller } from "../admin/parts.js";
import { shareFlow } from "../admin/share.js";
import { hasCode } from "../common/api.js";
import { button } from "../common/button.js";
import { element, fill } from "../common/dom.js";
import { Flow } from "../common/flow.js";
import { report, reportUnlessPassing } from "../common/notices.js";
import { follow } from "../common/stream.js";

/** @import { Api } from "../common/api.js" */

/** Gives whether it was deleted. @param {Api} api @param {Flow} flow @param {string} name */
function askToDelete(api, flow, name) {
  const warning = "Its place, variables and transcript are erased, and its links stop working. This cannot be undone.";
  return ask(`Delete ${name}?`, "Delete the flow", () => api.send("DELETE", flow.path), element("p", {}, warning));
}

/**
 * @param {HTMLElement} card
 * @param {Api} api
 * @param {string} world
 * @param {number} id
 * @param {() => Promise<void>} onDeleted
 */
export async function showTranscript(card, api, world, id, onDeleted) {
  const summary = await summaryOf(api, world, id);
  if (!summary) return fill(card, placeholder(`“${world}” has no such flow.`));

  const name = nameOf(summary);
  const flow = new Flow(api.branch(), world, id);
  function showDeleted(hadFocus = card.contains(document.activeElement)) {
    const message = placeholder(`${name} has been deleted.`);
    flow.api.stop();
    fill(card, message);
    if (hadFocus) message.focus();
    onDeleted().catch(reportUnlessPassing);
  }

  const share = button("quiet", () => shareFlow(api, world, id), "Share…");
  // The stream may tell of it first, while the dialog has the focus, and the button is then gone.
  const remove = button("quiet", async () => (await askToDelete(api, flow, name)) && showDeleted(true), "Delete…");
  const body = scroller(`Transcript of ${name}`);
  body.append(new Inspector(flow, body).root);
  fill(card, cardHeader(name, `Id ${id}, read-only`, share, remove), body);
  await flow.read();
  body.focus();

  follow(flow.api, `${flow.path}/events`, (event, data) => {
    if (event === "deleted") showDeleted();
    else flow.hear(event, data).catch(reportUnlessPassing);
  }).catch((error) => (hasCode(error, "no_such_flow", "no_such_world") ? showDeleted() : report(error)));
}
