// Which line of the source said each line of a turn.
//
// A turn has ids only for its pick and its choices, so a line is known by its words. Where several lines of the source
// could have said it, the turn is taken to have gone the shortest way from its pick to its choices.

import { outcomeOf } from "../common/flow.js";

/** @import { Story } from "./story.js" */

/**
 * A line of the source, whose text has `{...}` for a value and `{a|b}` for alternatives.
 * @typedef {object} Pattern
 * @property {SourceLine} source
 * @property {number} index among the story's
 * @property {number} depth how many come before it in its knot
 * @property {string[]} fixed the pieces that it always says, with something in braces between each two
 * @property {string[]} optional those inside the braces
 */

/** More lines with the same words than this are not told apart. */
const MOST_CANDIDATES = 300;

/** @param {string} text */
const tidy = (text) => text.trim().replace(/\s+/g, " ");

/** @param {string} text */
function piecesOf(text) {
  /** @type {Pick<Pattern, "fixed" | "optional">} */
  const pieces = { fixed: [""], optional: [] };
  let braces = 0;
  for (const token of text.split(/([{|}])/)) {
    if (token === "{" && braces++ === 0) pieces.fixed.push("");
    else if (token === "}" && braces > 0) --braces;
    else if (braces === 0) pieces.fixed[pieces.fixed.length - 1] += token;
    else if (!["{", "|", "...", ""].includes(token)) pieces.optional.push(tidy(token));
  }
  return { fixed: pieces.fixed.map(tidy), optional: pieces.optional };
}

/**
 * How many of a text's characters a pattern accounts for, or 0 if it cannot have said any of it.
 * @param {Pattern} pattern
 * @param {string} text
 */
function fit({ fixed, optional }, text) {
  let at = 0;
  for (const piece of fixed) {
    at = text.indexOf(piece, at);
    if (at < 0) return 0;
    at += piece.length;
  }
  const length = [...fixed, ...optional.filter((piece) => text.includes(piece))].join("").length;
  const whole = fixed.length > 1 && text.startsWith(fixed[0]) && text.endsWith(fixed[fixed.length - 1]);
  // One that is only a part may have been glued to others. A short one is more likely chance.
  if (whole) return Math.min(length + 0.5, text.length);
  return length * 4 >= text.length ? length : 0;
}

class Patterns {
  /** @type {Map<string, Pattern[]>} */
  #plain = new Map();
  /** @type {Map<string, Pattern[]>} */
  #found = new Map();

  /** @param {SourceLine[]} lines */
  constructor(lines) {
    let start = 0;
    const all = lines.map((source, index) => {
      if (source.knot !== lines[start].knot) start = index;
      return { source, index, depth: index - start, ...piecesOf(source.text) };
    });
    this.byId = new Map(all.map((pattern) => [pattern.source.id, pattern]));
    this.lines = all.filter((pattern) => pattern.source.kind === "line");
    this.varying = this.lines.filter((pattern) => pattern.fixed.length > 1);
    for (const pattern of this.lines) {
      const text = tidy(pattern.source.text);
      if (!this.#plain.get(text)?.push(pattern)) this.#plain.set(text, [pattern]);
    }
  }

  /** Those that fit it best. @param {string} text */
  find(text) {
    let best = this.#found.get(text);
    if (best) return best;
    best = [...(this.#plain.get(text) ?? [])];
    let bestFit = best.length > 0 ? text.length : 0;
    for (const pattern of best.length > 0 ? this.varying : this.lines) {
      const score = fit(pattern, text);
      if (score > bestFit) [best, bestFit] = [[pattern], score];
      else if (score > 0 && score === bestFit) best.push(pattern);
    }
    this.#found.set(text, best.slice(0, MOST_CANDIDATES));
    return best.slice(0, MOST_CANDIDATES);
  }

  /** Those that begin so, for a line that an error in braces has cut short. @param {string} text */
  findBegun(text) {
    return this.varying.filter(({ fixed }) => fixed[0] && text.startsWith(fixed[0])).slice(0, MOST_CANDIDATES);
  }
}

/** @type {WeakMap<Story, Patterns>} */
const patternsOf = new WeakMap();

/**
 * Going on in a knot is nearer than any divert, and a divert is nearest to a knot's top.
 * @param {Pattern} [from]
 * @param {Pattern} [to]
 */
function distance(from, to) {
  if (!from || !to) return 0;
  const sameKnot = from.source.knot === to.source.knot;
  if (sameKnot && to.index >= from.index) return to === from && to.source.kind === "line" ? 900 : to.index - from.index;
  return (sameKnot ? 1000 : 2000) + to.depth;
}

/** @param {Story} story @param {Turn} turn in the source language @returns {(SourceLine | undefined)[]} */
export function locateLines(story, turn) {
  const patterns = patternsOf.get(story) ?? new Patterns(story.lines);
  patternsOf.set(story, patterns);
  const pick = turn.refused ? undefined : patterns.byId.get(turn.pick?.id ?? "");
  const texts = turn.events.flatMap((event) => (event.line === undefined ? [] : [tidy(event.line)]));

  /** @typedef {{at?: Pattern, cost: number, found?: Pattern, before?: Way}} Way */
  /** @type {Way[]} */
  let ways = [{ at: pick, cost: 0 }];
  /** @param {Pattern} [to] @returns {Way} */
  const shortestTo = (to) => {
    const before = ways.reduce((one, other) =>
      other.cost + distance(other.at, to) < one.cost + distance(one.at, to) ? other : one,
    );
    return { at: to, cost: before.cost + distance(before.at, to), found: to, before };
  };
  texts.forEach((text, index) => {
    let found = text ? patterns.find(text) : [];
    if (found.length === 0 && index === texts.length - 1 && outcomeOf(turn).error) found = patterns.findBegun(text);
    // A choice says its own words first, but for those in brackets.
    const echoes = index === 0 && pick && (found.length === 0 || text.startsWith(tidy(turn.pick?.text || "\0")));
    const candidates = echoes && !found.some((it) => it.index === pick.index + 1) ? [pick] : found;
    ways =
      candidates.length > 0
        ? candidates.map(shortestTo)
        : ways.map((before) => ({ ...before, found: undefined, before }));
  });

  const places = [];
  for (let way = shortestTo(patterns.byId.get(turn.choice_ids?.[0] ?? "")).before; way?.before; way = way.before)
    places.push(way.found?.source);
  return places.reverse();
}
