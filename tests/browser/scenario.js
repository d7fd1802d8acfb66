// Runs a test on a fresh logdoc.html, which must raise no error, open no dialog and fetch nothing.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { launch, load, PAGE } from "./driver.js";

/** For the files that a test writes. */
export const folder = mkdtempSync(join(tmpdir(), "logdoc-html-"));
export const browser = await launch();
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/**
 * What the binary prints.
 * @param {string[]} args
 */
export const logdoc = (args, cwd = folder) =>
  spawnSync(process.env.LOGDOC ?? "logdoc", args, { cwd, encoding: "utf8" }).stdout;

/**
 * @param {string} name
 * @param {(page: import("playwright-core").Page) => Promise<void>} steps
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
export function scenario(name, steps, options) {
  test(name, async (context) => {
    const page = await browser.newPage(options);
    context.after(() => page.close());
    /** @type {string[]} */
    const events = [];
    page.on("pageerror", (error) => events.push(error.message));
    page.on("console", (message) => events.push(message.text()));
    page.on("request", (request) => request.url().startsWith("blob:") || events.push(request.url()));
    page.on("dialog", (dialog) => events.push(dialog.type()) && dialog.dismiss());
    await load(page);
    await steps(page);
    assert.deepEqual(events, [PAGE]);
  });
}
