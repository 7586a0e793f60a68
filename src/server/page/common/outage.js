// Noticing that a server which was away is back, on a page that may have no request or stream to learn it from.

import { pause } from "./time.js";

/** In milliseconds. */
const REST = 1000;
const PATIENCE = 5000;

/** @type {Promise<boolean> | undefined} */
let watching;

const isThere = () =>
  fetch("healthz", { signal: AbortSignal.timeout(PATIENCE) }).then(
    (response) => response.status < 500,
    () => false,
  );

async function watch() {
  if (await isThere()) return false;
  do await pause(REST);
  while (document.hidden || !(await isThere()));
  return true;
}

/**
 * Calls `then` when the server is back. If it is not away now, only one request has failed, and nothing is called.
 * @param {() => unknown} then
 */
export async function afterOutage(then) {
  watching ??= watch().finally(() => (watching = undefined));
  if (await watching) then();
}
