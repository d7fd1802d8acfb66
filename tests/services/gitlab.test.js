// GitLab, as a stand-in.

import assert from "node:assert/strict";
import { test } from "node:test";
import { ASKS_FOR_GPU, behaviour, IS_TOO_NEW } from "./behaviour.js";
import { Bot, onlyComment, Server, scene } from "./logdoc.js";
import { fenced, NEEDS_GPU, NEW_GPU, TOO_NEW } from "./reports.js";
import { GitLab } from "./services/gitlab.js";
import { REPORTER } from "./services/service.js";

behaviour("GitLab", () => new GitLab(), { ci: true });

test("nothing from an internal note reaches the comment", () =>
  scene(new GitLab(), Bot, {}, async (gitlab, bot) => {
    const opened = await gitlab.open(fenced(NEEDS_GPU));
    await bot.handle(await gitlab.reply(opened.thread, REPORTER, NEW_GPU, true));
    await bot.handle(opened);
    assert.doesNotMatch((await onlyComment(gitlab, opened.thread, ASKS_FOR_GPU)).body, /5090/);
  }));

const SIGNING_TOKEN = `whsec_${btoa("a key of thirty-two bytes, exact")}`;

test("with a signing token, only a fresh signature of these bytes is taken", () =>
  scene(new GitLab(), Server, { env: { LOGDOC_WEBHOOK_SECRET: SIGNING_TOKEN } }, async (gitlab, server) => {
    const event = await gitlab.open(fenced(TOO_NEW));
    const signed = gitlab.headers(event, SIGNING_TOKEN);
    for (const headers of [
      gitlab.headers(event, SIGNING_TOKEN, Date.now() - 600_000),
      gitlab.headers({ ...event, body: "{}" }, SIGNING_TOKEN),
      { ...signed, "webhook-id": "another" },
      { "x-gitlab-event": event.name, "x-gitlab-token": SIGNING_TOKEN },
    ]) {
      assert.equal((await server.send(event, headers)).status, 401);
    }
    const several = `v1,${btoa("x".repeat(32))} ${signed["webhook-signature"]}`;
    assert.equal((await server.send(event, { ...signed, "webhook-signature": several })).status, 202);
    await server.drained();
    await onlyComment(gitlab, event.thread, IS_TOO_NEW);
  }));
