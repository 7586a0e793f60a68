// Which of a story's languages a player reads.

import { element } from "../common/dom.js";
import { report } from "../common/notices.js";
import { baseOf, words } from "../common/words.js";

/** The tag for a language that is not known. Unlike an empty one, it shows that the player has chosen. */
const UNKNOWN = "und";

/** The tag of the language that the story was written in. @param {Cover} cover */
export const originalOf = ({ language = "" }) => (/^[\w-]{1,64}$/.test(language) ? language : UNKNOWN);

/**
 * The story's nearest language to the first of `wanted` that it has. Unless it says otherwise, it is taken to have
 * been written in English.
 * @param {Cover} cover
 * @param {readonly string[]} wanted
 */
export function nearestLanguage(cover, wanted) {
  const original = originalOf(cover);
  for (const tag of wanted) {
    const alike = cover.languages.filter((other) => baseOf(other) === baseOf(tag));
    const exact = alike.find((other) => `${tag}-`.toLowerCase().startsWith(`${other}-`.toLowerCase()));
    if (exact) return exact;
    if (tag === original || baseOf(tag) === baseOf(original)) return original;
    if (alike.length > 0) return alike[0];
    if (original === UNKNOWN && baseOf(tag) === "en") return original;
  }
  return original;
}

/** In that language itself. @param {string} tag */
function nameOf(tag) {
  try {
    const standard = tag.replaceAll("_", "-");
    const name = new Intl.DisplayNames([standard], { type: "language" }).of(standard) ?? tag;
    return name.charAt(0).toUpperCase() + name.slice(1);
  } catch {
    return tag;
  }
}

/**
 * Nothing, for a story that has one language.
 * @param {Cover} cover
 * @param {string} current
 * @param {(tag: string) => Promise<unknown>} change
 */
export function languageMenu(cover, current, change) {
  if (cover.languages.length === 0) return null;
  const options = [originalOf(cover), ...cover.languages].map((tag) =>
    element("option", { value: tag, selected: tag === current }, tag === UNKNOWN ? words.original : nameOf(tag)),
  );
  const menu = element("select", { className: "language", ariaLabel: words.language }, ...options);
  menu.onchange = () => change(menu.value).catch(report);
  return menu;
}
