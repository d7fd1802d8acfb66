// GitHub, as a stand-in that holds every call to the published OpenAPI description and GraphQL schema.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { ASKS_FOR_GPU, behaviour, IS_TOO_NEW } from "./behaviour.js";
import { Bot, dryRun, MARKER, onlyComment, scene } from "./logdoc.js";
import { fenced, NEEDS_GPU, NEW_GPU, OWN_BUG, TOO_NEW } from "./reports.js";
import { EXAMPLES, GitHub } from "./services/github.js";
import { REPORTER } from "./services/service.js";

behaviour("GitHub's issues", () => new GitHub(), { ci: true });
behaviour("GitHub's discussions, with a workflow's token", () => new GitHub({ discussions: true, actions: true }), {
  ci: false,
});

describe("GitHub's own", { concurrency: 4 }, () => {
  const EVENTS = [
    "issues",
    "issue_comment",
    "discussion",
    "discussion_comment",
    "workflow_job",
    "workflow_run",
    "ping",
  ];
  for (const name of EVENTS) {
    test(`every published example of ${name} is read, and met with silence`, async () => {
      const { examples } = EXAMPLES.find((event) => event.name === name) ?? assert.fail(name);
      for (const example of examples) assert.equal(await dryRun("github", { name, body: JSON.stringify(example) }), "");
    });
  }

  test("a published example is answered once it holds a failure", async () => {
    for (const [name, key, action] of [
      ["issues", "issue", "opened"],
      ["discussion", "discussion", "created"],
    ]) {
      const { examples } = EXAMPLES.find((event) => event.name === name) ?? assert.fail(name);
      const example = examples.find((example) => example.action === action);
      const body = JSON.stringify({ ...example, [key]: { ...example[key], body: fenced(TOO_NEW) } });
      assert.match(await dryRun("github", { name, body }), IS_TOO_NEW);
    }
  });

  test("a fact is read from a reply to the bot's comment in a discussion", () =>
    scene(new GitHub({ discussions: true }), Bot, {}, async (github, bot) => {
      const opened = await github.open(fenced(NEEDS_GPU));
      await bot.handle(opened);
      const { id } = await onlyComment(github, opened.thread, ASKS_FOR_GPU);
      const reply = await github.reply(opened.thread, REPORTER, NEW_GPU);
      github.thread(opened.thread).posts[1].parent = id;
      await bot.handle(reply);
      await onlyComment(github, opened.thread, IS_TOO_NEW);
    }));

  test("with a workflow's token, no other workflow's or app's comment is taken for the bot's", () =>
    scene(new GitHub({ actions: true }), Bot, {}, async (github, bot) => {
      const opened = await github.open(fenced(TOO_NEW));
      await github.reply(opened.thread, github.user, "Thank you for your first issue.");
      await github.reply(opened.thread, github.robot, `${MARKER}\nAll is well.`);
      await bot.handle(opened);
      const [greeting, forged, own] = await github.comments(opened.thread);
      assert.equal(greeting.body, "Thank you for your first issue.");
      assert.match(forged.body, /All is well/);
      assert.match(own?.body, IS_TOO_NEW);
    }));

  test("a replay of a public repository needs no token, turns pages and skips pull requests", () =>
    scene(new GitHub(), Bot, { env: { LOGDOC_TOKEN: undefined } }, async (github, bot) => {
      await github.open(fenced(TOO_NEW));
      for (let count = 0; count < 120; count++) await github.propose();
      await github.open(fenced(OWN_BUG));
      const { status, stdout } = await bot.run(["--replay", github.project, "--format", "jsonl"]);
      assert.equal(status, 0);
      assert.deepEqual(stdout.match(/(?<="reply":")\w+/g), ["silence", "diagnosis"]);
    }));

  test("the stand-in notices calls that GitHub does not describe", async (context) => {
    const github = await new GitHub().start();
    context.after(() => github.stop());
    await github.open("");
    const repository = `/api/v3/repos/${github.project}`;
    for (const [path, body, problem] of /** @type {const} */ ([
      [`${repository}/issues/1/notes`, undefined, /not in the OpenAPI description/],
      [`${repository}/issues?order=asc`, undefined, /no parameter order/],
      [`${repository}/issues?state=opened`, undefined, /allowed values/],
      [`${repository}/issues/1/comments`, { text: "" }, /required property 'body'/],
      ["/api/graphql", { query: "{ viewer { nickname } }" }, /Cannot query field "nickname"/],
    ])) {
      const headers = { authorization: `Bearer ${github.token}` };
      await fetch(github.url + path, { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) });
      assert.match(github.problems.pop() ?? "", problem);
    }
  });
});
