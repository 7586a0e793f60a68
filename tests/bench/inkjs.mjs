// inkjs as a peer of `all`: node inkjs.mjs STORY PLAYS TURNS [JOB]. docs/performance.md defines the jobs.

import { readFileSync } from "node:fs";
import { Story } from "inkjs";
import { Compiler } from "inkjs/full";

const [path, plays, maxTurns, job = "play"] = process.argv.slice(2);
const read = () => readFileSync(path, "utf8").replace(/^\uFEFF/, "");

/** The least seconds that `work` takes, once Node's compiler has had time to warm to it. */
function best(work, patience = 0.6) {
  let least = Infinity;
  const deadline = performance.now() + patience * 1000;
  for (let run = 0; run < 2 || performance.now() < deadline; run++) {
    const start = performance.now();
    work();
    least = Math.min(least, performance.now() - start);
  }
  return least / 1000;
}

function playAll(story) {
  const tally = { turns: 0, lines: 0, bytes: 0 };
  for (let play = 1; play <= Number(plays); play++) {
    story.ResetState();
    story.state.storySeed = play;
    let draw = Math.imul(play, 2654435761);
    for (let left = Number(maxTurns); ; ) {
      while (story.canContinue) {
        const bytes = Buffer.byteLength(story.Continue().trimEnd());
        tally.lines += bytes > 0 ? 1 : 0;
        tally.bytes += bytes;
      }
      tally.turns++;
      const choices = story.currentChoices.length;
      if (--left === 0 || choices === 0) break;
      draw = Math.imul(draw, 1664525) + 1013904223;
      story.ChooseChoiceIndex((draw >>> 16) % choices);
    }
  }
  return tally;
}

function measure() {
  if (job === "load") return { seconds: best(() => new Story(read())) };
  if (job === "compile") return { seconds: best(() => new Compiler(read()).Compile().ToJson(), 2) };
  const story = new Story(read());
  story.allowExternalFunctionFallbacks = true;
  story.onError = () => {};
  if (job === "bind") story.BindExternalFunction("add", (left, right) => left + right, true);
  if (job === "observe") for (const name of Object.keys(story.variablesState)) story.ObserveVariable(name, () => {});
  let tally = playAll(story);
  if (job === "save") {
    // Many in a row, so that collecting their garbage counts.
    const trips = Array.from({ length: 50 });
    return { seconds: best(() => trips.forEach(() => story.state.LoadJson(story.state.ToJson())), 1) / trips.length };
  }
  return { seconds: best(() => (tally = playAll(story))), ...tally };
}

console.log(JSON.stringify(measure()));
