// The page of `logdoc triage --format html`, in a real browser. `run` starts this.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const HOSTILE = "<img src=x onerror=alert(1)>";
const folder = mkdtempSync(join(tmpdir(), "logdoc-page-"));

/**
 * Writes `count` logs, an hour apart, that end in `end(index)`.
 * @param {string} name
 * @param {number} count
 * @param {string} host
 * @param {(index: number) => string} end
 */
function writeLogs(name, count, host, end) {
  for (let index = 0; index < count; index++) {
    const path = join(folder, `${name}-${index}.log`);
    mkdirSync(join(path, ".."), { recursive: true });
    writeFileSync(path, `${host}:81:90 [1] NCCL INFO comm 0x1 rank 1 nranks 2 cudaDev 1 busId 60\n${end(index)}\n`);
    const time = new Date(Date.UTC(2026, 2, 2, index));
    utimesSync(path, time, time);
  }
}

/** @param {string} line */
function triage(line) {
  execFileSync(process.env.LOGDOC ?? "logdoc", ["triage", ...line.split(" ")], { cwd: folder });
}

const letters = (/** @type {number} */ index) => String.fromCharCode(103 + (index % 20), 103 + index / 20);
writeLogs("failed/ecc", 60, "gpu-17", () => "[rank1]: RuntimeError: CUDA error: uncorrectable ECC error encountered");
writeLogs("failed/import", 55, "gpu-2", (index) => `ModuleNotFoundError: No module named 'lib${letters(index)}'`);
triage("failed --format json -o baseline.json");
writeLogs(`failed/${HOSTILE}`, 3, "gpu-2", () => `ValueError: </script>${HOSTILE}`);
writeLogs("passed/job", 20, "gpu-2", () => "step 1 loss 0.5");
triage("failed --passing passed --baseline baseline.json --format html -o page.html");

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/**
 * Runs `steps` on the page, which must raise no error, open no dialog and fetch nothing.
 * @param {string} name
 * @param {(page: import("playwright-core").Page) => Promise<void>} steps
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
function scenario(name, steps, options) {
  test(name, async () => {
    const [page, url] = [await browser.newPage(options), pathToFileURL(join(folder, "page.html")).href];
    /** @type {string[]} */
    const events = [];
    page.on("pageerror", (error) => events.push(error.message));
    page.on("console", (message) => events.push(message.text()));
    page.on("request", (request) => events.push(request.url()));
    page.on("dialog", (dialog) => events.push(dialog.type()) && dialog.dismiss());
    await page.goto(url);
    await steps(page);
    assert.deepEqual(events, [url]);
    await page.close();
  });
}

/**
 * What the charts and the list show.
 * @param {import("playwright-core").Page} page
 */
async function shown(page) {
  const bars = async (/** @type {string} */ id) =>
    (await page.locator(`${id} .row`).allInnerTexts()).map((text) => text.replace(/\s+/g, " "));
  const tracks = page.locator("#by-time .track");
  const columns = await tracks.evaluateAll((all) => all.map((it) => it.getAttribute("title") ?? ""));
  return {
    causes: await bars("#by-cause"),
    hosts: await bars("#by-host"),
    timed: columns.reduce((sum, title) => sum + Number.parseInt(title.split(": ")[1], 10), 0),
    groups: await page.locator("#groups > details:visible").count(),
  };
}

const ALL = {
  causes: ["hardware.memory-error 60", "package.not-installed 55", "code.exception 3"],
  hosts: ["gpu-17 60 of 60", "gpu-2 58 of 78"],
  timed: 118,
  groups: 50,
};
const ECC = { causes: [ALL.causes[0]], hosts: [ALL.hosts[0]], timed: 60, groups: 1 };
const NEW = { causes: [ALL.causes[2]], hosts: ["gpu-2 3 of 78"], timed: 3, groups: 1 };

scenario("each filter narrows the charts and the list, and Clear undoes it", async (page) => {
  /** @type {[() => Promise<unknown>, object][]} */
  const cases = [
    [() => page.locator("#text").fill("Uncorrectable gpu-17"), ECC],
    [() => page.locator("#text").fill("no such words"), { causes: [], hosts: [], timed: 0, groups: 0 }],
    [() => page.locator("#cause").selectOption("code.exception"), NEW],
    [() => page.locator("#action").selectOption("drain-node"), ECC],
    [() => page.locator("#host").selectOption("gpu-17"), ECC],
    [() => page.locator("#new").check(), NEW],
  ];
  for (const [narrow, expected] of cases) {
    assert.deepEqual(await shown(page), ALL);
    await narrow();
    assert.deepEqual(await shown(page), expected);
    await page.getByRole("button", { name: "Clear" }).click();
    await page.getByText("Showing 118 of 118").waitFor();
  }
  await page.getByRole("button", { name: "More problems (7 left)" }).click();
  assert.equal((await shown(page)).groups, 57);
});

scenario("the keyboard leads from a bar to a group, its evidence and its logs", async (page) => {
  await page.getByRole("button", { name: "Clear" }).focus();
  for (const key of ["Tab", "Enter"]) await page.keyboard.press(key);
  assert.deepEqual(await shown(page), ECC);
  for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  const group = page.locator("#groups > details[open]");
  assert.match(await group.locator("figure").innerText(), /uncorrectable ECC error/);
  await group.getByRole("button", { name: "More logs (10 left)" }).press("Enter");
  const rows = await group.locator(".logs tbody tr").allInnerTexts();
  assert.deepEqual([rows.length, rows[0]], [60, "failed/ecc-0.log:2\tgpu-17\t1\t2026-03-02 00:00:00"]);
});

scenario("markup in a path or an error stays text", async (page) => {
  await page.locator("#text").fill(HOSTILE);
  await page.locator("#text").press("Enter");
  await page.locator("#groups summary:visible").click();
  await page.getByRole("cell", { name: `failed/${HOSTILE}-2.log:2` }).waitFor();
  assert.equal(await page.locator("img").count(), 0);
});

scenario(
  "without scripts, every group and its evidence remain",
  async (page) => {
    assert.equal(await page.locator("#groups > details:visible").count(), 57);
    assert.match((await page.locator("figure").first().textContent()) ?? "", /uncorrectable ECC error/);
    assert.equal(await page.locator("#filters").isVisible(), false);
  },
  { javaScriptEnabled: false },
);
