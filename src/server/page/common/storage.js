// What the browser keeps for the page. It may be full or turned off, and the page then only forgets sooner.

import { parseJson, toJson } from "./json.js";

/** Servers under different prefixes of one site share its storage. */
const PREFIX = `troupe ${new URL(".", location.href).pathname} `;

/** @param {"localStorage" | "sessionStorage"} kind */
function storage(kind) {
  /** @type {Map<string, string>} */
  const unsaved = new Map();
  return {
    /** @param {string} name @returns {Json} */
    get(name) {
      try {
        return parseJson(unsaved.get(name) ?? window[kind].getItem(PREFIX + name) ?? "null");
      } catch {
        return null;
      }
    },
    /** @param {string} name @param {Json} value or null to forget it */
    set(name, value) {
      unsaved.set(name, toJson(value));
      try {
        window[kind].removeItem(PREFIX + name);
        if (value !== null) window[kind].setItem(PREFIX + name, toJson(value));
        unsaved.delete(name);
      } catch {
        // It lasts as long as the page.
      }
    },
  };
}

export const inBrowser = storage("localStorage");
export const inTab = storage("sessionStorage");
