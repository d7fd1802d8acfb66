// logdoc.html keeps a log to itself, and takes nothing in it for markup.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { test } from "node:test";
import { exported, file, load, NO_KERNEL, open, press, settled } from "./driver.js";
import { browser, scenario } from "./scenario.js";

const MARKUP = "</script><img src=x onerror=alert(1)>";

test("the policy stops a request from the page and from its worker", async (context) => {
  /** @type {(string | undefined)[]} */
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    response.end();
  });
  context.after(() => server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;
  const send = (/** @type {string} */ url) =>
    fetch(url, { mode: "no-cors" }).then(
      () => "sent",
      () => "refused",
    );
  const page = await browser.newPage();
  await page.goto(import.meta.url);
  assert.equal(await page.evaluate(send, `${address}/without-policy`), "sent");
  await load(page);
  assert.equal(await page.evaluate(send, `${address}/page`), "refused");
  assert.equal(await page.workers()[0].evaluate(send, `${address}/worker`), "refused");
  assert.deepEqual(requests, ["/without-policy"]);
});

scenario("markup in a log, a file's name or an answer is shown as text", async (page) => {
  await open(page, [file(MARKUP, `${NO_KERNEL.trim()} ${MARKUP}\nright\u202eleft\n`), file("b.log", "step 1\n")]);
  for (const selector of ["#log mark", ".quote code", ".quote .place", "#log-file option:checked"]) {
    assert.ok((await page.locator(selector).first().textContent())?.includes(MARKUP), selector);
  }
  assert.equal(await page.locator('[data-line="2"] .text').innerText(), "right\ufffdleft");
  const fact = page.getByLabel("Add or correct a fact");
  await fact.fill(`driver=${MARKUP}`);
  await fact.press("Enter");
  await page.getByRole("alert").getByText(MARKUP).waitFor();
  await fact.fill(`image=${MARKUP}`);
  await fact.press("Enter");
  await page.locator(".answers").getByText(MARKUP).waitFor();
  await page.getByText("Or run a command").first().click();
  await page.getByLabel("What it printed").first().fill(MARKUP);
  await press(page, "Add output");
  await settled(page);
  await page.getByLabel("File", { exact: true }).selectOption("pasted output");
  assert.equal(await page.locator("#log .text").innerText(), MARKUP);
  await page.getByRole("tab", { name: "Check" }).click();
  await page.locator("#check-gpu").fill(MARKUP);
  await page.locator("#check-result").getByText(MARKUP).waitFor();
  assert.deepEqual([await page.locator("img").count(), await page.locator("script").count()], [0, 2]);
});

scenario("the forum reply has no name, address or secret, even where only another line gives it away", async (page) => {
  const details = ["mkoch", "tundra", "10.2.0.7", "Xk29fLq81zPw"];
  const log = [
    "mkoch@tundra:~$ python train.py",
    "Traceback (most recent call last):",
    '  File "/scratch/mkoch/train.py", line 2, in <module>',
    "    main()",
    "ValueError: tundra cannot reach 10.2.0.7 with password=Xk29fLq81zPw",
  ];
  await open(page, file("job.log", log.join("\n")));
  const report = await page.locator("#report").innerText();
  assert.deepEqual(
    details.filter((it) => report.includes(it)),
    details.slice(0, 3),
  );
  const reply = await exported(page, "Forum reply");
  assert.deepEqual(
    details.filter((it) => reply.includes(it)),
    [],
  );
  assert.match(reply, /anonhost1 cannot reach 198\.18\.0\.1/);
  await press(page, "Forum reply");
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Save")]);
  assert.equal(readFileSync(await download.path(), "utf8"), reply);
});
