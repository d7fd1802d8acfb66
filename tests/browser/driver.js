// Opens target/logdoc.html from disk in Chromium, and takes the steps that the tests and scripts share.

import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

/** @import { Page } from "playwright-core" */

export const PAGE = new URL("../../target/logdoc.html", import.meta.url).href;
export const CORPUS = fileURLToPath(new URL("../../corpus/", import.meta.url));
export const PHONE = { viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true };
export const NO_KERNEL = "RuntimeError: CUDA error: no kernel image is available for execution on the device\n";

export const launch = () => chromium.launch({ executablePath: process.env.CHROMIUM ?? which("chromium") });

/** @param {string} program */
const which = (program) => execFileSync("sh", ["-c", `command -v ${program}`], { encoding: "utf8" }).trim();

/** @param {Page} page */
export async function load(page) {
  await page.goto(PAGE);
  await page.locator("main:not([inert])").waitFor();
}

/** @param {Page} page */
export const settled = (page) => page.locator("#report[aria-busy=false] h2").waitFor({ timeout: 120_000 });

/**
 * @param {Page} page
 * @param {Parameters<Page["setInputFiles"]>[1]} files
 */
export async function open(page, files) {
  await page.setInputFiles("#open-picker", files);
  await settled(page);
}

/** @type {(name: string, content: string | Buffer) => { name: string, mimeType: string, buffer: Buffer }} */
export const file = (name, content) => ({ name, mimeType: "", buffer: Buffer.from(content) });

/**
 * @param {Page} page
 * @param {string} name
 */
export const press = (page, name) => page.getByRole("button", { name, exact: true }).first().click();

/**
 * @param {Page} page
 * @param {"JSON" | "Forum reply"} name
 */
export async function exported(page, name) {
  await press(page, name);
  await page.locator("#export-copy:enabled").waitFor();
  const text = await page.inputValue("#export-text");
  await press(page, "Close");
  return text;
}

/** @param {Page} page */
export async function checkExample(page) {
  await page.getByRole("tab", { name: "Check" }).click();
  await press(page, "Try an example");
  await page.getByRole("grid").waitFor();
}

/**
 * Pastes through the clipboard, into whatever has the focus.
 * @param {Page} page
 * @param {string} text
 */
export async function paste(page, text) {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.evaluate((it) => navigator.clipboard.writeText(it), text);
  await page.keyboard.press("ControlOrMeta+v");
}

/**
 * The text of the element that has the focus.
 * @param {Page} page
 */
export const focused = (page) => page.locator(":focus").innerText();

/**
 * Waits until the log's view has `line` on the screen.
 * @param {Page} page
 * @param {number} line
 */
export const inView = (page, line) =>
  page.waitForFunction((number) => {
    const view = document.querySelector("#log")?.getBoundingClientRect();
    return [...document.querySelectorAll(`[data-line="${number}"]`)].some((row) => {
      const { top, bottom } = row.getBoundingClientRect();
      return view && bottom > Math.max(view.top, 0) && top < Math.min(view.bottom, innerHeight);
    });
  }, line);
