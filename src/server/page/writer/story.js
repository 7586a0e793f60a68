// One version of a story, with its source.

/** @import { Api } from "../common/api.js" */
/** @typedef {Place & {parameters: string, isFunction: boolean}} Scope a knot, stitch or function */

const DECLARATION = /^\s*(=+)\s*(function\s+)?([^\s=(]+)\s*(?:\(([^)]*)\))?/;
const DEFINITION = /^\s*(VAR|CONST|LIST)\s+([^\s=]+)\s*=((?:"[^"]*"|[^"/]|\/(?![/*]))*)/;
/** What troupe.ink declares. */
const STANDARD = /^(troupe_\w+|wait_until|wait_for_timer|offer_until|offer_for_timer)$/;

/** @param {string} text */
export const linesOf = (text) => text.replace(/^\uFEFF/, "").split(/\r\n|\r|\n/);

export class Story {
  /** @type {Map<string, Scope>} By name. It is empty for a story from JSON. */
  scopes = new Map();
  /** @type {Map<string, {keyword: string, text: string}>} What follows the `=` of each variable and constant. */
  #definitions = new Map();

  /** @param {Api} api @param {World} world */
  static async load(api, { story, version }) {
    const path = `stories/${story}/versions/${version}`;
    const [described, { lines }] = await Promise.all([api.get(path), api.get(`${path}/lines`)]);
    return new Story(described, lines);
  }

  /** @param {Version} version @param {SourceLine[]} lines */
  constructor(version, lines) {
    this.version = version;
    this.hasSource = /\.ink$/i.test(version.name);
    this.lines = lines;
    this.byId = new Map(lines.map((line) => [line.id, line]));
    for (const [file, text] of this.hasSource ? Object.entries(version.files) : []) this.#readDeclarations(file, text);
    /** Those that a flow can start at. */
    this.knots = version.knots.filter((name) => !this.scopes.get(name)?.isFunction && !STANDARD.test(name));
  }

  /** A file as the version names it, or nothing. @param {string} name which may be from the main file's folder */
  fileNamed(name) {
    const folder = this.version.name.replace(/[^/]*$/, "");
    const joined = decodeURIComponent(new URL(encodeURI(folder + name), "file:///").pathname.slice(1));
    return this.hasSource ? [joined, name].find((file) => Object.hasOwn(this.version.files, file)) : undefined;
  }

  /** As it is written, with constants spelt out; or empty, if the source does not say. @param {string} name */
  firstValueOf(name) {
    const { keyword, text = "" } = this.#definitions.get(name) ?? {};
    // A list starts with the items that are in parentheses.
    const value = keyword === "LIST" ? `[${text.match(/\([^)]*\)/g) ?? ""}]` : text;
    return value.replace(/"[^"]*"|[\p{L}\d_]+|\s+/gu, (word) => {
      const constant = this.#definitions.get(word);
      return (constant?.keyword === "CONST" ? constant.text : word).trim();
    });
  }

  /** @param {string} file @param {string} text */
  #readDeclarations(file, text) {
    let knot = "";
    linesOf(text).forEach((line, index) => {
      const [, keyword, defined, value] = DEFINITION.exec(line) ?? [];
      if (keyword) this.#definitions.set(defined, { keyword, text: value });
      const [, signs, isFunction, name, parameters = ""] = DECLARATION.exec(line) ?? [];
      if (!signs) return;
      if (signs.length > 1) knot = name;
      const scope = { file, line: index + 1, parameters, isFunction: Boolean(isFunction) };
      this.scopes.set(signs.length > 1 ? name : `${knot}.${name}`, scope);
    });
  }
}
