// What the bot does on every service, whichever way it is run.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { Bot, dryRun, MARKER, onlyComment, Server, said, scene } from "./logdoc.js";
import { until } from "./loopback.js";
import { fenced, HEALTHY, LEAKED, LOUD, NEEDS_GPU, NEW_GPU, OLD_GPU, OWN_BUG, TOO_NEW, TOO_OLD } from "./reports.js";
import { BYSTANDER, REPORTER } from "./services/service.js";
import { StandIn } from "./services/stand-in.js";

/**
 * @typedef {import("./logdoc.js").Forge} Forge
 * @typedef {import("./logdoc.js").Settings} Settings
 * @typedef {import("./services/service.js").Pipelines} Pipelines
 */

/** With the confidence, because a diagnosis also names the causes that it ruled out. */
export const IS_TOO_NEW = /`arch\.gpu-too-new` · \d+%/;
export const IS_TOO_OLD = /`arch\.gpu-too-old` · \d+%/;
export const ASKS_FOR_GPU = /nvidia-smi -L/;
const ANY_CAUSE = /\barch\.[a-z-]+/;
const PNG = Buffer.from("89504e470d0a1a0a0000000d49484452000000010000000108060000001f15c489", "hex");
const BY_CAUSE = '[labels]\n"arch.*" = "environment"\n"memory.*" = "bug"';
const PASSED = { passed: true, log: TOO_OLD };

/** @param {Settings} settings */
const withCi = ({ top }) => top === "ci = true";

/**
 * @param {string} name
 * @param {(withCi?: boolean) => Forge} create
 * @param {{ ci: boolean }} features
 */
export function behaviour(name, create, { ci }) {
  describe(name, { concurrency: 6 }, () => {
    for (const [command, Way] of Object.entries({ bot: Bot, serve: Server })) {
      /** @type {Case<Bot | Server>} */
      const it = (title, settings, body) =>
        test(`${command}: ${title}`, () => scene(create(withCi(settings)), /** @type {any} */ (Way), settings, body));
      threads(it);
      if (create() instanceof StandIn) oldThreads(/** @type {any} */ (it));
      if (ci) pipelines(/** @type {any} */ (it));
    }
    botAlone((title, settings, body) => test(`bot: ${title}`, () => scene(create(), Bot, settings, body)));
    serveAlone(
      (title, settings, body) => test(`serve: ${title}`, () => scene(create(withCi(settings)), Server, settings, body)),
      ci,
    );
  });
}

/**
 * @template L
 * @template [F=Forge]
 * @typedef {(title: string, settings: Settings, body: (forge: F, logdoc: L) => Promise<void>) => unknown} Case
 */

