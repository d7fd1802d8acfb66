// Discourse, as a stand-in.

import assert from "node:assert/strict";
import { test } from "node:test";
import { ASKS_FOR_GPU, behaviour, IS_TOO_NEW } from "./behaviour.js";
import { Bot, onlyComment, scene } from "./logdoc.js";
import { fenced, NEEDS_GPU, NEW_GPU, TOO_NEW } from "./reports.js";
import { Discourse } from "./services/discourse.js";
import { REPORTER } from "./services/service.js";

behaviour("Discourse", () => new Discourse(), { ci: false });

test("a private message is not answered, and nothing from a whisper reaches the comment", () =>
  scene(new Discourse(), Bot, {}, async (discourse, bot) => {
    await bot.handle(await discourse.open(fenced(TOO_NEW), {}, true));
    assert.deepEqual(discourse.writes, []);
    const opened = await discourse.open(fenced(NEEDS_GPU));
    await bot.handle(await discourse.reply(opened.thread, REPORTER, NEW_GPU, true));
    await bot.handle(opened);
    assert.doesNotMatch((await onlyComment(discourse, opened.thread, ASKS_FOR_GPU)).body, /5090/);
  }));

test("a topic's event, which holds no post, is answered", () =>
  scene(new Discourse(), Bot, {}, async (discourse, bot) => {
    const { thread } = await discourse.open(fenced(TOO_NEW));
    await bot.handle(discourse.topicCreated(thread));
    await onlyComment(discourse, thread, IS_TOO_NEW);
  }));

test("what the author quotes in [quote] is not the author's", () =>
  scene(new Discourse(), Bot, {}, async (discourse, bot) => {
    const quote = `[quote="bystander, post:3, topic:9"]\n${NEW_GPU}[/quote]`;
    const event = await discourse.open(`${quote}\n\n${fenced(NEEDS_GPU)}`);
    await bot.handle(event);
    await onlyComment(discourse, event.thread, ASKS_FOR_GPU);
  }));

test("tags are read and written as names on an older release", () =>
  scene(new Discourse({ tagsAreNames: true }), Bot, { top: 'labels."arch.*" = "environment"' }, async (site, bot) => {
    await bot.handle(await site.open(fenced(TOO_NEW), { labels: ["no-logdoc"] }));
    assert.deepEqual(site.writes, []);
    const event = await site.open(fenced(TOO_NEW), { labels: ["bug"] });
    await bot.handle(event);
    assert.deepEqual((await site.labels(event.thread)).toSorted(), ["bug", "environment"]);
  }));
