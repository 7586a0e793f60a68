// What the writer sees in place of a world that is not there. Nothing is written until they ask.

import { field, form } from "../admin/forms.js";
import { element, fill } from "../common/dom.js";

/** The one that the page offers to a writer who has opened none. */
export const FIRST_WORLD = "playground";

/** @param {string[]} stories @param {string} verb @param {(story: string) => Promise<void>} make */
function drawOffer(stories, verb, make) {
  if (stories.length === 0) return element("p", {}, "The server has no story yet. Serve a file, or upload one.");
  const story = element("select", {}, ...stories.map((name) => new Option(name, name, false, name === "default")));
  return form(verb, () => make(story.value), stories.length > 1 && field("Story", story));
}

/**
 * @param {HTMLElement} holder
 * @param {{name: string, wasThere: boolean}} world
 * @param {string[]} stories
 * @param {(story: string) => Promise<void>} make
 */
export function showMissingWorld(holder, { name, wasThere }, stories, make) {
  const isFirst = name === FIRST_WORLD && !wasThere;
  const absence = wasThere ? `The world “${name}” is gone` : `There is no world named “${name}”`;
  const heading = element("h2", { tabIndex: -1 }, isFirst ? "Try your story" : absence);
  const cause = wasThere && element("p", {}, "It was deleted, or the server now has another database.");
  const terms = element(
    "p",
    {},
    "A flow is one way through the story, and the flows of a world share its variables. ",
    `Starting one makes the world “${name}”.`,
  );
  const offer = drawOffer(stories, isFirst ? "Start a flow" : "Make it, and start a flow", make);
  fill(holder, element("section", "card alone", heading, cause, terms, offer));
  // The Enter that opened a mistyped name must not go on to make it.
  ((isFirst && offer.querySelector("button")) || heading).focus();
}
