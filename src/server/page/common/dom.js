// Building the page. Text from a story or the server only ever enters it as text nodes.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} properties or only a class name
 * @param {...Content} content
 */
export function element(tag, properties = {}, ...content) {
  const made = document.createElement(tag);
  Object.assign(made, typeof properties === "string" ? { className: properties } : properties);
  fill(made, ...content);
  return made;
}

/**
 * Replaces an element's children, and leaves out what is false or empty.
 * @param {Element} parent
 * @param {...Content} content
 */
export function fill(parent, ...content) {
  parent.replaceChildren(...content.flatMap((part) => part || []));
}

/** A line of small print. @param {...Content} content */
export const aside = (...content) => element("p", "aside", ...content);

/** @param {string} selector of an element that the HTML has */
export const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** Has a screen reader say it. @param {string} text */
export function announce(text) {
  const said = element("p", {}, text);
  find("#announcer").append(said);
  setTimeout(() => said.remove(), 10_000);
}

/**
 * Makes a function that shows a list of items in `parent`. An item keeps its row from call to call, since a row that
 * is replaced loses the focus, and any click that is under way.
 * @template Item
 * @param {Element} parent
 * @param {(item: Item) => unknown} keyOf
 * @param {(item: Item) => Row<Item>} makeRow
 */
export function keyedRows(parent, keyOf, makeRow) {
  /** @type {Map<unknown, Row<Item>>} */
  let rows = new Map();
  return (/** @type {Item[]} */ items) => {
    const before = rows;
    rows = new Map(items.map((item) => [keyOf(item), before.get(keyOf(item)) ?? makeRow(item)]));
    for (const [key, row] of before) if (!rows.has(key)) row.root.remove();
    let next = parent.firstElementChild;
    for (const { root } of rows.values()) {
      if (root === next) next = root.nextElementSibling;
      else parent.insertBefore(root, next);
    }
    for (const item of items) rows.get(keyOf(item))?.show?.(item);
  };
}

/** Leaves the same text alone, with any selection in it. @param {Element} target @param {string} text */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}
