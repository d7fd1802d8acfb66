// Runs the binary that `$LOGDOC` names, as `bot` and as `serve`.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { until } from "./loopback.js";

/**
 * @typedef {import("./services/service.js").Event} Event
 * @typedef {import("./services/service.js").Forge & Signer} Forge
 * @typedef {{ headers(event: Event, secret: string): Record<string, string> }} Signer
 *
 * @typedef {object} Settings lines of TOML for each part of the configuration
 * @property {string} [top]
 * @property {string} [forge]
 * @property {string} [server]
 * @property {Record<string, string | undefined>} [env]
 */

export const LOGDOC = process.env.LOGDOC ?? assert.fail("LOGDOC is not set: use tests/services/run");
export const SECRET = "webhook-secret-5d41402abc4b";
export const API_TOKEN = "api-token-7d793037a076";
export const MARKER = "<!-- logdoc -->";

const scratch = mkdtempSync(join(tmpdir(), "logdoc-services-"));
process.once("exit", () => rmSync(scratch, { recursive: true }));
export const newFolder = () => mkdtempSync(join(scratch, "test-"));

/**
 * The environment is only `env`, so that no proxy, token or service of the machine's own is picked up.
 * @param {string[]} words
 * @param {Settings["env"]} env
 */
function launch(words, env = {}, input = "") {
  const child = spawn(LOGDOC, words, { env });
  const output = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => (output.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (output.stderr += text));
  // A command that is refused exits without reading.
  child.stdin.on("error", () => {}).end(input);
  const ended = once(child, "close").then(([status]) => ({ status, ...output }));
  return { child, output, ended };
}

/** @type {(...parameters: Parameters<typeof launch>) => ReturnType<typeof launch>["ended"]} */
export const logdoc = (...parameters) => launch(...parameters).ended;

/**
 * The comment that `--dry-run` prints for an event.
 * @param {string} kind
 * @param {{ name: string, body: string }} event
 */
export async function dryRun(kind, { name, body }) {
  const words = ["bot", "--forge", kind, "--event", name, "--payload", "-", "--dry-run"];
  const { status, stdout, stderr } = await logdoc(words, {}, body);
  assert.equal(status, 0, stderr);
  return stdout;
}

/** logdoc, configured for one service. */
class Installation {
  folder = newFolder();
  config = join(this.folder, "logdoc.toml");
  /** All that it has printed. */
  log = "";

  /**
   * @param {Forge} forge
   * @param {Settings} settings
   */
  constructor(forge, settings) {
    this.forge = forge;
    this.env = {
      LOGDOC_TOKEN: forge.token,
      LOGDOC_WEBHOOK_SECRET: SECRET,
      LOGDOC_API_TOKEN: API_TOKEN,
      ...settings.env,
    };
    const lines = [
      "format = 1",
      settings.top,
      "[forge]",
      `kind = "${forge.kind}"`,
      `url = "${forge.url}"`,
      `projects = ["${forge.project}"]`,
      `storage_hosts = ["${forge.sites.storage.host}"]`,
      forge.kind === "discourse" ? `user = "${forge.user}"` : "",
      settings.forge,
      "[server]",
      'listen = "127.0.0.1:0"',
      settings.server?.includes("poll_seconds") ? "" : "poll_seconds = 0",
      settings.server,
    ];
    writeFileSync(this.config, lines.join("\n"));
  }

  audit() {
    for (const secret of [this.forge.token, ...Object.values(this.env)]) {
      assert.ok(!secret || !this.log.includes(secret), `a secret was printed:\n${this.log}`);
    }
    assert.doesNotMatch(this.log, /panicked/);
  }
}

export class Bot extends Installation {
  async start() {}
  async stop() {}

  /** @param {string[]} words */
  async run(words, input = "") {
    const result = await logdoc(
      ["bot", "--forge", this.forge.kind, "--config", this.config, ...words],
      this.env,
      input,
    );
    this.log += result.stdout + result.stderr;
    return result;
  }

  /** @param {Event} event */
  send({ name, body }) {
    return this.run(["--event", name, "--payload", "-"], body);
  }

