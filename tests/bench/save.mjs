// Times Troupe's saves beside those of inkjs. Fails unless one flow's save and restore is 8 times faster, ten
// times the flows take at most 15 times as long to save, and a save holds steps back for under 1% of its time.
//
//   npm install --no-save inkjs
//   node tests/bench/save.mjs build/bin/save_bench TheIntercept.json

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const [bench, path] = process.argv.slice(2);
if (!path) {
  console.error("usage: node save.mjs SAVE_BENCH STORY.json");
  process.exit(2);
}
const story = new (createRequire(import.meta.url)("inkjs").Story)(readFileSync(path, "utf8").replace(/^\uFEFF/, ""));
story.state.storySeed = 1;
story.ContinueMaximally();
for (let turns = 1, draw = 2654435761; turns < 10 && story.currentChoices.length > 0; turns++) {
  draw = (Math.imul(draw, 1664525) + 1013904223) >>> 0;
  story.ChooseChoiceIndex((draw >>> 16) % story.currentChoices.length);
  story.ContinueMaximally();
}

/** @returns {number} microseconds for one save and restore */
function timeRoundTrip() {
  const trips = 50;
  const start = performance.now();
  for (let trip = 0; trip < trips; trip++) story.state.LoadJson(story.state.ToJson());
  return ((performance.now() - start) * 1000) / trips;
}

const inkjs = Math.min(...Array.from({ length: 400 }, timeRoundTrip));
const troupe = JSON.parse(execFileSync(bench, [path], { encoding: "utf8" }));
const [small, large] = troupe.worlds;
const speedup = inkjs / troupe.microseconds;
const growth = large.save_ms / small.save_ms;
const held = large.held_ms / large.save_ms;
console.log(`one flow: ${troupe.microseconds} µs, inkjs ${inkjs.toFixed(1)} µs: ${speedup.toFixed(1)} times faster`);
console.table(troupe.worlds);
console.log(`ten times the flows: ${growth.toFixed(1)} times the time; steps held for ${(held * 100).toFixed(3)}% of it`);
process.exit(speedup >= 8 && growth <= 15 && held < 0.01 ? 0 : 1);
