// A real Gitea on loopback, and one repository on it for each test.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chownSync, copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { request as forward } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { listen, until } from "../loopback.js";
import { BYSTANDER, hmac, LABELS, REPORTER, Service } from "./service.js";

/**
 * @typedef {import("./service.js").People} People
 * @typedef {import("./service.js").Pipelines} Pipelines
 * @typedef {Awaited<ReturnType<typeof startGitea>>} Instance
 */

export const OWNER = "vision";
const [BOT, ROBOT] = ["logdoc", "renovate-bot"];
const NOBODY = 65534;
const PASSWORD = randomUUID();
const WORKFLOW = `on: pull_request
jobs:
  test-0: { runs-on: gpu, steps: [{ run: python train.py }] }
  test-1: { runs-on: gpu, steps: [{ run: python train.py }] }
`;

/**
 * @param {string} home
 * @param {string} port
 */
const settings = (home, port) => `WORK_PATH = ${home}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
PUBLIC_URL_DETECTION = auto
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 60000
MAX_OPEN_CONNS = 0
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$1000$32
[webhook]
ALLOWED_HOST_LIST = loopback
DELIVER_TIMEOUT = 60
[queue]
TYPE = channel
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
`;

/** Starts the Gitea in `$PROGRAMS`, with its accounts. */
export async function startGitea() {
  const home = mkdtempSync(join(tmpdir(), "logdoc-gitea-"));
  const spare = await listen(() => ({}));
  spare.close();
  const { url } = spare;
  writeFileSync(join(home, "app.ini"), settings(home, new URL(url).port));
  // Gitea refuses to run as root, and another user may not be able to enter the checkout.
  const program = join(home, "gitea");
  copyFileSync(
    join(process.env.PROGRAMS ?? assert.fail("PROGRAMS is not set: use tests/services/run"), "gitea"),
    program,
  );
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (user) for (const path of [home, join(home, "app.ini")]) chownSync(path, user.uid, user.gid);
  const options = { ...user, cwd: home, env: { HOME: home, PATH: process.env.PATH, USER: "gitea" } };
  /** @param {string[]} words */
  const gitea = (...words) => promisify(execFile)(program, [...words, "--config", join(home, "app.ini")], options);

  await gitea("migrate");
  const account = ["--username", OWNER, "--password", PASSWORD, "--email", `${OWNER}@example.org`];
  await gitea("admin", "user", "create", "--admin", ...account);
  const server = spawn(program, ["web", "--config", join(home, "app.ini")], options);
  process.once("exit", () => server.kill("SIGKILL"));
  let log = "";
  for (const stream of [server.stdout, server.stderr]) stream.on("data", (text) => (log += text));
  await until("Gitea to start", () => {
    assert.equal(server.exitCode, null, log);
    return fetch(`${url}/api/healthz`).catch(() => undefined);
  });

  /**
   * @param {string} user
   * @param {string} line such as "GET /user"
   * @param {object} [body]
   * @returns {Promise<any>}
   */
  async function api(user, line, body) {
    const [method, path] = line.split(" ");
    const isForm = body instanceof FormData;
    const response = await fetch(`${url}/api/v1${path}`, {
      method,
      headers: {
        authorization: `Basic ${btoa(`${user}:${PASSWORD}`)}`,
        ...(isForm ? {} : { "content-type": "application/json" }),
      },
      body: isForm ? body : JSON.stringify(body),
    });
    const text = await response.text();
    assert.ok(response.ok, `${line}: ${response.status} ${text}\n${log.slice(-2000)}`);
    return text && JSON.parse(text);
  }

  for (const username of [BOT, ROBOT, REPORTER, BYSTANDER]) {
    const email = `${username}@example.org`;
    await api(OWNER, "POST /admin/users", { username, email, password: PASSWORD, must_change_password: false });
  }
  // The scopes that docs/bot.md asks for.
  const scopes = ["write:issue", "read:repository", "read:user"];
  const { sha1: token } = await api(BOT, `POST /users/${BOT}/tokens`, { name: "bot", scopes });

  async function stop() {
    server.kill("SIGKILL");
    await once(server, "close");
    rmSync(home, { recursive: true, maxRetries: 5 });
  }
  return { url, token, api, stop };
}

/** Its front door passes requests on to Gitea, and the events that it gives are those that Gitea sent. */
export class Gitea extends Service {
  kind = "gitea";
  robot = ROBOT;
  /** @type {{ name: string, body: string, payload: any }[]} */
  #received = [];
  /** @type {import("../loopback.js").Site | undefined} */
  #receiver;
  /** @type {Map<string, number>} */
  #labels = new Map();
  /** @type {number | undefined} */
  #shelf;
  /** @type {Record<string, string> | undefined} */
  #runner;

