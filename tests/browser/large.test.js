// logdoc.html on 50 MB. These test the order of events and the size of the document, never a time.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { inView, NO_KERNEL, open, settled } from "./driver.js";
import { LARGE_LOGS } from "./large-logs.js";
import { folder, scenario } from "./scenario.js";

/** @import { Page } from "playwright-core" */

/** @param {keyof typeof LARGE_LOGS} name */
function written(name) {
  writeFileSync(join(folder, name), LARGE_LOGS[name]());
  return join(folder, name);
}

/**
 * Records what the page shows. The first sign of progress sets a timer, which a blocked thread would not answer.
 * @param {Page} page
 * @param {string} [pasted] A log that the timer pastes.
 */
const watch = (page, pasted) =>
  page.evaluateHandle((text) => {
    /** @type {string[]} */
    const events = [];
    const interrupt = () => {
      events.push("timer");
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text ?? "");
      document.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
    };
    const note = (/** @type {string} */ event) => !events.includes(event) && events.push(event);
    new MutationObserver(() => {
      if (document.querySelector(".line")) note("log");
      const isAnalysing = document.querySelector("#stage")?.textContent === "Analysing…";
      if (isAnalysing && document.querySelector("progress[value]") && note("progress")) setTimeout(interrupt);
      const cause = document.querySelector(".meta code")?.textContent;
      if (cause) note(cause);
    }).observe(document.body, { subtree: true, childList: true, attributes: true });
    return events;
  }, pasted);

/** @param {Page} page */
async function assertSmall(page) {
  const size = await page
    .locator("#workspace")
    .evaluate((it) => [it.querySelectorAll("*").length, it.textContent.length]);
  assert.ok(size[0] < 3000 && size[1] < 100_000, `elements and characters: ${size}`);
}

scenario(
  "a long log is shown and the page answers before the diagnosis, and every line can be reached",
  async (page) => {
    const events = await watch(page);
    await open(page, written("many-lines.log"));
    assert.deepEqual(await events.jsonValue(), ["log", "progress", "timer", "system.disk-full"]);
    await inView(page, 1_000_001);
    await assertSmall(page);
    await page.locator("#log").press("Home");
    await inView(page, 1);
    // Several blocks go by, and a fixed distance must always be the same number of lines.
    const height = await page
      .locator(".line")
      .first()
      .evaluate((it) => it.getBoundingClientRect().height);
    for (let line = 51; line < 1000; line += 50) {
      await page.locator("#log").evaluate((it, by) => it.scrollBy(0, by), 50 * height);
      await inView(page, line + 5);
    }
    await page.locator("#log").evaluate((it) => it.scrollTo(0, it.scrollHeight / 2));
    const middle = page.locator(".line", { hasText: /step 0(49|50)\d{4} / }).first();
    assert.match(await middle.innerText(), /^(\d+)\s+INFO trainer: step 0\1 /);
    await assertSmall(page);
    await page.locator("#log").press("End");
    await inView(page, 1_000_001);
  },
);

scenario("in one line of 50 MB, the view goes to the error", async (page) => {
  const events = await watch(page);
  await open(page, written("one-line.log"));
  assert.deepEqual(await events.jsonValue(), ["log", "progress", "timer", "system.disk-full"]);
  await page.locator("#log mark", { hasText: "No space left on device" }).waitFor();
  await assertSmall(page);
});

scenario("a newer log ends the analysis of an older one", async (page) => {
  const events = await watch(page, NO_KERNEL);
  const ended = new Promise((resolve) => page.workers()[0].once("close", resolve));
  await page.setInputFiles("#open-picker", written("many-lines.log"));
  await Promise.all([ended, settled(page)]);
  assert.deepEqual(await events.jsonValue(), ["log", "progress", "timer", "arch.not-compiled-in"]);
});
