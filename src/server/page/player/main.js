// The player's page. Its address has a world, and a flow with its token. With only a world, which must be open, the
// player begins a flow of their own, and the browser keeps the token.

import { Api, hasCode, isPassing, pathOf, randomText } from "../common/api.js";
import { button } from "../common/button.js";
import { Flow } from "../common/flow.js";
import { clearNotices, explain, reportUnlessPassing, showNotice } from "../common/notices.js";
import { pickByNumber } from "../common/number-keys.js";
import { afterOutage } from "../common/outage.js";
import { inBrowser } from "../common/storage.js";
import { follow } from "../common/stream.js";
import { speak, words } from "../common/words.js";
import { Book, showBook, showMessage } from "./book.js";
import { languageMenu, nearestLanguage } from "./languages.js";

const link = new URLSearchParams(location.hash.slice(1));
const world = link.get("world") ?? "public";
const invited = link.has("token");
const BOOKMARK = `player of ${world}`;

let api = new Api();

/** Leaves whatever was being shown. @param {string} token */
function startOver(token = "") {
  api.stop();
  clearNotices();
  api = new Api(token);
}

/** @param {unknown} error */
const isGone = (error) => hasCode(error, "forbidden", "unauthorized", "no_such_world", "no_such_flow", "bad_request");

/** @param {unknown} error */
function showFailure(error) {
  if (!explain(error)) return;
  startOver();
  if (isGone(error)) return showMessage(words.deadLink);
  const retry = button("primary", open, words.tryAgain);
  showMessage(explain(error), retry);
  if (isPassing(error)) afterOutage(() => retry.isConnected && retry.click());
}

/**
 * The bookmark stays until the player begins again, since the server may only be on the wrong database.
 * @param {unknown} error
 */
async function losePlace(error) {
  if (invited || !isGone(error)) throw error;
  await openWorld();
  showNotice("place", "warning", words.placeLost);
}

/** @param {Cover} cover @param {string} language */
async function showTitlePage(cover, language) {
  speak([language, ...navigator.languages]);
  const key = randomText();
  const begin = button("primary centred", () => beginFlow(key, language), words.begin);
  const menu = languageMenu(cover, language, (other) => showTitlePage(cover, other));
  showBook(cover, menu, begin);
  begin.focus();
}

/** @param {string} key which makes another try harmless @param {string} language */
async function beginFlow(key, language) {
  const { flow, token } = await new Api().send("POST", `${pathOf(world)}/flows`, { key, language });
  inBrowser.set(BOOKMARK, { flow, token });
  await open();
}

/** @param {number} id @param {string} token */
async function read(id, token) {
  startOver(token);
  const flow = new Flow(api, world, id);
  const [cover, chosen] = await Promise.all([api.get(`${flow.path}/cover`), api.get(`${flow.path}/language`)]);
  const language = nearestLanguage(cover, chosen.language ? [chosen.language] : navigator.languages);
  speak([language, ...navigator.languages]);
  /** @param {string} tag */
  const ask = (tag) => api.send("PUT", `${flow.path}/language`, { language: tag });
  // A flow that cannot go on keeps its language, and can still be read.
  if (!chosen.language && cover.languages.includes(language)) await ask(language).catch(() => {});
  await flow.read();

  const key = randomText();
  const book = new Book(flow, invited ? null : () => beginFlow(key, language));
  if (cover.language) book.transcript.lang = cover.language;
  const menu = languageMenu(cover, language, (other) => ask(other).then(open));
  showBook(cover, menu, book.root, book.footer);
  book.draw();
  book.focus();
  pickByNumber(() => book.prompt, api.signal);
  // After `deleted` or `revoked`, the stream is refused.
  follow(api, `${flow.path}/events`, (name, data) => flow.hear(name, data).catch(reportUnlessPassing))
    .catch(losePlace)
    .catch(showFailure);
}

async function openWorld() {
  startOver();
  const cover = await api.get(`${pathOf(world)}/cover`);
  await showTitlePage(cover, nearestLanguage(cover, navigator.languages));
}

function open() {
  const place = invited ? Object.fromEntries(link) : inBrowser.get(BOOKMARK);
  return (place ? read(Number(place.flow), place.token).catch(losePlace) : openWorld()).catch(showFailure);
}

history.scrollRestoration = "manual";
addEventListener("hashchange", () => location.reload());
speak(navigator.languages);
open();