/** @param {Case<Bot | Server>} it */
function threads(it) {
  it("a report gets one comment, however often it is delivered", {}, async (forge, logdoc) => {
    const event = await forge.open(`<details><summary>Log</summary>\n\n${fenced(TOO_NEW)}\n</details>`);
    await logdoc.handle(event);
    await logdoc.handle(event);
    const { body } = await onlyComment(forge, event.thread, IS_TOO_NEW);
    assert.match(body, /no kernel image is available/);
    assert.match(body, /pip install torch==/);
    assert.match(body, /\bbot\b/);
    assert.equal(forge.writes.length, 1);
  });

  it("a question is edited into a diagnosis when its author answers", {}, async (forge, logdoc) => {
    const event = await forge.open(fenced(NEEDS_GPU));
    await logdoc.handle(event);
    const question = await onlyComment(forge, event.thread, ASKS_FOR_GPU);
    assert.doesNotMatch(question.body, ANY_CAUSE);

    await logdoc.handle(await forge.reply(event.thread, BYSTANDER, `Me too, on this:\n\n${OLD_GPU}`));
    await logdoc.handle(await forge.reply(event.thread, REPORTER, `> ${OLD_GPU}\nThat is not my machine.`));
    assert.deepEqual(await said(forge, event.thread), [question]);

    await logdoc.handle(await forge.reply(event.thread, REPORTER, `It prints:\n\n${NEW_GPU}`));
    const diagnosis = await onlyComment(forge, event.thread, IS_TOO_NEW);
    assert.equal(diagnosis.id, question.id);

    await logdoc.handle(await forge.reply(event.thread, BYSTANDER, fenced(TOO_OLD)));
    assert.deepEqual(await said(forge, event.thread), [diagnosis]);
    assert.equal(forge.writes.length, 2);
  });

  it("its own comment, coming back as an event, changes nothing", {}, async (forge, logdoc) => {
    const opened = await forge.open(fenced(TOO_NEW));
    const comment = await dryRun(forge.kind, opened);
    assert.match(comment, IS_TOO_NEW);
    await logdoc.handle(await forge.reply(opened.thread, forge.user, comment));
    await logdoc.handle(opened);
    await onlyComment(forge, opened.thread, IS_TOO_NEW);
    assert.deepEqual(forge.writes, []);
  });

  it("a diagnosis goes when its grounds go", {}, async (forge, logdoc) => {
    const event = await forge.open(fenced(TOO_NEW));
    await logdoc.handle(event);
    const { id } = await onlyComment(forge, event.thread, IS_TOO_NEW);
    await logdoc.handle(await forge.rewrite(event.thread, "Sorry, that was the log of another project."));
    const emptied = await onlyComment(forge, event.thread, /./);
    assert.equal(emptied.id, id);
    assert.doesNotMatch(emptied.body, /arch\.|RTX|kernel image/);
  });

  it("it is silent with nothing to add", {}, async (forge, logdoc) => {
    const screenshot = `It fails:\n\n!${await forge.upload("screen.png", PNG)}`;
    for (const body of [fenced(HEALTHY), fenced(OWN_BUG), screenshot, "Could you support ROCm?", ""]) {
      await logdoc.handle(await forge.open(body));
    }
    assert.deepEqual(forge.writes, []);
  });

  it("it leaves alone what is not for it", { top: 'ignore_authors = ["bystander"]' }, async (forge, logdoc) => {
    const report = fenced(TOO_NEW);
    await logdoc.handle(await forge.open(report, { labels: ["no-logdoc"] }));
    await logdoc.handle(await forge.open(report, { author: forge.robot }));
    await logdoc.handle(await forge.open(report, { author: BYSTANDER }));
    // These change between the event and its handling.
    for (const change of /** @type {const} */ (["close", "lock"])) {
      const event = await forge.open(report);
      await forge[change](event.thread);
      await logdoc.handle(event);
    }
    assert.deepEqual(forge.writes, []);
  });

  it("a marker in someone else's comment does not make it the bot's", {}, async (forge, logdoc) => {
    const event = await forge.open(fenced(TOO_NEW));
    for (const author of [BYSTANDER, forge.robot]) await forge.reply(event.thread, author, `${MARKER}\nAll is well.`);
    const before = await forge.comments(event.thread);
    await logdoc.handle(event);
    const own = await onlyComment(forge, event.thread, IS_TOO_NEW);
    assert.deepEqual(await forge.comments(event.thread), [...before, own]);
  });

  it("its comment and the author's fact are found beyond the first page", {}, async (forge, logdoc) => {
    const event = await forge.open(fenced(NEEDS_GPU));
    await forge.chatter(event.thread);
    await logdoc.handle(event);
    const { id } = await onlyComment(forge, event.thread, ASKS_FOR_GPU);
    await logdoc.handle(await forge.reply(event.thread, REPORTER, NEW_GPU));
    assert.equal((await onlyComment(forge, event.thread, IS_TOO_NEW)).id, id);
  });

  it("attachments are read, and no other address", {}, async (forge, logdoc) => {
    const [log, gpu] = [await forge.upload("train.log", NEEDS_GPU), await forge.upload("gpu.txt", NEW_GPU)];
    const { url, host } = forge.sites.elsewhere;
    const secret = "0123456789abcdef".repeat(2);
    const strangers = [
      `${url}/train.log`,
      `${url}/user-attachments/files/9/train.log`,
      `${url}/uploads/${secret}/train.log`,
      `${url}/attachments/6f1d2c3b-4a59-4e87-9c10-b2a3d4e5f607`,
      `${url}/uploads/short-url/abc.log`,
      `${forge.url}@${host}/user-attachments/files/9/train.log`,
    ];
    const event = await forge.open([log, gpu, ...strangers.map((url) => `[train.log](${url})`)].join("\n\n"));
    await logdoc.handle(event);
    await onlyComment(forge, event.thread, IS_TOO_NEW);
  });

  it("an attachment that is gone, or redirects to a stranger, is skipped", {}, async (forge, logdoc) => {
    const links = [await forge.upload("gone.log", TOO_OLD), await forge.upload("moved.log", TOO_OLD)];
    const replies = [{ status: 404 }, { status: 302, headers: { location: `${forge.sites.elsewhere.url}/moved.log` } }];
    const names = links.map((link) => /([^/]+)\)$/.exec(link)?.[1] ?? "");
    let fetched = 0;
    forge.intercept = async (request, proceed) => {
      const index = names.findIndex((name) => request.path.endsWith(name));
      if (index < 0) return proceed();
      fetched++;
      return replies[index];
    };
    const event = await forge.open(`${fenced(TOO_NEW)}\n${links.join("\n")}`);
    await logdoc.handle(event);
    await onlyComment(forge, event.thread, IS_TOO_NEW);
    assert.ok(fetched >= 2);
  });

  it("only the start of a large attachment is read", { top: "attachment_bytes = 2000" }, async (forge, logdoc) => {
    const event = await forge.open(await forge.upload("train.log", NEEDS_GPU + "\n".repeat(2000) + NEW_GPU));
    await logdoc.handle(event);
    await onlyComment(forge, event.thread, ASKS_FOR_GPU);
  });

  it("echoed text keeps no secret and runs no command", {}, async (forge, logdoc) => {
    const event = await forge.open(LOUD.replaceAll(/^/gm, "    "));
    await logdoc.handle(event);
    const { body } = await onlyComment(forge, event.thread, IS_TOO_NEW);
    assert.match(body, /\/close/);
    assert.doesNotMatch(body, /^\s*\/close/m);
    assert.ok(!body.includes(LEAKED));
  });

  it("a cause's label joins those that are there", { top: BY_CAUSE }, async (forge, logdoc) => {
    const event = await forge.open(fenced(NEEDS_GPU), { labels: ["bug"] });
    await logdoc.handle(event);
    assert.deepEqual(await forge.labels(event.thread), ["bug"]);
    await logdoc.handle(await forge.reply(event.thread, REPORTER, NEW_GPU));
    assert.deepEqual((await forge.labels(event.thread)).toSorted(), ["bug", "environment"]);
    await onlyComment(forge, event.thread, IS_TOO_NEW);
  });

  it(
    "with labels_only it labels and says nothing",
    { top: `labels_only = true\n${BY_CAUSE}` },
    async (forge, logdoc) => {
      const event = await forge.open(fenced(TOO_NEW));
      await logdoc.handle(event);
      await logdoc.handle(await forge.open(fenced(NEEDS_GPU)));
      assert.deepEqual(await forge.labels(event.thread), ["environment"]);
      assert.equal(forge.writes.length, 1);
    },
  );

  it("the hourly cap stops new comments, and not edits", { top: "comments_per_hour = 2" }, async (forge, logdoc) => {
    const first = await forge.open(fenced(NEEDS_GPU));
    await logdoc.handle(first);
    await logdoc.handle(await forge.open(fenced(TOO_NEW)));
    const third = await forge.open(fenced(TOO_NEW));
    await logdoc.send(third);
    if (logdoc instanceof Server) await until("the cap", () => logdoc.metric("logdoc_jobs_total", "capped"));
    assert.equal(forge.writes.length, 2);

    await logdoc.send(await forge.reply(first.thread, REPORTER, NEW_GPU));
    await until("the edit", async () => IS_TOO_NEW.test((await said(forge, first.thread))[0].body));
    assert.deepEqual(await said(forge, third.thread), []);
  });

  it("a rate limit is waited out", {}, async (forge, logdoc) => {
    /** @type {number[]} */
    const early = [];
    let [refused, notBefore] = [0, 0];
    forge.intercept = async (request, proceed) => {
      if (request.time < notBefore) early.push(notBefore - request.time);
      const limit = forge.isNewComment(request) && forge.rateLimits(2)[refused];
      if (!limit) return proceed();
      refused++;
      // A time of reset has whole seconds, and so may the clock that it is compared with.
      notBefore = Date.now() + 1500;
      return limit;
    };
    const event = await forge.open(fenced(TOO_NEW));
    await logdoc.handle(event);
    await onlyComment(forge, event.thread, IS_TOO_NEW);
    assert.equal(refused, forge.rateLimits(2).length);
    assert.deepEqual(early, []);
  });

  it("a comment that arrived despite a 500 is not doubled", {}, async (forge, logdoc) => {
    let failedRead = false;
    forge.intercept = async (request, proceed) => {
      if (forge.isNewComment(request)) await proceed();
      else if (failedRead) return proceed();
      failedRead = true;
      return { status: 500, body: "Internal Server Error" };
    };
    const event = await forge.open(fenced(TOO_NEW));
    await logdoc.handle(event);
    await onlyComment(forge, event.thread, IS_TOO_NEW);
  });
}

