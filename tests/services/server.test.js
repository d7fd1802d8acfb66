// What `logdoc serve` does whichever service it serves.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { gzipSync } from "node:zlib";
import { IS_TOO_NEW } from "./behaviour.js";
import { API_TOKEN, logdoc, onlyComment, SECRET, Server, said, scene } from "./logdoc.js";
import { until } from "./loopback.js";
import { fenced, NEEDS_GPU, TOO_NEW } from "./reports.js";
import { GitLab } from "./services/gitlab.js";

const BEARER = { authorization: `Bearer ${API_TOKEN}` };

/** @type {import("./behaviour.js").Case<Server, GitLab>} */
const it = (title, settings, body) => test(title, () => scene(new GitLab(), Server, settings, body));

/**
 * Keeps the next new comment waiting at the service's door.
 * @param {GitLab} forge
 */
function holdComment(forge) {
  const gate = { reached: false, open: () => {} };
  const opened = new Promise((resolve) => {
    gate.open = () => resolve(undefined);
  });
  forge.intercept = async (request, proceed) => {
    if (forge.isNewComment(request)) {
      gate.reached = true;
      await opened;
    }
    return proceed();
  };
  return gate;
}

describe("logdoc serve", { concurrency: 6 }, () => {
  it("/v1/analyze gives what the command gives", {}, async (_, server) => {
    for (const format of ["json", "text", "markdown", "html", "junit"]) {
      const { status, text } = await server.request(`/v1/analyze?format=${format}`, TOO_NEW, BEARER);
      assert.equal(status, 200);
      assert.equal(text, (await logdoc(["--format", format], {}, TOO_NEW)).stdout);
    }
    const { headers, text } = await server.request("/v1/analyze?assume=gpu=RTX+5090", gzipSync(NEEDS_GPU), BEARER);
    assert.match(headers.get("content-type") ?? "", /^application\/json/);
    assert.equal(JSON.parse(text).incidents[0].causes[0].id, "arch.gpu-too-new");
  });

  it("/v1/analyze needs its own token, and names a wrong parameter", {}, async (forge, server) => {
    for (const token of ["", API_TOKEN.slice(0, -1), `${API_TOKEN}x`, SECRET, forge.token]) {
      assert.equal((await server.request("/v1/analyze", TOO_NEW, { authorization: `Bearer ${token}` })).status, 401);
    }
    assert.equal((await server.request("/v1/analyze", TOO_NEW)).status, 401);
    for (const [query, word] of [
      ["format=yaml", /yaml/],
      ["assume=gpu", /gpu/],
    ]) {
      const { status, text } = await server.request(`/v1/analyze?${query}`, TOO_NEW, BEARER);
      assert.equal(status, 400);
      assert.match(JSON.parse(text).error, /** @type {RegExp} */ (word));
    }
  });

  it("without a token /v1/analyze is off", { env: { LOGDOC_API_TOKEN: undefined } }, async (_, server) => {
    assert.equal((await server.request("/v1/analyze", TOO_NEW, { authorization: "Bearer " })).status, 404);
  });

  it("a payload that cannot be read gets 400, and one that needs no work 200", {}, async (forge, server) => {
    const event = await forge.open(fenced(TOO_NEW));
    for (const body of ["", "payload=%7B%7D", event.body.slice(0, -9), "[]"]) {
      assert.equal((await server.send({ ...event, body })).status, 400, body);
    }
    assert.equal((await server.send({ ...event, name: "Wiki Page Hook" })).status, 200);
    const foreign = event.body.replaceAll(forge.project, "lab/other");
    assert.equal((await server.send({ ...event, body: foreign })).status, 200);
    assert.deepEqual(forge.writes, []);
  });

  it("too large a body gets 413", { server: "body_bytes = 10000" }, async (forge, server) => {
    const { status, text } = await server.send(await forge.open("x".repeat(10_000)));
    assert.equal(status, 413);
    assert.equal(typeof JSON.parse(text).error, "string");
    assert.equal((await server.request("/v1/analyze", "x".repeat(10_001), BEARER)).status, 413);
    assert.equal((await server.request("/v1/analyze", "x".repeat(10_000), BEARER)).status, 200);
  });

  const limits = { server: "webhooks_per_minute = 1\nanalyses_per_minute = 1" };
  it("too many requests get 429, and strangers use up no allowance", limits, async (forge, server) => {
    const event = await forge.open("Could you support ROCm?");
    assert.equal((await server.send(event, forge.headers(event, "wrong"))).status, 401);
    assert.equal((await server.request("/v1/analyze", "")).status, 401);
    for (const ask of [() => server.send(event), () => server.request("/v1/analyze", "", BEARER)]) {
      assert.ok((await ask()).status < 300);
      const refusal = (await Promise.all([ask(), ask()])).find(({ status }) => status === 429);
      assert.ok(Number(refusal?.headers.get("retry-after")) >= 1);
    }
    assert.equal((await server.request("/healthz")).status, 200);
  });

  it("it answers before it works, and counts both", {}, async (forge, server) => {
    const gate = holdComment(forge);
    const event = await forge.open(fenced(TOO_NEW));
    assert.equal((await server.send(event)).status, 202);
    await until("the comment to be sent", () => gate.reached);
    assert.equal((await server.request("/healthz")).status, 200);
    assert.equal(await server.metric("logdoc_queue_jobs"), 1);
    gate.open();
    await server.drained();
    await until("the count", () => server.metric("logdoc_jobs_total", 'outcome="commented"'));
    assert.equal(await server.metric("logdoc_requests_total", "webhook", 'status="202"'), 1);
    await server.request("/a-path-of-a-stranger");
    assert.doesNotMatch((await server.request("/metrics")).text, /stranger/);
  });

  for (const signal of /** @type {const} */ (["SIGTERM", "SIGINT"])) {
    it(`on ${signal} it finishes the turn in hand`, {}, async (forge, server) => {
      const gate = holdComment(forge);
      const event = await forge.open(fenced(TOO_NEW));
      await server.send(event);
      await until("the comment to be sent", () => gate.reached);
      const status = server.stop(signal);
      await until("the port to close", () => server.request("/healthz").then(() => false, Boolean));
      gate.open();
      assert.equal(await status, 0);
      await onlyComment(forge, event.thread, IS_TOO_NEW);
      await server.start();
      assert.equal(await server.metric("logdoc_queue_jobs"), 0);
    });
  }

  it("a rate limit outlasts a restart", {}, async (forge, server) => {
    forge.intercept = async () => forge.rateLimits(3600)[0];
    await server.send(await forge.open(fenced(TOO_NEW)));
    await until("the refusal", () => server.metric("logdoc_jobs_total", "retried"));
    assert.equal(await server.stop("SIGTERM"), 0);
    const asked = forge.sites.front.requests.length;
    await server.start();
    await server.send(await forge.open(fenced(TOO_NEW)));
    // A whole analysis gives the worker its chance, and a clean stop waits for any turn that it took.
    await server.request("/v1/analyze", TOO_NEW, BEARER);
    assert.equal(await server.metric("logdoc_queue_jobs"), 2);
    assert.equal(await server.stop("SIGTERM"), 0);
    assert.equal(forge.sites.front.requests.length, asked);
  });

  it("a thread that is gone leaves the queue", {}, async (forge, server) => {
    const event = await forge.open(fenced(TOO_NEW));
    forge.threads.delete(event.thread);
    await server.handle(event);
    await until("the count", () => server.metric("logdoc_jobs_total", "dropped"));
  });

  it("a token that the service echoes in an error is not logged", {}, async (forge, server) => {
    forge.intercept = async (request, proceed) =>
      forge.isNewComment(request) ? { status: 400, json: { message: `refused ${forge.token}` } } : proceed();
    await server.handle(await forge.open(fenced(TOO_NEW)));
    await until("the line in the log", () => server.log.includes("400"));
  });

  const fromFile = { forge: 'token_file = "token"', env: { LOGDOC_TOKEN: undefined } };
  test("the token's file is read for each request", () => {
    const forge = new GitLab();
    class WithTokenFile extends Server {
      start() {
        writeFileSync(join(this.folder, "token"), `${forge.token}\n`);
        return super.start();
      }
    }
    return scene(forge, WithTokenFile, fromFile, async (_, server) => {
      await server.handle(await forge.open(fenced(TOO_NEW)));
      forge.token = "token-after-rotation";
      writeFileSync(join(server.folder, "token"), forge.token);
      const event = await forge.open(fenced(TOO_NEW));
      await server.handle(event);
      await onlyComment(forge, event.thread, IS_TOO_NEW);
    });
  });

  it("the poll looks no further back than the first start", { server: "poll_seconds = 1" }, async (forge, server) => {
    const old = forge.addOldThread(fenced(TOO_NEW));
    await forge.reply(old, "bystander", "Is there any news on this?");
    const { thread } = await forge.open(fenced(TOO_NEW));
    await until("the comment", async () => (await said(forge, thread)).length);
    await server.drained();
    assert.deepEqual(await said(forge, old), []);
  });

  it("a second server cannot open the state file, nor one start with no secret", {}, async (_, server) => {
    const second = await logdoc(["serve", "--config", server.config], server.env);
    assert.equal(second.status, 2);
    assert.match(second.stderr, /logdoc\.db/);
    await server.stop();
    for (const LOGDOC_WEBHOOK_SECRET of [undefined, ""]) {
      const open = await logdoc(["serve", "--config", server.config], { ...server.env, LOGDOC_WEBHOOK_SECRET });
      assert.equal(open.status, 2);
      assert.match(open.stderr, /LOGDOC_WEBHOOK_SECRET/);
    }
  });
});
