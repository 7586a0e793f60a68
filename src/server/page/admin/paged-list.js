// A list that the server gives a page at a time, with filters above it and buttons to turn the page below.

import { button } from "../common/button.js";
import { element, keyedRows, setText } from "../common/dom.js";
import { report } from "../common/notices.js";
import { count } from "./parts.js";

/** @import { Api } from "../common/api.js" */
/** @typedef {string | number} Key */

/**
 * @template Item
 * @typedef {object} Listing
 * @property {string} noun for one item
 * @property {(HTMLInputElement | HTMLSelectElement)[]} filters
 * @property {(item: Item) => Key} keyOf
 * @property {(item: Item) => Row<Item>} makeRow
 * @property {(api: Api, after: Key | undefined, showSoFar: (items: Item[]) => void) => Promise<Page<Item>>} readPage
 */

/**
 * @template Item
 * @typedef {{items: Item[], next: Key | null}} Page
 */

export const PAGE_SIZE = 50;

/** @template Item */
export class PagedList {
  /** @type {Key[]} The key that each page comes after, from the second page to this one. */
  #starts = [];
  /** @type {Key | null} The same for the next page. */
  #nextStart = null;
  /** @type {Key | undefined} */
  #marked;
  /** @type {Api | undefined} */
  #reading;
  #isRead = false;
  #summary = element("span", { className: "aside", role: "status" });
  #api;
  #listing;
  #rows;
  #showRows;
  #previous;
  #next;

  /** @param {Api} api @param {Listing<Item>} listing */
  constructor(api, listing) {
    const { noun, filters, keyOf } = listing;
    this.#api = api;
    this.#listing = listing;
    this.#rows = element("ul", { className: `rows ${noun}s`, ariaLabel: `${noun}s` });
    this.#showRows = keyedRows(this.#rows, keyOf, (item) => this.#row(item));
    this.#previous = this.#turnButton("Previous", "‹", () => this.#starts.slice(0, -1));
    this.#next = this.#turnButton("Next", "›", () => [...this.#starts, this.#nextStart ?? ""]);
    for (const filter of filters) filter.oninput = () => this.#turnTo([]).catch(report);
    const pager = element("div", "pager", this.#summary, this.#previous, this.#next);
    this.root = element("div", "list", element("div", "filters", ...filters), this.#rows, pager);
  }

  read() {
    return this.#turnTo(this.#starts);
  }

  /** What a search has found is left as it is, or its rows would move under the pointer. */
  async refresh() {
    const isFound = this.#isRead && this.#listing.filters.some((filter) => filter.value);
    if (!this.#reading && !isFound) await this.read();
  }

  /** Shows which item is open. @param {Key | undefined} key */
  mark(key) {
    this.#marked = key;
    for (const row of this.#rows.querySelectorAll("li")) this.#showMark(row);
  }

  /** @param {HTMLElement} row */
  #showMark(row) {
    const control = /** @type {Element} */ (row.firstElementChild);
    control.ariaCurrent = row.dataset.key === String(this.#marked) ? "true" : null;
  }

  /** @param {Item} item */
  #row(item) {
    const { root: control, show } = this.#listing.makeRow(item);
    const root = element("li", {}, control);
    root.dataset.key = String(this.#listing.keyOf(item));
    this.#showMark(root);
    return { root, show };
  }

  /** @param {string} way @param {string} sign @param {() => Key[]} starts */
  #turnButton(way, sign, starts) {
    const name = `${way} ${this.#listing.noun}s`;
    return button({ ariaLabel: name, title: name, disabled: true }, () => this.#turnTo(starts()), sign);
  }

  /** @param {Key[]} starts */
  async #turnTo(starts) {
    this.#reading?.stop();
    const api = (this.#reading = this.#api.branch());
    try {
      const page = await this.#listing.readPage(api, starts.at(-1), (items) => {
        this.#showRows(items);
        setText(this.#summary, "Searching…");
      });
      if (starts !== this.#starts) this.#rows.scrollTop = 0;
      this.#starts = starts;
      this.#show(page);
    } finally {
      api.stop();
      if (this.#reading === api) this.#reading = undefined;
    }
  }

  /** In place of a row that has gone. @param {number} index */
  #focusNear(index) {
    const row = this.#rows.children[index] ?? this.#rows.lastElementChild;
    /** @type {HTMLElement} */ (row?.firstElementChild ?? this.#listing.filters[0]).focus();
  }

  /** @param {Page<Item>} page */
  #show({ items, next }) {
    const { noun } = this.#listing;
    const focused = [...this.#rows.children].findIndex((row) => row.contains(document.activeElement));
    this.#isRead = true;
    this.#nextStart = next;
    this.#showRows(items);
    if (focused >= 0 && !this.#rows.contains(document.activeElement)) this.#focusNear(focused);
    this.#previous.disabled = this.#starts.length === 0;
    this.#next.disabled = next === null;
    const isOnlyPage = this.#previous.disabled && this.#next.disabled;
    const size = items.length > 0 ? count(items.length, noun) : `No ${noun}s`;
    setText(this.#summary, isOnlyPage ? size : `Page ${this.#starts.length + 1}: ${size}`);
  }
}
