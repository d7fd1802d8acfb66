// logdoc.html by keyboard, on a phone, and under axe-core in both colour schemes.

import assert from "node:assert/strict";
import { join } from "node:path";
import axe from "axe-core";
import { CORPUS, checkExample, file, focused, inView, NO_KERNEL, open, PHONE, press, settled } from "./driver.js";
import { scenario } from "./scenario.js";

/** @import { Page } from "playwright-core" */

const HIDDEN = join(CORPUS, "visible-devices-out-of-range.log");

/**
 * Calls `inspect` on each kind of screen.
 * @param {Page} page
 * @param {(screen: string) => Promise<void>} inspect
 */
async function tour(page, inspect) {
  await inspect("start");
  for (const name of [
    "pytest-many-failures",
    "out-of-memory-behind-timeouts",
    "pip-list-nvcc-smi",
    "torch-no-gpus-available-collect-env",
  ]) {
    await open(page, join(CORPUS, `${name}.log`));
    await inspect(name);
  }
  await open(page, [file(`${"long".repeat(50)}.log`, NO_KERNEL), file("b.log", "x".repeat(500))]);
  await page.getByLabel("Package and version").fill("torch==2.4.0+cu121");
  await page.keyboard.press("Enter");
  await settled(page);
  await page.getByText("Or run a command").first().click();
  await press(page, "Answer");
  await inspect("questions");
  await press(page, "Forum reply");
  await page.locator("#export-copy:enabled").waitFor();
  await inspect("reply");
  await press(page, "Close");
  await checkExample(page);
  await page.getByRole("button", { name: "Show all" }).click();
  await inspect("check");
}

for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
  scenario(
    `axe-core finds nothing in the ${colorScheme} scheme`,
    async (page) => {
      await page.evaluate(axe.source);
      await tour(page, async (screen) => {
        /** @type {axe.AxeResults} */
        const { violations } = await page.evaluate("axe.run({ preload: false })");
        assert.deepEqual(
          violations.flatMap((it) => it.nodes.map((node) => `${screen}: ${it.id}: ${node.html}`)),
          [],
        );
      });
    },
    { colorScheme },
  );
}

scenario(
  "on a phone nothing overflows, and evidence leads to the log and back",
  async (page) => {
    await tour(page, async (screen) => {
      const overflowing = await page
        .locator("html, #report, #log, dialog")
        .evaluateAll((all) => all.filter((it) => it.scrollWidth > it.clientWidth).map((it) => it.id || it.tagName));
      assert.deepEqual(overflowing, [], screen);
    });
    await open(page, HIDDEN);
    await page.getByRole("button", { name: "Line 17" }).tap();
    await inView(page, 17);
    await page.getByRole("button", { name: "Back to the diagnosis" }).tap();
    assert.match(await focused(page), /^Line 17/);
  },
  PHONE,
);

/** @type {(page: Page, keys: string) => Promise<void>} */
async function type(page, keys) {
  for (const key of keys.split(" ")) await page.keyboard.press(key);
}

scenario("the keyboard leads from a sample to its answer and its reply", async (page) => {
  await type(page, "Tab Tab Tab Tab Tab Enter");
  await settled(page);
  assert.match(await focused(page), /^Probably: The build asks for sm_61/);
  await type(page, "Tab Tab Enter");
  assert.match(await page.locator("#report h2").innerText(), /^Less likely/);
  assert.equal(await page.locator(":focus").getAttribute("aria-pressed"), "true");
  await type(page, "Shift+Tab Shift+Tab Enter");
  await page.locator("#export-copy:focus").waitFor();
  await type(page, "Escape");
  assert.equal(await focused(page), "Forum reply");
});

scenario("keys step through the evidence, but not while a field is typed in", async (page) => {
  await open(page, HIDDEN);
  for (const [keys, line] of /** @type {const} */ ([
    ["Tab Enter", 17],
    ["n", 1],
    ["n", 17],
    ["p", 1],
  ])) {
    await type(page, keys);
    assert.equal(await page.locator(":focus").getAttribute("data-line"), String(line));
    await inView(page, line);
  }
  await type(page, "Escape");
  assert.match(await focused(page), /^Line 1\s/);
  await page.getByLabel("Add or correct a fact").focus();
  await type(page, "n p");
  assert.equal(await page.locator(":focus").inputValue(), "np");
});

scenario("arrows switch the tabs and move through the picture, which is one stop", async (page) => {
  await type(page, "Shift+Tab ArrowRight Tab");
  await page.keyboard.type("A100");
  await type(page, "Enter");
  await page.locator("#check-result h2:focus").waitFor();
  await page.getByLabel("Package to draw").focus();
  const visited = [];
  for (const key of ["Tab", "ArrowDown", "ArrowDown", "ArrowLeft"]) {
    await type(page, key);
    const spec = await page.locator(".detail > p > code").innerText();
    assert.ok((await page.locator(":focus").getAttribute("aria-label"))?.startsWith(`${spec} `));
    visited.push(spec);
  }
  assert.equal(new Set(visited).size, 4);
  await type(page, "Tab");
  assert.equal(await focused(page), "Check this build");
});
