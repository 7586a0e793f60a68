import { element } from "./dom.js";
import { clearNotice, report } from "./notices.js";

/** In milliseconds, and in pixels. */
const DOUBLE_CLICK_TIME = 450;
const DOUBLE_CLICK_REACH = 30;

/** @type {MouseEvent | undefined} */
let lastClick;

/**
 * Whether it is the second half of a double click or tap, which may land on a button that the first has just put
 * there. A browser's own count starts again for a tap, or for another element.
 * @param {MouseEvent} click
 */
function isDoubled(click) {
  const byKey = click.detail === 0;
  if (byKey) return false;
  const first = lastClick;
  const doubled =
    first !== undefined &&
    click.timeStamp - first.timeStamp < DOUBLE_CLICK_TIME &&
    Math.hypot(click.clientX - first.clientX, click.clientY - first.clientY) < DOUBLE_CLICK_REACH;
  if (!doubled) lastClick = click;
  return doubled || click.detail === 2;
}

/** For every button, since the first click may have been on a form's, and the second on a choice. */
function dropIfDoubled(/** @type {MouseEvent} */ click) {
  if (!isDoubled(click) || !(click.target instanceof Element && click.target.closest("button"))) return;
  click.preventDefault();
  click.stopPropagation();
}
document.addEventListener("click", dropIfDoubled, { capture: true });

/**
 * A button that acts once for a held key, shows a busy sign until it is done, and reports a failure.
 * @param {string | Partial<HTMLButtonElement>} properties or only a class name
 * @param {() => unknown} action
 * @param {...Content} content
 */
export function button(properties, action, ...content) {
  const made = element("button", properties, ...content);
  made.type = "button";
  made.onkeydown = (event) => !(event.repeat && event.key === "Enter");
  made.onclick = () => whileBusy(made, action).catch(report);
  return made;
}

/** Does nothing if the control is busy already. @param {HTMLElement} control @param {() => unknown} action */
export async function whileBusy(control, action) {
  if (control.ariaBusy) return;
  control.ariaBusy = "true";
  clearNotice("failure");
  try {
    await action();
  } finally {
    control.ariaBusy = null;
  }
}
