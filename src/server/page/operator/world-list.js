// The server's worlds, searched by the start of their names.

import { codeInput } from "../admin/forms.js";
import { PAGE_SIZE, PagedList } from "../admin/paged-list.js";
import { link } from "../admin/parts.js";
import { element } from "../common/dom.js";

/** @import { Api } from "../common/api.js" */

/** What sorts just before every name that starts so. @param {string} prefix */
const justBefore = (prefix) =>
  prefix && `${prefix.slice(0, -1)}${String.fromCharCode(prefix.charCodeAt(prefix.length - 1) - 1)}~`;

/** @param {Api} api @param {string} prefix @param {string | number} after */
async function readPage(api, prefix, after = justBefore(prefix)) {
  /** @type {{worlds: string[], next: string | null}} */
  const { worlds, next } = await api.get("worlds", { after, limit: PAGE_SIZE });
  return { items: worlds.filter((name) => name.startsWith(prefix)), next: next?.startsWith(prefix) ? next : null };
}

/** @param {Api} api */
export function worldList(api) {
  const search = codeInput({ type: "search", placeholder: "Name starts with", ariaLabel: "Search worlds by name" });
  return new PagedList(api, {
    noun: "world",
    filters: [search],
    keyOf: (/** @type {string} */ name) => name,
    makeRow: (name) => ({ root: link(`#/worlds/${name}`, element("span", "name", name)) }),
    readPage: (reading, after) => readPage(reading, search.value.trim(), after),
  });
}
