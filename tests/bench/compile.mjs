// Times Troupe's compiler beside inkjs's, both warm and both from source to JSON text.
// Fails unless Troupe is 10 times faster, and ten times the story costs at most twelve times the time and memory.
//
//   npm install --no-save inkjs
//   node tests/bench/compile.mjs build/bin/compile_bench TheIntercept.ink

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const [bench, path] = process.argv.slice(2);
if (!path) {
  console.error("usage: node compile.mjs COMPILE_BENCH STORY.ink");
  process.exit(2);
}
const { Compiler } = createRequire(import.meta.url)("inkjs/full");
const source = readFileSync(path, "utf8").replace(/^\uFEFF/, "");

/** @returns {number} milliseconds */
function timeInkjs() {
  const start = performance.now();
  new Compiler(source).Compile().ToJson();
  return performance.now() - start;
}

const warm = Array.from({ length: 41 }, timeInkjs).slice(20);
const inkjs = warm.sort((a, b) => a - b)[10];
const { story, tenfold } = JSON.parse(execFileSync(bench, [path], { encoding: "utf8" }));

const speed = inkjs / story.milliseconds;
const time = tenfold.milliseconds / story.milliseconds;
const memory = tenfold.peak_bytes / story.peak_bytes;
/** @param {{milliseconds: number, peak_bytes: number}} run */
const cost = (run) => `${run.milliseconds.toFixed(2)} ms, ${(run.peak_bytes / 1e6).toFixed(1)} MB of heap`;
console.log(`inkjs            ${inkjs.toFixed(2)} ms`);
console.log(`troupe           ${cost(story)}: ${speed.toFixed(1)}x faster`);
console.log(`troupe, tenfold  ${cost(tenfold)}: ${time.toFixed(1)}x the time, ${memory.toFixed(1)}x the memory`);
process.exitCode = speed >= 10 && time <= 12 && memory <= 12 ? 0 : 1;
