// What logdoc.html reads, and that it says of it what the binary says.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { CORPUS, exported, file, focused, NO_KERNEL, open, paste, press, settled } from "./driver.js";
import { folder, logdoc, scenario } from "./scenario.js";

const NAMES = readdirSync(CORPUS).filter((name) => name.endsWith(".log"));
const LOG = readFileSync(join(CORPUS, "visible-devices-out-of-range.log"));

/** @type {(page: import("playwright-core").Page, files: string[]) => Promise<void>} */
async function drop(page, files) {
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files, dragOperationsMask: 1 };
  for (const type of /** @type {const} */ (["dragEnter", "dragOver", "drop"])) {
    await session.send("Input.dispatchDragEvent", { type, x: 300, y: 300, data });
  }
}

scenario("each log of the corpus gives the binary's JSON, and has its evidence lit", async (page) => {
  assert.ok(NAMES.length > 20);
  for (const name of NAMES) {
    await open(page, join(CORPUS, name));
    const json = await exported(page, "JSON");
    assert.equal(json, logdoc(["--format", "json", name], CORPUS), name);
    const line = JSON.parse(json).incidents[0]?.causes[0]?.evidence[0].line;
    if (line) assert.equal(await page.locator(".lit[aria-current]").getAttribute("data-line"), String(line), name);
  }
});

scenario("packed, damaged and oddly encoded files are read from their own bytes", async (page) => {
  const files = {
    "job.log.gz": gzipSync(LOG),
    "cut.log.gz": gzipSync(LOG).subarray(0, 400),
    "powershell.log": Buffer.from(`\ufeff${LOG}`, "utf16le"),
    "latin-1.log": Buffer.from("ValueError: la taille donnée est déjà trop élevée\r\n", "latin1"),
    "empty.log": "",
    core: Buffer.alloc(5000, "\x01\x02x"),
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  execFileSync("tar", ["czf", "run.tar.gz", "latin-1.log", "powershell.log"], { cwd: folder });
  for (const name of [...Object.keys(files), "run.tar.gz"]) {
    await open(page, join(folder, name));
    assert.equal(await exported(page, "JSON"), logdoc(["--format", "json", name]), name);
  }
  assert.equal(await page.locator("#log-file option:checked").innerText(), "run.tar.gz/powershell.log (has evidence)");
  assert.match(await page.locator(".lit[aria-current]").innerText(), /^17\s+RuntimeError: No CUDA GPUs/);
});

scenario("dropped files are one case, and evidence leads to the right one of two with the same name", async (page) => {
  const texts = [NO_KERNEL, "torch==2.4.0+cu121\n", "GPU 0: NVIDIA GeForce RTX 5090 (UUID: GPU-1)\n"];
  const names = ["out.txt", "freeze.txt", "out.txt (2)"];
  for (const [index, name] of names.entries()) writeFileSync(join(folder, name), texts[index]);
  await drop(page, [join(folder, names[0]), join(folder, names[1])]);
  await settled(page);
  await page.setInputFiles("#add-picker", file("out.txt", texts[2]));
  await settled(page);
  await page.getByRole("button", { name: "out.txt (2), line 1" }).click();
  assert.match(await focused(page), /GPU 0: NVIDIA GeForce RTX 5090/);
  assert.equal(await exported(page, "JSON"), logdoc(["--format", "json", ...names]));
});

scenario("a log can be pasted or typed, and each sample is a failure", async (page) => {
  await press(page, "Diagnose");
  assert.match(await page.getByRole("alert").filter({ hasText: /./ }).innerText(), /Paste a log here first/);
  await page.locator("#paste").fill(String(LOG));
  await press(page, "Diagnose");
  await page.getByRole("heading", { name: "The GPU is hidden" }).waitFor();
  await paste(page, `\x1b[31m${NO_KERNEL}`);
  await page.locator(".lit").getByText(NO_KERNEL.trim(), { exact: true }).waitFor();
  for (const sample of await page.locator("#samples button").all()) {
    await press(page, "New log");
    await sample.click();
    await settled(page);
    assert.equal(JSON.parse(await exported(page, "JSON")).verdict, "failure");
  }
});

scenario("a file that changed after it was opened is named, and the report stays", async (page) => {
  mkdirSync(join(folder, "live"));
  const path = join(folder, "live/running.log");
  writeFileSync(path, NO_KERNEL);
  execFileSync("touch", ["-t", "202601010000", path]);
  await open(page, path);
  const before = await exported(page, "JSON");
  writeFileSync(path, "step 2\n", { flag: "a" });
  await page.setInputFiles("#add-picker", file("more.txt", "torch==2.4.0\n"));
  await page
    .getByRole("alert")
    .getByText(/Cannot read running.log: .* has changed/)
    .waitFor();
  assert.equal(await exported(page, "JSON"), before);
});

scenario("a dropped folder is refused by name", async (page) => {
  await drop(page, [CORPUS.slice(0, -1)]);
  await page.getByRole("alert").getByText("Cannot read corpus: it is a folder").waitFor();
});
