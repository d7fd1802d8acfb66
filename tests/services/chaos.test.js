// A thousand events through a failing service and a kill, with no poll to make up for a loss.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { ASKS_FOR_GPU, IS_TOO_NEW, IS_TOO_OLD } from "./behaviour.js";
import { Server, said, scene } from "./logdoc.js";
import { until } from "./loopback.js";
import { fenced, NEEDS_GPU, NEW_GPU, OLD_GPU, OWN_BUG, TOO_NEW, TOO_OLD } from "./reports.js";
import { GitHub } from "./services/github.js";
import { BYSTANDER, REPORTER } from "./services/service.js";

const EVENTS = 1000;
const AT_ONCE = 20;

/** Each story is five deliveries: its posts, and the rest duplicates. The last post of most decides the answer. */
const STORIES = [
  { posts: [NEEDS_GPU, [BYSTANDER, OLD_GPU], [REPORTER, NEW_GPU]], answer: IS_TOO_NEW },
  { posts: [NEEDS_GPU, [BYSTANDER, NEW_GPU], [REPORTER, "One moment."], [REPORTER, OLD_GPU]], answer: IS_TOO_OLD },
  { posts: [TOO_NEW, [BYSTANDER, TOO_OLD], [REPORTER, "Thanks."]], answer: IS_TOO_NEW },
  { posts: [NEEDS_GPU, [BYSTANDER, NEW_GPU], [BYSTANDER, "Any news?"]], answer: ASKS_FOR_GPU },
  { posts: ["The log follows.\n", [BYSTANDER, "Where?"], [REPORTER, TOO_OLD]], answer: IS_TOO_OLD },
  { posts: [OWN_BUG, [BYSTANDER, TOO_NEW], [REPORTER, "Thanks."]], answer: undefined },
];
const DELIVERIES = 5;

test("no accepted event is lost and no comment doubled", (context) =>
  scene(new GitHub(), Server, { top: "comments_per_hour = 1000" }, async (github, server) => {
    const counts = { accepted: 0, duplicates: 0, rateLimits: 0, errors: 0, errorsAfterWriting: 0, queuedAtKill: 0 };
    let [requests, writes] = [0, 0];
    /** @type {"off" | "set" | (() => Promise<unknown>)} */
    let trap = "off";
    // Each kind of fault has a budget, since every one costs real seconds of back-off.
    github.intercept = async (request, proceed) => {
      const error = { status: 500, body: "Internal Server Error" };
      if (trap === "set" && github.isNewComment(request)) {
        trap = proceed;
        return new Promise(() => {});
      }
      if (++requests % 101 === 0 && counts.rateLimits < 9) return github.rateLimits(1)[counts.rateLimits++ % 3];
      if (requests % 19 === 0 && counts.errors < 50) {
        counts.errors++;
        return error;
      }
      const reply = await proceed();
      if (!github.isWrite(request) || ++writes % 9 !== 0 || counts.errorsAfterWriting === 20) return reply;
      counts.errorsAfterWriting++;
      return error;
    };

    /** @param {import("./services/service.js").Event} event */
    async function deliver(event) {
      const { status, text } = await server.send(event);
      assert.ok(status === 202 || status === 200, `${status} ${text}`);
      counts.accepted++;
    }

    /** @type {Map<number, RegExp | undefined>} */
    const expected = new Map();
    /**
     * Plays a story up to its last post, and gives what delivers that.
     * @param {number} index
     */
    async function play(index) {
      const { posts, answer } = STORIES[index % STORIES.length];
      const events = [await github.open(fenced(`${posts[0]}`))];
      const { thread } = events[0];
      expected.set(thread, answer);
      await deliver(events[0]);
      // The duplicates come before the last post, so that none of them can stand in for it if it is lost.
      for (let count = posts.length; count < DELIVERIES; count++) {
        counts.duplicates++;
        await deliver(events[0]);
      }
      const replies = posts.slice(1).map((post) => async () => deliver(await github.reply(thread, post[0], post[1])));
      for (const reply of replies.slice(0, -1)) await reply();
      return replies[replies.length - 1];
    }

    // Last posts come a wave late, so that most find a comment to edit and are not merged with the earlier events.
    /** @type {(() => Promise<void>)[]} */
    let endings = [];
    const threads = EVENTS / DELIVERIES;
    for (let first = 0; first < threads; first += AT_ONCE) {
      const isMidway = first === threads / 2;
      if (isMidway) trap = "set";
      await Promise.all(endings.map((end) => end()));
      endings = await Promise.all(Array.from({ length: AT_ONCE }, (_, index) => play(first + index)));
      if (!isMidway) {
        await until("the worker to catch up", async () => (await server.metric("logdoc_queue_jobs")) < AT_ONCE, 300);
        continue;
      }
      const land = await until("a comment to be in flight", () => (typeof trap === "function" ? trap : undefined));
      counts.queuedAtKill = await server.metric("logdoc_queue_jobs");
      await server.stop("SIGKILL");
      // The comment lands late, when a server that did not wait would have looked for it in vain.
      await Promise.all([server.start(), sleep(2000).then(land)]);
    }
    await Promise.all(endings.map((end) => end()));
    await server.drained(600);

    const outcome = { threads, comments: 0, lost: 0, doubled: 0, uncalledFor: 0 };
    for (const [thread, answer] of expected) {
      const comments = await said(github, thread);
      outcome.comments += comments.length;
      if (comments.length > 1) outcome.doubled++;
      if (answer && !answer.test(comments[0]?.body ?? "")) outcome.lost++;
      if (!answer && comments.length) outcome.uncalledFor++;
    }
    const edits = github.writes.filter((line) => line.startsWith("PATCH")).length;
    context.diagnostic(JSON.stringify({ ...counts, requests, edits, ...outcome }));
    const answered = [...expected.values()].filter(Boolean).length;
    assert.deepEqual(outcome, { threads, comments: answered, lost: 0, doubled: 0, uncalledFor: 0 });
    assert.equal(counts.accepted, EVENTS);
    for (const [name, count] of Object.entries({ ...counts, edits }))
      assert.ok(count > 1, `the run had too few ${name}`);
  }));
