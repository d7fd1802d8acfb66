// The GitHub Action: its steps, run as a runner would run them, against the stand-in.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { parse } from "yaml";
import { ASKS_FOR_GPU, IS_TOO_NEW } from "./behaviour.js";
import { Bot, LOGDOC, newFolder, onlyComment, scene } from "./logdoc.js";
import { fenced, NEEDS_GPU, NEW_GPU, TOO_NEW } from "./reports.js";
import { GitHub } from "./services/github.js";
import { REPORTER } from "./services/service.js";

const run = promisify(execFile);
const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const ACTION = parse(readFileSync(join(ROOT, "action.yml"), "utf8"));
const WORKFLOW = readFileSync(join(ROOT, "action/workflow.yml"), "utf8");

/**
 * @param {string} path
 * @param {string} text
 */
function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode: 0o755 });
}

/** A repository's runs. It plays the runner, the cache and the checkout, and a `cargo` that hands over `$LOGDOC`. */
class Repository {
  /** The files of each ref. @type {Record<string, Record<string, string>>} */
  refs = {};
  #folder = newFolder();

  /** @param {GitHub} github */
  constructor(github) {
    this.github = github;
    const cargo = `#!/bin/bash
      echo "$PWD" >>"${this.#folder}/builds"
      mkdir -p "\${!#}/release"
      printf '#!/bin/sh\\nexec "%s" "$@"\\n' "${LOGDOC}" >"\${!#}/release/logdoc"`;
    write(join(this.#folder, "bin/cargo"), cargo);
  }

  /** The folders in which cargo has run. */
  get builds() {
    const path = join(this.#folder, "builds");
    return existsSync(path) ? readFileSync(path, "utf8").trimEnd().split("\n") : [];
  }

  /**
   * @param {{ name: string, body: string }} event
   * @param {Record<string, string>} inputs
   */
  async run({ name, body }, inputs = {}) {
    const [temp, workspace] = [newFolder(), newFolder()];
    write(join(temp, "event.json"), body);
    /** @type {any} */
    const contexts = { github: { token: this.github.token, event: JSON.parse(body) }, runner: { temp }, steps: {} };
    /** @param {string} path */
    const value = (path) => path.split(".").reduce((object, key) => object?.[key], contexts) ?? "";
    /** @param {object} [map] */
    const expanded = (map = {}) =>
      Object.fromEntries(
        Object.entries(map).map(([key, text]) => [key, `${text}`.replaceAll(/\$\{\{ (\S+) \}\}/g, (_, p) => value(p))]),
      );
    /** @param {string} comparison */
    const holds = (comparison) => {
      const [, path, operator, text] = /^(\S+) ([=!]=) '(.*)'$/.exec(comparison) ?? assert.fail(comparison);
      return (value(path) === text) === (operator === "==");
    };
    const defaults = Object.entries(ACTION.inputs).map(([name, input]) => [name, input.default]);
    contexts.inputs = { ...expanded(Object.fromEntries(defaults)), ...inputs };

    for (const step of ACTION.runs.steps) {
      if (step.if && !step.if.split(" && ").every(holds)) continue;
      if (step.uses) {
        contexts.steps[step.id] = { outputs: this.#use(step.uses.split("@")[0], expanded(step.with), workspace) };
        continue;
      }
      const env = {
        PATH: `${join(this.#folder, "bin")}:/usr/bin:/bin`,
        GITHUB_ACTION_PATH: ROOT,
        GITHUB_EVENT_NAME: name,
        GITHUB_EVENT_PATH: join(temp, "event.json"),
        GITHUB_OUTPUT: join(temp, "output"),
        GITHUB_SERVER_URL: this.github.url,
        GITHUB_WORKSPACE: workspace,
        RUNNER_ARCH: "X64",
        RUNNER_OS: "Linux",
        RUNNER_TEMP: temp,
        ...expanded(step.env),
      };
      write(env.GITHUB_OUTPUT, "");
      const { stdout, stderr } = await run("bash", ["--noprofile", "--norc", "-eo", "pipefail", "-c", step.run], {
        cwd: workspace,
        env,
      });
      assert.ok(!`${stdout}${stderr}`.includes(this.github.token));
      const lines = readFileSync(env.GITHUB_OUTPUT, "utf8").split("\n");
      contexts.steps[step.id] = { outputs: Object.fromEntries(lines.map((line) => line.split("="))) };
    }
  }

  /**
   * @param {string} action
   * @param {Record<string, string>} inputs
   * @param {string} workspace
   */
  #use(action, inputs, workspace) {
    if (action === "actions/checkout") {
      for (const [path, text] of Object.entries(this.refs[inputs.ref])) {
        if (path.startsWith(inputs["sparse-checkout"])) write(join(workspace, inputs.path, path), text);
      }
      return {};
    }
    const entry = join(this.#folder, "cache", inputs.key);
    const hit = existsSync(entry);
    if (action === "actions/cache/save") cpSync(inputs.path, entry, { recursive: true });
    else if (hit) cpSync(entry, inputs.path, { recursive: true });
    return { "cache-hit": hit ? "true" : "" };
  }
}

/**
 * @param {string} title
 * @param {(github: GitHub, repository: Repository) => Promise<void>} body
 */
const it = (title, body, discussions = false) =>
  test(title, () =>
    scene(new GitHub({ actions: true, discussions }), Bot, {}, (github) => body(github, new Repository(github))),
  );

describe("the Action", { concurrency: 4 }, () => {
  for (const discussions of [false, true]) {
    it(
      `with no configuration, it asks and then answers in ${discussions ? "a discussion" : "an issue"}`,
      async (github, repository) => {
        const opened = await github.open(fenced(NEEDS_GPU));
        await repository.run(opened);
        await onlyComment(github, opened.thread, ASKS_FOR_GPU);
        await repository.run(await github.reply(opened.thread, REPORTER, NEW_GPU));
        await onlyComment(github, opened.thread, IS_TOO_NEW);
      },
      discussions,
    );
  }

  it("a scheduled run builds it in its own checkout, once for all later runs", async (github, repository) => {
    await repository.run({ name: "schedule", body: "{}" });
    assert.deepEqual(github.sites.front.requests, []);
    const opened = await github.open(fenced(TOO_NEW));
    await repository.run(opened);
    await onlyComment(github, opened.thread, IS_TOO_NEW);
    assert.deepEqual(repository.builds, [ROOT.replace(/\/$/, "")]);
  });

  it("a failed run is answered by the default branch's configuration", async (github, repository) => {
    const request = await github.propose();
    const config = `format = 1\nci = true\nlabels."arch.*" = "environment"\nforge.storage_hosts = ["${github.sites.storage.host}"]`;
    repository.refs = {
      "refs/heads/main": { ".github/log doc.toml": config },
      [`refs/heads/change-${request}`]: { ".github/log doc.toml": "format = 1\nci = false" },
    };
    const failed = { passed: false, log: TOO_NEW };
    await repository.run((await github.finish(request, [failed, failed])).run, { config: ".github/log doc.toml" });
    await onlyComment(github, request, IS_TOO_NEW);
  });

  it("a configuration outside the default branch's checkout is refused", async (github, repository) => {
    for (const config of ["../logdoc.toml", "/logdoc.toml"]) {
      await assert.rejects(repository.run(await github.open(""), { config }), { code: 2, stdout: /inside the repo/ });
    }
  });

  test("no expression is written into a shell line", () => {
    for (const step of ACTION.runs.steps) assert.doesNotMatch(step.run ?? "", /\$\{\{/);
  });

  test("actionlint accepts the workflow, and the Action's steps as a job's", async () => {
    const folder = newFolder();
    mkdirSync(join(folder, ".git"));
    cpSync(join(ROOT, "action.yml"), join(folder, "logdoc/action.yml"));
    const withConfig = "./logdoc\n        with: { config: .github/logdoc.toml }";
    write(join(folder, ".github/workflows/logdoc.yml"), WORKFLOW.replace("OWNER/logdoc@COMMIT", withConfig));
    // actionlint reads an action's inputs but not its steps.
    const inputs = Object.fromEntries(Object.keys(ACTION.inputs).map((name) => [name, { type: "string" }]));
    const job = { "runs-on": "ubuntu-latest", steps: ACTION.runs.steps };
    write(
      join(folder, ".github/workflows/steps.yml"),
      JSON.stringify({ on: { workflow_call: { inputs } }, jobs: { job } }),
    );
    const result = await run("actionlint", [], { cwd: folder, env: { PATH: process.env.PROGRAMS } }).catch((e) => e);
    assert.deepEqual([result.code, result.stdout, result.stderr], [undefined, "", ""]);
  });

  test("the manual shows the workflow", () => {
    assert.ok(readFileSync(join(ROOT, "docs/bot.md"), "utf8").includes(WORKFLOW));
  });
});
