// Panels of which one is shown at a time. Arrow keys go from tab to tab.

import { element } from "../common/dom.js";
import { inTab } from "../common/storage.js";

export class Tabs {
  /** @param {Record<string, HTMLElement>} panels by the names on their tabs */
  constructor(panels) {
    this.tabs = Object.entries(panels).map(([name, content]) => {
      const panel = element("div", { id: `panel-${name}`, className: "list", role: "tabpanel", ariaLabel: name });
      panel.append(content);
      const tab = element("button", { role: "tab", onclick: () => this.select(name) }, name);
      tab.setAttribute("aria-controls", panel.id);
      return { name, tab, panel };
    });
    const list = element("div", { role: "tablist", ariaLabel: "Panels" }, ...this.tabs.map(({ tab }) => tab));
    list.onkeydown = (event) => this.#moveBetweenTabs(event);
    this.root = element("aside", { className: "card side", ariaLabel: "The world and its story" }, list);
    this.root.append(...this.tabs.map(({ panel }) => panel));
    this.select(inTab.get("panel") ?? this.tabs[0].name);
  }

  /** @param {string} selected */
  select(selected) {
    inTab.set("panel", (this.root.dataset.panel = selected));
    for (const { name, tab, panel } of this.tabs) {
      tab.ariaSelected = String(name === selected);
      tab.tabIndex = name === selected ? 0 : -1;
      panel.hidden = name !== selected;
    }
  }

  /** @param {KeyboardEvent} event */
  #moveBetweenTabs({ key, target }) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (!step) return;
    const index = this.tabs.findIndex(({ tab }) => tab === target);
    const next = this.tabs[(index + step + this.tabs.length) % this.tabs.length];
    this.select(next.name);
    next.tab.focus();
  }
}
