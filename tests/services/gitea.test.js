// A real Gitea.

import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { ASKS_FOR_GPU, behaviour, IS_TOO_NEW } from "./behaviour.js";
import { Bot, onlyComment, SECRET, Server, said, scene } from "./logdoc.js";
import { until } from "./loopback.js";
import { fenced, LOUD, NEEDS_GPU, NEW_GPU, TOO_NEW } from "./reports.js";
import { Gitea, OWNER, startGitea } from "./services/gitea.js";
import { BYSTANDER, REPORTER } from "./services/service.js";

const instance = await startGitea();
after(instance.stop);

behaviour("Gitea", (withCi) => new Gitea(instance, withCi), { ci: true });

describe("Gitea's own", { concurrency: 4 }, () => {
  test("its webhook brings one comment, and the missing fact edits it", () =>
    scene(new Gitea(instance), Server, {}, async (gitea, server) => {
      await gitea.addHook(`${server.url}/webhook`, SECRET);
      const { thread } = await gitea.open(fenced(NEEDS_GPU).replaceAll("\n", "\r\n"));
      await until("the question", async () => (await said(gitea, thread)).length);
      const { id } = await onlyComment(gitea, thread, ASKS_FOR_GPU);

      await gitea.reply(thread, REPORTER, NEW_GPU);
      // The issue, the question, the reply and the edit.
      await until("four webhooks", async () => (await server.metric("logdoc_requests_total", "webhook")) >= 4);
      await server.drained();
      assert.equal((await onlyComment(gitea, thread, IS_TOO_NEW)).id, id);
      assert.equal(gitea.writes.length, 2);
    }));

  test("its webhook is refused when it has another secret", () =>
    scene(new Gitea(instance), Server, {}, async (gitea, server) => {
      await gitea.addHook(`${server.url}/webhook`, "another secret");
      const { thread } = await gitea.open(fenced(TOO_NEW));
      await until("the refusal", () => server.metric("logdoc_requests_total", "webhook", "401"));
      await server.drained();
      assert.deepEqual(await gitea.comments(thread), []);
    }));

  test("an account that may not list runs is told why, and its poll still finds issues", () =>
    scene(new Gitea(instance), Server, { top: "ci = true", server: "poll_seconds = 1" }, async (gitea, server) => {
      const payload = { action: "completed", repository: { full_name: gitea.project } };
      const { head } = await gitea.api(OWNER, `GET /pulls/${await gitea.propose()}`);
      const body = JSON.stringify({ ...payload, workflow_run: { head_sha: head.sha } });
      await server.send({ name: "workflow_run", body, thread: 0 });
      await until("the reason", () => server.log.includes("user should be the owner"));
      const { thread } = await gitea.open(fenced(TOO_NEW));
      await until("the comment", async () => (await said(gitea, thread)).length);
    }));

  test("a post's assets are read, in a private repository too", () =>
    scene(new Gitea(instance), Bot, {}, async (gitea, bot) => {
      const opened = await gitea.open("The log is attached.");
      await gitea.api(OWNER, "PATCH ", { private: true });
      // The API lets only those who may write add a file to a comment.
      await gitea.api(OWNER, `PUT /collaborators/${REPORTER}`, { permission: "write" });
      await gitea.attach(`/issues/${opened.thread}`, "train.log", NEEDS_GPU);
      await bot.handle(opened);
      await onlyComment(gitea, opened.thread, ASKS_FOR_GPU);
      const reply = await gitea.reply(opened.thread, REPORTER, "And so is this.");
      await gitea.attach(`/issues/comments/${JSON.parse(reply.body).comment.id}`, "gpu.txt", NEW_GPU);
      await bot.handle(reply);
      await onlyComment(gitea, opened.thread, IS_TOO_NEW);
    }));

  test("an echoed @name and #1 notify and link nothing", () =>
    scene(new Gitea(instance), Bot, {}, async (gitea, bot) => {
      const target = (await gitea.open("The first issue.")).thread;
      const loud = await gitea.open(await gitea.upload("train.log", LOUD));
      await bot.handle(loud);
      await onlyComment(gitea, loud.thread, /see #1 and ask @bystander/);

      // The same words, written bare, show that both effects can be seen here.
      const bare = await gitea.open("See #1 and ask @bystander.");
      /** @type {any[]} */
      const mentions = await gitea.api(BYSTANDER, `GET /issues?mentioned_by=${BYSTANDER}`);
      assert.deepEqual(
        mentions.map(({ number }) => number),
        [bare.thread],
      );
      /** @type {any[]} */
      const timeline = await gitea.api(BYSTANDER, `GET /issues/${target}/timeline`);
      assert.deepEqual(
        timeline.map(({ ref_issue }) => ref_issue.number),
        [bare.thread],
      );
    }));
});