/**
 * A real service cannot be given a past.
 * @param {Case<Bot | Server, Forge & StandIn>} it
 */
function oldThreads(it) {
  it('a "thanks" on an old report wakes nothing, and a new fact does', { top: BY_CAUSE }, async (forge, logdoc) => {
    const [answered, short] = [forge.addOldThread(fenced(TOO_NEW)), forge.addOldThread(fenced(NEEDS_GPU))];
    await logdoc.handle(await forge.reply(answered, REPORTER, "Thanks, I will look at it next week."));
    await logdoc.handle(await forge.reply(short, BYSTANDER, "Is there any news on this?"));
    assert.deepEqual(forge.writes, []);
    await logdoc.handle(await forge.reply(short, REPORTER, NEW_GPU));
    await onlyComment(forge, short, IS_TOO_NEW);
  });
}

/** @param {Case<Bot | Server, Forge & Pipelines>} it */
function pipelines(it) {
  it("a failed job is answered on its request, until a run passes", { top: "ci = true" }, async (forge, logdoc) => {
    const request = await forge.propose();
    const first = await forge.finish(request, [PASSED, { passed: false, log: TOO_NEW }]);
    await logdoc.handle(first.job);
    const { id } = await onlyComment(forge, request, IS_TOO_NEW);
    await logdoc.handle(first.run);
    assert.equal(forge.writes.length, 1);

    await forge.push(request);
    await logdoc.handle((await forge.finish(request, [PASSED, { passed: false, log: TOO_OLD }])).run);
    await logdoc.handle(first.run);
    assert.equal((await onlyComment(forge, request, IS_TOO_OLD)).id, id);

    await forge.push(request);
    await logdoc.handle((await forge.finish(request, [PASSED, PASSED])).run);
    assert.doesNotMatch((await onlyComment(forge, request, /./)).body, ANY_CAUSE);
  });

  it(
    "a passing run, and a failure on a closed request, get no comment",
    { top: "ci = true" },
    async (forge, logdoc) => {
      const request = await forge.propose();
      await logdoc.handle((await forge.finish(request, [PASSED, PASSED])).run);
      await forge.push(request);
      const { run } = await forge.finish(request, [PASSED, { passed: false, log: TOO_NEW }]);
      await forge.close(request);
      await logdoc.handle(run);
      assert.deepEqual(forge.writes, []);
    },
  );

  it("with ci = false a failed job is not answered", { top: "ci = false" }, async (forge, logdoc) => {
    const { run } = await forge.finish(await forge.propose(), [PASSED, { passed: false, log: TOO_NEW }]);
    await logdoc.handle(run);
    assert.deepEqual(forge.writes, []);
  });
}

