// Picking a choice by typing its number, wherever the focus is.

/** How long a number waits for another digit, in milliseconds. */
const DIGIT_PATIENCE = 1200;

/**
 * @param {() => Element | undefined} holder gives what has the choices to pick from
 * @param {AbortSignal} signal ends it
 */
export function pickByNumber(holder, signal) {
  let typed = "";
  let timer = 0;
  /** @type {HTMLElement | undefined} */
  let meant;

  /** @param {boolean} pick */
  function finish(pick) {
    clearTimeout(timer);
    meant?.classList.remove("typed");
    if (pick && meant?.isConnected) meant.click();
    [typed, meant] = ["", undefined];
  }

  /** @param {string} digit */
  function type(digit) {
    const choices = /** @type {HTMLElement[]} */ ([...(holder()?.querySelectorAll("button.choice") ?? [])]);
    const number = Number(typed + digit);
    finish(false);
    meant = choices[number - 1];
    if (!meant || number * 10 > choices.length) return finish(true);
    typed = String(number);
    meant.classList.add("typed");
    timer = setTimeout(() => finish(true), DIGIT_PATIENCE);
  }

  /** @param {KeyboardEvent} event */
  function hear(event) {
    const typing = event.target instanceof Element && event.target.closest("input, select, textarea, dialog");
    if (typing || event.ctrlKey || event.altKey || event.metaKey || event.repeat) return;
    if (/^\d$/.test(event.key)) {
      type(event.key);
    } else if (typed && (event.key === "Enter" || event.key === "Escape")) {
      event.preventDefault();
      finish(event.key === "Enter");
    }
  }

  document.addEventListener("keydown", hear, { signal });
}
