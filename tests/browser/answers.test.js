// Questions that are answered in logdoc.html, and what else a reader does with a report.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { CORPUS, exported, file, NO_KERNEL, open, press, settled } from "./driver.js";
import { folder, logdoc, scenario } from "./scenario.js";

/** @import { Page } from "playwright-core" */

const leader = (/** @type {Page} */ page) => page.locator(".meta code").innerText();

/** @type {(page: Page, label: string, value: string) => Promise<void>} */
async function answer(page, label, value) {
  const field = page.locator("#report").getByLabel(label, { exact: true });
  await field.fill(value);
  await field.press("Enter");
  await settled(page);
}

scenario("values change the ranking as --assume does, and removing them restores it", async (page) => {
  writeFileSync(join(folder, "crash.log"), NO_KERNEL);
  await open(page, join(folder, "crash.log"));
  const before = await exported(page, "JSON");
  assert.equal(await leader(page), "arch.not-compiled-in");
  await answer(page, "Package and version", "torch==2.4.0+cu121");
  await answer(page, "GPU", "RTX 5090");
  assert.equal(await leader(page), "arch.gpu-too-new");
  const assumed = ["--assume", "torch=2.4.0+cu121", "--assume", "gpu=RTX 5090"];
  assert.equal(await exported(page, "JSON"), logdoc(["--format", "json", ...assumed, "crash.log"]));
  await answer(page, "Add or correct a fact", "gpu=Tesla K80");
  assert.equal(await leader(page), "arch.gpu-too-old");
  for (const name of ["gpu=Tesla K80", "torch=2.4.0+cu121"]) {
    await press(page, `Remove ${name}`);
    await settled(page);
  }
  assert.equal(await exported(page, "JSON"), before);
});

scenario("a command's output changes the ranking, and output that settles nothing says so", async (page) => {
  await open(page, file("crash.log", `torch==2.4.0+cu121\n${NO_KERNEL}`));
  const asked = page.getByRole("group", { name: "Which GPU is it?" });
  for (const output of ["hello", "GPU 0: Tesla K80 (UUID: GPU-1)"]) {
    assert.notEqual(await leader(page), "arch.gpu-too-old");
    await asked.getByText("Or run a command").click();
    await asked.getByLabel("What it printed").fill(output);
    await asked.getByRole("button", { name: "Add output" }).click();
    await settled(page);
    assert.equal(await page.getByText("the question is still open").count(), output === "hello" ? 1 : 0);
  }
  assert.equal(await leader(page), "arch.gpu-too-old");
});

scenario("a bad value is refused at its field, and changes nothing", async (page) => {
  await open(page, file("crash.log", NO_KERNEL));
  const before = await exported(page, "JSON");
  for (const [label, value, message] of [
    ["GPU", "RTX 5099", /no GPU called RTX 5099.*nearest: .*5090/],
    ["GPU", " ", /nothing in this field/],
    ["Package and version", "2.4.0", /Give a name and a value/],
    ["Package and version", "torch==new", /new is not a valid value for torch/],
    ["Add or correct a fact", "drivre=535", /neither a fact nor a known package.*driver/],
  ]) {
    await answer(page, String(label), String(value));
    assert.match(await page.locator("form:has(:focus[aria-invalid]) [role=alert]").innerText(), RegExp(message));
  }
  assert.equal(await exported(page, "JSON"), before);
});

scenario("every failure and cause can be opened, with its fixes ready to copy", async (page) => {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  for (const name of ["pytest-many-failures.log", "extension-ninja-nvcc-fatal.log"]) {
    await open(page, join(CORPUS, name));
    /** @type {import("../../web/page/types").Report} */
    const { incidents } = JSON.parse(await exported(page, "JSON"));
    for (const [number, { causes }] of incidents.entries()) {
      if (number) await press(page, `Failure ${number + 1}`);
      for (const [rank, cause] of causes.entries()) {
        if (rank) await page.locator(".ranking button").nth(rank).click();
        assert.equal(await leader(page), cause.id);
        for (const command of cause.fixes.flatMap((it) => [it.commands.join("\n"), it.verify]).filter(Boolean)) {
          await press(page, `Copy ${command}`);
          assert.equal(await page.evaluate(() => navigator.clipboard.readText()), command);
        }
      }
    }
  }
});
