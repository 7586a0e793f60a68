// Notices about a version: what the compiler said of it, and how it differs from the one before.

import { count, disclosure } from "../admin/parts.js";
import { button } from "../common/button.js";
import { aside, element } from "../common/dom.js";
import { clearNotice, showBriefNotice, showNotice } from "../common/notices.js";
import { diff } from "./diff.js";
import { linesOf, Story } from "./story.js";

/** @import { Change } from "./diff.js" */
/** @import { SourcePanel } from "./source.js" */
/** @typedef {Change & {file: string}} FileChange */

const MOST_CHANGES_SHOWN = 200;
/** More warnings or names than this are only counted. */
const FEW = 3;

/**
 * @param {{error?: string | null, refused_files?: Record<string, string> | null}} edit the last of the story's file
 * @param {SourcePanel} source
 */
export function showRefusal({ error, refused_files: files }, source) {
  source.showStory(source.story);
  if (!error || !files) return clearNotice("edit");
  const refused = new Story({ ...source.story.version, files }, []);
  const headline = element("b", {}, "The edit was refused, so the old story is still running.");
  clearNotice("reload");
  // The same words may now lead to other text.
  clearNotice("edit");
  showNotice("edit", "fault", headline, element("pre", {}, ...source.withLinks(error, refused)));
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
  // The links stand in for the lines of source that follow each.
  const headlines = warnings.map((warning) => warning.split("\n")[0]);
  const text = element("pre", {}, ...source.withLinks(headlines.join("\n")));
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
  if (changes.length === 0) return showBriefNotice("reload", "news", ...headline);
  const rows = changes.slice(0, MOST_CHANGES_SHOWN).map((change) => drawChange(change, source));
  const more = changes.length > rows.length && aside(`And ${count(changes.length - rows.length, "more line")}.`);
  showBriefNotice("reload", "news", disclosure(headline, element("ul", "changes", ...rows), more));
}

/**
 * A variable takes its first value when its world is made, so an edit of that seems to do nothing.
 * @param {Story} before
 * @param {Story} after
 * @param {Variables} shared
 * @param {() => unknown} reset
 */
export function showFirstValues(before, after, shared, reset) {
  const names = Object.keys(shared).filter((name) => {
    const [old, now] = [before.firstValueOf(name), after.firstValueOf(name)];
    return old && now && old !== now;
  });
  if (names.length === 0) return clearNotice("first values");
  const [change] = phraseFor("changed the first value of", "shared variable", names);
  const text = `The edit ${change}, which applies only to a new world. `;
  showNotice("first values", "warning", text, button("link", reset, "Reset this world…"));
}