  /**
   * Returns once the event has had its effect.
   * @param {Event} event
   */
  async handle(event) {
    const { status, stderr } = await this.send(event);
    assert.equal(status, 0, stderr);
  }
}

export class Server extends Installation {
  url = "";
  /** @type {ReturnType<typeof launch> | undefined} */
  #running;

  async start() {
    const running = launch(["serve", "--config", this.config], this.env);
    this.#running = running;
    for (const stream of [running.child.stdout, running.child.stderr]) stream.on("data", (text) => (this.log += text));
    this.url = await until("the server to listen", () => {
      assert.equal(running.child.exitCode, null, running.output.stderr);
      return /^logdoc: listening on (http:\S+)\n/m.exec(running.output.stderr)?.[1];
    });
  }

  /**
   * Gives the exit status.
   * @param {NodeJS.Signals} signal
   */
  async stop(signal = "SIGKILL") {
    this.#running?.child.kill(signal);
    return (await this.#running?.ended)?.status;
  }

  /**
   * @param {string} path
   * @param {string | Buffer} [body] makes it a POST
   * @param {Record<string, string>} [headers]
   */
  async request(path, body, headers) {
    const sent = body === undefined ? {} : { method: "POST", body: new Uint8Array(Buffer.from(body)) };
    const response = await fetch(this.url + path, { ...sent, headers });
    return { status: response.status, headers: response.headers, text: await response.text() };
  }

  /** @param {Event} event */
  send(event, headers = this.forge.headers(event, this.env.LOGDOC_WEBHOOK_SECRET ?? SECRET)) {
    return this.request("/webhook", event.body, { "content-type": "application/json", ...headers });
  }

  /**
   * The sum of a metric's series that have all of `labels`, such as `outcome="capped"`.
   * @param {string} name
   * @param {string[]} labels
   */
  async metric(name, ...labels) {
    const lines = (await this.request("/metrics")).text.split("\n");
    const series = lines.filter((line) => line.split(/[{ ]/)[0] === name);
    assert.ok(series.length || name.endsWith("_total"), `no metric ${name}`);
    const chosen = series.filter((line) => labels.every((label) => line.includes(label)));
    return chosen.reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0);
  }

  /** @param {number} [seconds] */
  async drained(seconds) {
    await until("the queue to empty", async () => (await this.metric("logdoc_queue_jobs")) === 0, seconds);
  }

  /**
   * Returns once the event has had its effect.
   * @param {Event} event
   */
  async handle(event) {
    const { status, text } = await this.send(event);
    assert.ok(status === 202 || status === 200, `${status} ${text}`);
    await this.drained();
  }
}

/**
 * Runs `body` with logdoc set up for a service, then checks what must hold after any test.
 * @template {Forge} F
 * @template {Bot | Server} L
 * @param {F} forge
 * @param {new (forge: Forge, settings: Settings) => L} Way
 * @param {Settings} settings
 * @param {(forge: F, logdoc: L) => Promise<void>} body
 */
export async function scene(forge, Way, settings, body) {
  await forge.start();
  const logdoc = new Way(forge, settings);
  try {
    await logdoc.start();
    await body(forge, logdoc);
    forge.audit();
    logdoc.audit();
  } catch (cause) {
    const context = [...forge.problems.slice(0, 5), "logdoc printed:", logdoc.log.slice(-3000)].join("\n");
    throw new Error(`${cause instanceof Error ? cause.message : cause}\n${context}`, { cause });
  } finally {
    await logdoc.stop();
    forge.stop();
  }
}

/**
 * The bot's comments on a thread.
 * @param {Forge} forge
 * @param {number} thread
 */
export async function said(forge, thread) {
  return (await forge.comments(thread)).filter(({ author }) => author === forge.user);
}

/**
 * The bot's comment on a thread, which must be its only one, be marked and match `pattern`.
 * @param {Forge} forge
 * @param {number} thread
 * @param {RegExp} pattern
 */
export async function onlyComment(forge, thread, pattern) {
  const comments = await said(forge, thread);
  assert.equal(comments.length, 1, `the bot has ${comments.length} comments on thread ${thread}`);
  assert.ok(comments[0].body.includes(MARKER), comments[0].body);
  assert.match(comments[0].body, pattern);
  return comments[0];
}
