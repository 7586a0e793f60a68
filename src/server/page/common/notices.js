// Messages about the page as a whole. A screen reader says each as it comes.

import { ApiError, isPassing } from "./api.js";
import { element, fill, find } from "./dom.js";
import { afterOutage } from "./outage.js";
import { words } from "./words.js";

/** @type {Map<string, HTMLElement>} */
const notices = new Map();

/**
 * @param {string} topic whose earlier notice this replaces
 * @param {"news" | "warning" | "fault"} tone
 * @param {...Content} content
 */
export function showNotice(topic, tone, ...content) {
  const close = element("button", { className: "quiet", ariaLabel: words.close }, "×");
  close.onclick = () => clearNotice(topic);
  const notice = element("div", `notice ${tone}`, element("div", {}, ...content), close);
  if (notices.get(topic)?.textContent === notice.textContent) return;
  clearNotice(topic);
  notices.set(topic, notice);
  find("#notices").append(notice);
}

/** One that is stale once the user has played on. @type {typeof showNotice} */
export function showBriefNotice(topic, tone, ...content) {
  showNotice(topic, tone, ...content);
  notices.get(topic)?.classList.add("brief");
}

export function clearBriefNotices() {
  for (const [topic, notice] of notices) if (notice.classList.contains("brief")) clearNotice(topic);
}

/** @param {string} topic */
export function clearNotice(topic) {
  notices.get(topic)?.remove();
  notices.delete(topic);
}

export function clearNotices() {
  for (const topic of notices.keys()) clearNotice(topic);
}

/** As a sentence; or empty for a request that the page itself has stopped. @param {unknown} error */
export function explain(error) {
  if (error instanceof DOMException && error.name === "AbortError") return "";
  if (error instanceof ApiError && error.code && error.passing) return words.unavailable;
  const text = error instanceof Error ? error.message : String(error);
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.?。]$/.test(text) ? "" : ".");
}

/** @param {unknown} error */
export function report(error) {
  if (!explain(error)) return;
  showBriefNotice("failure", "fault", explain(error));
  const shown = notices.get("failure");
  if (isPassing(error)) afterOutage(() => shown?.isConnected && clearNotice("failure"));
}

/** The same in a place of its own. @param {Element} place @param {unknown} error */
export function reportIn(place, error) {
  fill(place, explain(error));
  const shown = place.firstChild;
  if (isPassing(error)) afterOutage(() => shown?.remove());
}

/**
 * For work that nobody asked for. The notice about the connection covers a server that is away.
 * @param {unknown} error
 */
export function reportUnlessPassing(error) {
  if (!isPassing(error)) report(error);
}