/** @param {Case<Bot>} it */
function botAlone(it) {
  it("a dry run prints the comment and opens no connection", {}, async (forge, bot) => {
    const { name, body } = await forge.open(fenced(TOO_NEW));
    const { status, stdout } = await bot.run(["--event", name, "--payload", "-", "--dry-run"], body);
    assert.equal(status, 0);
    assert.match(stdout, IS_TOO_NEW);
    assert.equal(await dryRun(forge.kind, await forge.open(fenced(HEALTHY))), "");
    assert.equal(await dryRun(forge.kind, await forge.open(fenced(TOO_NEW), { author: forge.robot })), "");
    assert.deepEqual(forge.sites.front.requests, []);
  });

  it("a replay tells what it would have said, and posts nothing", { top: BY_CAUSE }, async (forge, bot) => {
    const threads = [];
    for (const log of [TOO_OLD, NEEDS_GPU, NEEDS_GPU, OWN_BUG]) threads.push((await forge.open(fenced(log))).thread);
    await forge.reply(threads[1], REPORTER, NEW_GPU);
    await forge.close(threads[1]);
    const { status, stdout } = await bot.run(["--replay", forge.project, "--limit", "3", "--format", "jsonl"]);
    assert.equal(status, 0);
    const lines = stdout
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line));
    assert.deepEqual(
      lines.map(({ schema, url, reply }) => [schema, Number(url.split("/").at(-1)), reply]),
      [
        [1, threads[3], "silence"],
        [1, threads[2], "question"],
        [1, threads[1], "diagnosis"],
      ],
    );
    assert.equal(lines[2].cause, "arch.gpu-too-new");
    assert.match(lines[2].comment, IS_TOO_NEW);
    assert.deepEqual(forge.writes, []);
  });

  it("a wrong token is an error", { env: { LOGDOC_TOKEN: "token-of-nobody" } }, async (forge, bot) => {
    const { status, stderr } = await bot.send(await forge.open(fenced(TOO_NEW)));
    assert.equal(status, 2);
    assert.match(stderr, /40[13]/);
  });
}

