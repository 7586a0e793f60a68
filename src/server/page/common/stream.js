// Server-sent events. `EventSource` would do, but it cannot send a token.

import { ApiError } from "./api.js";
import { parseJson } from "./json.js";
import { clearNotice, showNotice } from "./notices.js";
import { pause } from "./time.js";
import { words } from "./words.js";

/** @import { Api } from "./api.js" */

/** In milliseconds. The server sends a heartbeat far sooner. */
const LONGEST_SILENCE = 40_000;
const LONGEST_REST = 3000;

/** @param {Api} connection which this stops if the stream falls silent @param {string} path */
async function* eventsOf(connection, path) {
  const watch = () => setTimeout(() => connection.stop(), LONGEST_SILENCE);
  let timer = watch();
  try {
    const body = /** @type {ReadableStream} */ ((await connection.open(path)).body);
    const reader = body.pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = "", part; !(part = await reader.read()).done;) {
      clearTimeout(timer);
      timer = watch();
      const blocks = (rest + part.value).split("\n\n");
      rest = blocks.pop() ?? "";
      for (const block of blocks) {
        const fields = Object.fromEntries(block.split("\n").map((line) => line.split(/: (.*)/s, 2)));
        if (fields.event) yield { name: String(fields.event), data: parseJson(fields.data) };
      }
    }
  } finally {
    clearTimeout(timer);
  }
}

const nextVisibility = () => new Promise((go) => document.addEventListener("visibilitychange", go, { once: true }));

/**
 * Follows a stream until `api` stops. It gives `hear` each event, and a `gap` whenever it has connected, since
 * anything may have happened meanwhile. It fails if the server refuses it for good.
 * @param {Api} api
 * @param {string} path
 * @param {(name: string, data: Json) => void} hear
 */
export async function follow(api, path, hear) {
  api.signal.addEventListener("abort", () => clearNotice("connection"));
  for (let failures = 0; !api.signal.aborted; await pause(Math.min(250 * 2 ** failures, LONGEST_REST))) {
    // A browser has six connections to a server for all its tabs, so those out of view must hold none.
    while (document.hidden) await nextVisibility();
    if (api.signal.aborted) return;
    const connection = api.branch();
    document.addEventListener("visibilitychange", () => connection.stop(), { signal: connection.signal });
    let connected = false;
    try {
      for await (const { name, data } of eventsOf(connection, path)) {
        if (api.signal.aborted) return;
        if (!connected) {
          clearNotice("connection");
          hear("gap", {});
        }
        connected = true;
        hear(name, data);
      }
    } catch (error) {
      if (error instanceof ApiError && !error.passing) {
        clearNotice("connection");
        throw error;
      }
    } finally {
      connection.stop();
    }
    failures = connected ? 0 : failures + 1;
    if (failures === 1 && !api.signal.aborted) showNotice("connection", "warning", words.reconnecting);
  }
}
