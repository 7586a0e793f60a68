// Notices about a version: what the compiler said of it, and how it differs from the one before.

import { count, disclosure } from "../admin/parts.js";
import { aside, element } from "../common/dom.js";
import { clearNotice, showNotice } from "../common/notices.js";
import { diff } from "./diff.js";
import { linesOf } from "./story.js";

/** @import { Change } from "./diff.js" */
/** @import { SourcePanel } from "./source.js" */
/** @import { Story } from "./story.js" */
/** @typedef {Change & {file: string}} FileChange */

const MOST_CHANGES_SHOWN = 200;
/** More warnings or names than this are only counted. */
const FEW = 3;

/** @param {string | undefined} error why the file does not compile, if it does not */
export function showRefusal(error) {
  if (!error) return clearNotice("edit");
  const headline = element("b", {}, "The edit was refused, so the old story is still running.");
  showNotice("edit", "fault", headline, element("pre", {}, error));
}

/** @param {World} world */
export function showHeldBack({ version, held_back: heldBack }) {
  if (!heldBack) return clearNotice("held");
  const text = `This world stays on version ${version}, since it would lose something: ${heldBack.reason}.`;
  showNotice("held", "warning", text);
}

/** @param {Story} story @param {SourcePanel} source */
export function showWarnings({ version: { warnings } }, source) {
  if (warnings.length === 0) return clearNotice("warnings");
  const text = element("pre", {}, ...source.withLinks(warnings.join("\n")));
  const details = disclosure([count(warnings.length, "compiler warning")], text);
  details.open = warnings.length <= FEW;
  showNotice("warnings", "warning", details);
}

/** Such as "added the knot inn". @param {string} verb @param {string} noun @param {string[]} names */
function phraseFor(verb, noun, names) {
  if (names.length === 0) return [];
  if (names.length > FEW) return [`${verb} ${count(names.length, noun)}`];
  return [`${verb} the ${noun}${names.length > 1 ? "s" : ""} ${names.join(", ")}`];
}

/** @param {string[]} names @param {string[]} others */
function without(names, others) {
  const known = new Set(others);
  return names.filter((name) => !known.has(name));
}

/** @param {string} noun @param {string[]} before @param {string[]} after */
function namesChanged(noun, before, after) {
  return [...phraseFor("added", noun, without(after, before)), ...phraseFor("removed", noun, without(before, after))];
}

/** @param {Record<string, string>} before @param {Record<string, string>} after */
const filesChanged = (before, after) =>
  Object.keys({ ...before, ...after }).filter((name) => before[name] !== after[name]);

/** @param {Story} before @param {Story} after @returns {FileChange[]} */
function linesChanged(before, after) {
  if (!before.hasSource || !after.hasSource) return [];
  const [old, now] = [before.version.files, after.version.files];
  const linesIn = (/** @type {string | undefined} */ text) => (text === undefined ? [] : linesOf(text));
  return filesChanged(old, now).flatMap((file) =>
    diff(linesIn(old[file]), linesIn(now[file])).map((change) => ({ ...change, file })),
  );
}

/** @param {Story} before @param {Story} after @param {FileChange[]} changes */
function summarize(before, after, changes) {
  const [old, now] = [before.version, after.version];
  const added = changes.filter((change) => change.added).length;
  const files = [
    ...(changes.length > 0 ? [] : filesChanged(old.files, now.files)),
    ...filesChanged(old.translations, now.translations),
  ];
  const phrases = [
    ...(changes.length > 0 ? [`${count(added, "line")} added and ${changes.length - added} removed`] : []),
    ...namesChanged("knot", before.knots, after.knots),
    ...namesChanged("variable", old.variables, now.variables),
    ...files.map((file) => `${file} changed`),
  ];
  return phrases.join("; ") || "only its settings changed";
}

/** @param {FileChange} change @param {SourcePanel} source */
function drawChange({ file, line, text, added }, source) {
  if (added) return element("li", {}, source.link({ file, line }), " ", element("ins", {}, `+ ${text}`));
  return element("li", {}, element("span", "aside", `${file}:${line}`), " ", element("del", {}, `− ${text}`));
}

/** @param {Story} before @param {Story} after @param {SourcePanel} source */
export function showReload(before, after, source) {
  const changes = linesChanged(before, after);
  const headline = [
    element("b", {}, `Reloaded at ${new Date().toLocaleTimeString()}, as version ${after.version.version}: `),
    `${summarize(before, after, changes)}.`,
  ];
  if (changes.length === 0) return showNotice("reload", "news", ...headline);
  const rows = changes.slice(0, MOST_CHANGES_SHOWN).map((change) => drawChange(change, source));
  const more = changes.length > rows.length && aside(`And ${count(changes.length - rows.length, "more line")}.`);
  showNotice("reload", "news", disclosure(headline, element("ul", "changes", ...rows), more));
}