/**
 * @param {Case<Server>} it
 * @param {boolean} ci
 */
function serveAlone(it, ci) {
  it("a webhook without the right signature is refused", {}, async (forge, server) => {
    const event = await forge.open(fenced(TOO_NEW));
    const signed = Object.entries(forge.headers(event, "another secret"));
    const isProof = /signature|token/;
    for (const headers of [
      signed,
      signed.filter(([name]) => !isProof.test(name)),
      signed.map(([name, value]) => [name, isProof.test(name) ? "" : value]),
    ]) {
      const { status, text } = await server.send(event, Object.fromEntries(headers));
      assert.equal(status, 401);
      assert.equal(typeof JSON.parse(text).error, "string");
    }
    await server.drained();
    assert.deepEqual(await said(forge, event.thread), []);
    assert.equal((await server.send(event)).status, 202);
  });

  it("a comment that a maintainer deleted stays deleted", {}, async (forge, server) => {
    const event = await forge.open(fenced(NEEDS_GPU));
    await server.handle(event);
    await forge.remove(event.thread, (await onlyComment(forge, event.thread, ASKS_FOR_GPU)).id);
    await server.handle(await forge.reply(event.thread, REPORTER, NEW_GPU));
    assert.deepEqual(await said(forge, event.thread), []);
  });

  const polling = { top: "ci = true", server: "poll_seconds = 1" };
  it("the poll finds what no webhook told of", polling, async (forge, server) => {
    await server.stop();
    const { thread } = await forge.open(fenced(NEEDS_GPU));
    await server.start();
    await until("the question", async () => (await said(forge, thread)).length);
    await forge.reply(thread, REPORTER, NEW_GPU);
    await until("the edit", async () => IS_TOO_NEW.test((await said(forge, thread))[0].body));
    if (ci) {
      const pipelines = /** @type {Forge & Pipelines} */ (forge);
      const request = await pipelines.propose();
      await pipelines.finish(request, [PASSED, { passed: false, log: TOO_OLD }]);
      await until("the answer to the job", async () => (await said(forge, request)).length);
      await onlyComment(forge, request, IS_TOO_OLD);
    }
    await onlyComment(forge, thread, IS_TOO_NEW);
    assert.equal(await server.metric("logdoc_polls_total", "failed"), 0);
  });
}
