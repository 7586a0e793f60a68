// Messages about the page as a whole. A screen reader says each as it comes.

import { ApiError } from "./api.js";
import { element, find } from "./dom.js";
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
  if (explain(error)) showNotice("failure", "fault", explain(error));
}

/**
 * For work that nobody asked for. The notice about the connection covers a server that is away.
 * @param {unknown} error
 */
export function reportUnlessPassing(error) {
  if (!(error instanceof ApiError && error.passing)) report(error);
}
