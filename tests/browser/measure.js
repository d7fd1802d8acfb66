// Prints the figures of docs/page.md: how long logdoc.html takes on 50 MB, and its main thread's longest task.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { launch, load, open } from "./driver.js";
import { LARGE_LOGS } from "./large-logs.js";

/** @typedef {{ name: string, pid: number, tid: number, dur?: number }} TraceEvent */

const RUNS = 5;
const [browser, folder] = [await launch(), mkdtempSync(join(tmpdir(), "logdoc-measure-"))];

/** @param {string} path */
async function measure(path) {
  const page = await browser.newPage();
  await load(page);
  await browser.startTracing(page, { categories: ["devtools.timeline", "disabled-by-default-devtools.timeline"] });
  const start = performance.now();
  await open(page, path);
  const total = performance.now() - start;
  await page.waitForTimeout(1000);
  /** @type {TraceEvent[]} */
  const events = JSON.parse(String(await browser.stopTracing())).traceEvents;
  await page.close();
  const main = events.find((it) => it.name === "Layout");
  const tasks = events.filter((it) => it.name === "RunTask" && it.pid === main?.pid && it.tid === main?.tid);
  return { total, longest: Math.max(...tasks.map((it) => it.dur ?? 0)) / 1000 };
}

for (const [name, text] of Object.entries(LARGE_LOGS)) {
  writeFileSync(join(folder, name), text());
  const runs = [];
  while (runs.length < RUNS) runs.push(await measure(join(folder, name)));
  const median = runs.map((it) => it.total).sort((a, b) => a - b)[RUNS >> 1];
  const longest = Math.max(...runs.map((it) => it.longest));
  console.log(`${name}: diagnosed in ${median.toFixed(0)} ms (median), longest task ${longest.toFixed(0)} ms`);
}
await browser.close();
rmSync(folder, { recursive: true });
