/** @param {number} milliseconds @returns {Promise<void>} */
export const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

/**
 * Makes a function that starts `work` at once, or after a rest if it has just run. Calls in the meantime count as one.
 * @param {number} rest in milliseconds
 * @param {() => Promise<unknown>} work which must not fail
 */
export function throttled(rest, work) {
  let wanted = false;
  let running = false;
  return async () => {
    wanted = true;
    if (running) return;
    for (running = true; wanted; await pause(rest)) {
      wanted = false;
      await work();
    }
    running = false;
  };
}

/**
 * Calls `work` again and again while the page is in view.
 * @param {number} rest in milliseconds
 * @param {AbortSignal} until
 * @param {() => unknown} work which must not fail
 */
export async function repeat(rest, until, work) {
  for (await pause(rest); !until.aborted; await pause(rest)) if (!document.hidden) await work();
}
