// The check tab of logdoc.html.

import assert from "node:assert/strict";
import { join } from "node:path";
import { CORPUS, checkExample, open, press } from "./driver.js";
import { logdoc, scenario } from "./scenario.js";

/** @import { Page } from "playwright-core" */

const MACHINE = ["--gpu", "RTX 5090", "--driver", "570.86"];

/** @type {(args: string[]) => import("../../web/page/types").Check} */
const check = (args) => JSON.parse(logdoc(["check", "--format", "json", ...args]));
/** @type {(page: Page, name: string) => Promise<void>} */
const verdict = (page, name) => page.getByRole("heading", { name, exact: true }).waitFor();

scenario("the conflicts, sources and fixes are the binary's, and a fix checks as compatible", async (page) => {
  await checkExample(page);
  await verdict(page, "Incompatible");
  const { conflicts, fixes } = check([...MACHINE, "torch==2.6.0", "torchvision==0.21.0"]);
  const shown = await page.locator("#check-result").innerText();
  const expected = [
    ...conflicts.flatMap((it) => [it.why, it.source]),
    ...fixes.flatMap((it) => [it.summary, ...it.commands, it.risk ?? ""]),
  ];
  assert.deepEqual(
    expected.filter((it) => !shown.includes(it)),
    [],
  );
  await press(page, "Check this set-up");
  await verdict(page, "Compatible");
});

scenario("each cell of the picture has the binary's verdict as a mark, and its reason in words", async (page) => {
  await checkExample(page);
  const seen = new Set();
  for (const title of await page.locator("#check-drawn option").allInnerTexts()) {
    await page.getByLabel("Package to draw").selectOption({ label: title });
    await page
      .locator(`tbody [aria-label^="${await page.inputValue("#check-drawn")}"]`)
      .first()
      .waitFor();
    const cells = await page.locator("tbody button").all();
    for (const cell of cells.filter((_, index) => index % 7 === 0)) {
      await cell.click();
      const { verdict, conflicts, holds } = check([...MACHINE, await page.locator(".detail > p > code").innerText()]);
      const reasons = verdict === "compatible" ? holds : conflicts.map((it) => it.why);
      assert.equal(await cell.innerText(), verdict === "compatible" ? "✓" : "✕");
      assert.deepEqual(await page.locator(".detail li").allInnerTexts(), reasons);
      assert.ok((await cell.getAttribute("aria-label"))?.endsWith(reasons.join("; ")));
      seen.add(verdict);
    }
  }
  assert.equal(seen.size, 2);
});

scenario("the picture follows the form, and a build can be taken from it", async (page) => {
  await checkExample(page);
  await page.locator("#check-packages").fill("cupy-cuda11x == 13.0.0");
  await page.locator("#check-gpu").fill("A100");
  await page.getByRole("button", { name: /^cupy-cuda12x==14\.0\.0 runs/ }).click();
  await press(page, "Check this build");
  await verdict(page, "Compatible");
  assert.equal(await page.inputValue("#check-packages"), "cupy-cuda12x==14.0.0");
});

scenario("a bad value is refused at its field, and an unknown name gets the nearest", async (page) => {
  await checkExample(page);
  for (const [name, value, message] of [
    ["driver", "new", "is not a valid driver"],
    ["packages", "torch===", "is not a requirement"],
  ]) {
    await page.locator(`#check-${name}`).fill(value);
    await page.locator(`#check-${name}[aria-invalid] + [role=alert]`).getByText(message).waitFor();
    await verdict(page, "Not checked");
    assert.equal(await page.getByRole("grid").count(), 0);
    await page.locator(`#check-${name}`).clear();
  }
  await page.locator("#check-packages").fill("troch==2.6.0");
  await verdict(page, "Unknown");
  assert.match(await page.locator("#check-result").innerText(), /Nearest: torch/);
  await page.locator("#check-packages").clear();
  await page.getByText("Compiler and requirements file").click();
  await page.getByLabel("requirements.txt").fill("requests==2.32.0\ntorch==2.6.0  # pinned\n");
  await verdict(page, "Incompatible");
});

scenario("a diagnosis hands its machine to the check", async (page) => {
  await open(page, join(CORPUS, "visible-devices-out-of-range.log"));
  await press(page, "See which releases run on this machine");
  await page.getByRole("grid").waitFor();
  const values = await Promise.all(["gpu", "driver", "python"].map((name) => page.inputValue(`#check-${name}`)));
  assert.deepEqual(values, ["NVIDIA H100 80GB HBM3", "580.178.04", "3.12"]);
});