  /**
   * @param {Instance} instance
   * @param {boolean} isTheBots Gitea lists a repository's runs only to its owners
   */
  constructor(instance, isTheBots = false) {
    super();
    this.project = `${isTheBots ? BOT : OWNER}/trainer-${randomUUID().slice(0, 8)}`;
    this.instance = instance;
    this.token = instance.token;
  }

  async start() {
    const [owner, name] = this.project.split("/");
    await this.instance.api(owner, "POST /user/repos", { name, default_branch: "main" });
    if (owner !== BOT) await this.api(OWNER, `PUT /collaborators/${BOT}`, { permission: "write" });
    for (const name of LABELS) {
      this.#labels.set(name, (await this.api(OWNER, "POST /labels", { name, color: "#336699" })).id);
    }
    this.#receiver = await listen(({ headers, body }) => {
      this.#received.push({ name: headers["x-gitea-event"], body: `${body}`, payload: JSON.parse(`${body}`) });
      return {};
    });
    await this.addHook(this.#receiver.url, "");
    return super.start();
  }

  stop() {
    this.#receiver?.close();
    super.stop();
  }

  /**
   * Calls the API of this repository.
   * @param {string} user
   * @param {string} line
   * @param {object} [body]
   */
  api(user, line, body) {
    return this.instance.api(user, line.replace(" ", ` /repos/${this.project}`), body);
  }

  /**
   * @param {string} url
   * @param {string} secret
   */
  addHook(url, secret) {
    const events = ["issues", "issue_comment", "workflow_job", "workflow_run"];
    const config = { url, secret, content_type: "json" };
    return this.api(OWNER, "POST /hooks", { type: "gitea", active: true, events, config });
  }

  /**
   * @param {string} name
   * @param {number} thread
   * @param {(payload: any) => boolean} matches
   */
  async #event(name, thread, matches) {
    const find = () => this.#received.find((event) => event.name === name && matches(event.payload));
    return { name, thread, body: (await until(`Gitea's ${name} event`, find)).body };
  }

  /** @type {People["open"]} */
  open = async (body, { author = REPORTER, title = "Training does not start", labels = [] } = {}) => {
    const { number } = await this.api(author, "POST /issues", { title, body });
    const ids = labels.map((name) => this.#labels.get(name));
    if (ids.length) await this.api(OWNER, `POST /issues/${number}/labels`, { labels: ids });
    return this.#event("issues", number, ({ action, issue }) => action === "opened" && issue.number === number);
  };

  /** @type {People["reply"]} */
  reply = async (thread, author, body) => {
    const { id } = await this.api(author, `POST /issues/${thread}/comments`, { body });
    return this.#event("issue_comment", thread, ({ comment }) => comment.id === id);
  };

  /** @type {People["chatter"]} */
  chatter = async (thread) => {
    for (let index = 0; index < 51; index++) {
      await this.api(BYSTANDER, `POST /issues/${thread}/comments`, { body: "Any news?" });
    }
  };

  /** @type {People["rewrite"]} */
  rewrite = async (thread, body) => {
    await this.api(REPORTER, `PATCH /issues/${thread}`, { body });
    return this.#event("issues", thread, ({ action, issue }) => action === "edited" && issue.body === body);
  };

  /** @type {People["close"]} */
  close = (thread) => this.api(OWNER, `PATCH /issues/${thread}`, { state: "closed" });

  /** @type {People["lock"]} */
  lock = (thread) => this.api(OWNER, `PUT /issues/${thread}/lock`, { lock_reason: "Resolved" });

  /** @type {People["remove"]} */
  remove = (_, comment) => this.api(OWNER, `DELETE /issues/comments/${comment}`);

  /**
   * @param {string} post such as "/issues/1"
   * @param {string} name
   * @param {string | Buffer} content
   */
  attach(post, name, content) {
    const form = new FormData();
    form.set("attachment", new Blob([new Uint8Array(Buffer.from(content))]), name);
    return this.api(REPORTER, `POST ${post}/assets`, form);
  }

  /**
   * The API takes a file only for a post that exists, so files that are to be linked go on an issue of their own.
   * @type {People["upload"]}
   */
  upload = async (name, content) => {
    this.#shelf ??= (await this.api(REPORTER, "POST /issues", { title: "Files" })).number;
    return `[${name}](/attachments/${(await this.attach(`/issues/${this.#shelf}`, name, content)).uuid})`;
  };

  /** @type {People["comments"]} */
  comments = async (thread) => {
    /** @type {any[]} */
    const comments = await this.api(OWNER, `GET /issues/${thread}/comments`);
    return comments.map(({ id, user, body }) => ({ id, author: user.login, body }));
  };

  /** @type {People["labels"]} */
  labels = async (thread) => {
    /** @type {any[]} */
    const labels = await this.api(OWNER, `GET /issues/${thread}/labels`);
    return labels.map(({ name }) => name);
  };

  /**
   * @param {string} path
   * @param {string} text
   * @param {object} branches
   */
  #commit(path, text, branches) {
    return this.api(OWNER, `POST /contents/${path}`, { content: btoa(text), ...branches });
  }

  /** @type {Pipelines["propose"]} */
  propose = async () => {
    await this.#commit(".gitea/workflows/tests.yml", WORKFLOW, { new_branch: "main" });
    await this.#commit("loss.py", "", { branch: "main", new_branch: "change" });
    return (await this.api(OWNER, "POST /pulls", { title: "Speed up the loss", head: "change", base: "main" })).number;
  };

  /** @type {Pipelines["push"]} */
  push = async (request) => {
    const { commit } = await this.#commit(`${randomUUID()}.py`, "", { branch: "change" });
    await until("the push to start a run", async () => {
      const { total_count } = await this.api(OWNER, `GET /actions/runs?head_sha=${commit.sha}`);
      return total_count && (await this.api(OWNER, `GET /pulls/${request}`)).head.sha === commit.sha;
    });
  };

  /**
   * One call of the protocol that Gitea speaks with its runners.
   * @param {string} call
   * @param {object} message
   * @returns {Promise<any>}
   */
  async #asRunner(call, message) {
    const response = await fetch(`${this.instance.url}/api/actions/runner.v1.RunnerService/${call}`, {
      method: "POST",
      headers: { "content-type": "application/json", ...this.#runner },
      body: JSON.stringify(message),
    });
    assert.ok(response.ok, `${call}: ${await response.clone().text()}`);
    return response.json();
  }

  /**
   * Takes the jobs as a runner would and reports `jobs` for them, so that runs, logs and events are Gitea's own.
   * @type {Pipelines["finish"]}
   */
  finish = async (request, jobs) => {
    if (!this.#runner) {
      const { token } = await this.api(OWNER, "POST /actions/runners/registration-token");
      const { runner } = await this.#asRunner("Register", { name: "tests", token, labels: ["gpu"] });
      this.#runner = { "x-runner-uuid": runner.uuid, "x-runner-token": runner.token };
    }
    for (const _ of jobs) {
      const task = await until("a job", async () => (await this.#asRunner("FetchTask", {})).task);
      const { passed, log } = jobs[Number(task.context.job.at(-1))];
      const time = new Date().toISOString();
      const rows = log.split("\n").map((content) => ({ time, content }));
      await this.#asRunner("UpdateLog", { taskId: task.id, index: 0, rows, noMore: true });
      const result = passed ? "RESULT_SUCCESS" : "RESULT_FAILURE";
      const steps = [{ id: 0, result, logIndex: 0, logLength: rows.length, startedAt: time, stoppedAt: time }];
      await this.#asRunner("UpdateTask", { state: { id: task.id, result, stoppedAt: time, steps } });
    }
    const { sha } = (await this.api(OWNER, `GET /pulls/${request}`)).head;
    /** @param {any} work */
    const isDone = (work) => work.head_sha === sha && work.status === "completed";
    return {
      run: await this.#event("workflow_run", request, ({ workflow_run: run }) => isDone(run)),
      job: await this.#event("workflow_job", request, ({ workflow_job: job }) => isDone(job) && job.name === "test-1"),
    };
  };

  /**
   * @param {import("./service.js").Event} event
   * @param {string} secret
   * @returns {Record<string, string>}
   */
  headers({ name, body }, secret) {
    return { "x-gitea-event": name, "x-gitea-delivery": randomUUID(), "x-gitea-signature": hmac(secret, body) };
  }

  /** @param {import("../loopback.js").Request} request */
  async answer({ method, path, query, headers: given, body }) {
    // This makes Gitea write its links with the front door's address.
    const headers = { ...given, "x-forwarded-proto": "http" };
    const outgoing = forward(`${this.instance.url}${path}?${query}`, { method, headers, agent: false }).end(body);
    try {
      const [response] = await once(outgoing, "response");
      const { connection, ...passed } = response.headers;
      return { status: response.statusCode, headers: passed, body: await buffer(response) };
    } catch (error) {
      // The last poll of a test that has ended can be under way when Gitea stops. Before that, the audit tells.
      this.problems.push(`Gitea did not answer ${method} ${path}: ${error}`);
      return { status: 502 };
    }
  }
}
