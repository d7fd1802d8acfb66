// What the tests need of a service, real or not: people who act on it, and a front door that records and can fail.

import assert from "node:assert/strict";
import { createHmac, randomBytes } from "node:crypto";
import { listen } from "../loopback.js";
import { TOO_OLD } from "../reports.js";

/**
 * @typedef {import("../loopback.js").Request} Request
 * @typedef {import("../loopback.js").Reply} Reply
 * @typedef {{ name: string, body: string, thread: number }} Event a webhook, and the thread that it is about
 * @typedef {{ id: number, author: string, body: string }} Comment
 * @typedef {{ author?: string, title?: string, labels?: string[] }} Opening
 * @typedef {{ passed: boolean, log: string }} Job
 *
 * @typedef {object} People
 * @property {(body: string, opening?: Opening) => Promise<Event>} open
 * @property {(thread: number, author: string, body: string) => Promise<Event>} reply
 * @property {(thread: number) => Promise<void>} chatter adds more idle comments than the largest page holds
 * @property {(thread: number, body: string) => Promise<Event>} rewrite changes the opening post
 * @property {(thread: number) => Promise<void>} close
 * @property {(thread: number) => Promise<void>} lock
 * @property {(thread: number, comment: number) => Promise<void>} remove
 * @property {(name: string, content: string | Buffer) => Promise<string>} upload gives a Markdown link
 * @property {(thread: number) => Promise<Comment[]>} comments
 * @property {(thread: number) => Promise<string[]>} labels
 *
 * @typedef {object} Pipelines
 * @property {() => Promise<number>} propose opens a pull or merge request
 * @property {(request: number) => Promise<void>} push
 * @property {(request: number, jobs: [Job, Job]) => Promise<{ run: Event, job: Event }>} finish runs the newest commit
 *
 * @typedef {Service & People} Forge
 */

export const REPORTER = "reporter";
export const BYSTANDER = "bystander";
export const LABELS = ["environment", "bug", "no-logdoc"];

/**
 * @param {string} secret
 * @param {string} body
 */
export const hmac = (secret, body) => createHmac("sha256", secret).update(body).digest("hex");

export class Service {
  /** The value of `--forge`. */
  kind = "";
  project = "vision/trainer";
  /** The bot's account, and the account of some other bot. */
  user = "logdoc";
  robot = "";
  token = `token-${randomBytes(12).toString("hex")}`;
  /** Ways in which requests broke the service's rules. @type {string[]} */
  problems = [];
  /** Stands before every request. @type {(request: Request, proceed: () => Promise<Reply>) => Promise<Reply>} */
  intercept = (_, proceed) => proceed();
  /** @type {Map<string, string | Buffer>} */
  #stored = new Map();
  /** @type {Record<"front" | "storage" | "elsewhere", import("../loopback.js").Site>} */
  sites = /** @type {any} */ ({});

  async start() {
    this.sites = {
      front: await listen((request) => this.intercept(request, async () => this.answer(request))),
      storage: await listen(({ path }) =>
        this.#stored.has(path) ? { body: this.#stored.get(path) } : { status: 404 },
      ),
      // A log that would change the answer, at an address that the bot has no business with.
      elsewhere: await listen(() => ({ body: TOO_OLD })),
    };
    return this;
  }

  stop() {
    for (const site of Object.values(this.sites)) site.close();
  }

  get url() {
    return this.sites.front.url;
  }

  /** The requests that would change something, each as its method and path. */
  get writes() {
    const writes = this.sites.front.requests.filter((request) => this.isWrite(request));
    return writes.map(({ method, path }) => `${method} ${path}`);
  }

  /**
   * @param {Request} request
   * @returns {Reply | Promise<Reply>}
   */
  answer(request) {
    this.problems.push(`no route for ${request.method} ${request.path}`);
    return { status: 404, json: { message: "Not Found" } };
  }

  /** @param {Request} request */
  isWrite(request) {
    return request.method !== "GET";
  }

  /** @param {Request} request */
  isNewComment(request) {
    return request.method === "POST" && /\/(comments|notes|posts\.json)$/.test(request.path);
  }

  /**
   * The service's ways of asking for a pause.
   * @param {number} seconds
   * @returns {Reply[]}
   */
  rateLimits(seconds) {
    return [{ status: 429, headers: { "retry-after": `${seconds}` }, body: "Retry later\n" }];
  }

  /**
   * A redirect to `content` on the storage host.
   * @param {string | Buffer} content
   * @returns {Reply}
   */
  stored(content) {
    const path = `/blobs/${this.#stored.size}`;
    this.#stored.set(path, content);
    return { status: 302, headers: { location: `${this.sites.storage.url}${path}?expires=60` } };
  }

  /** Holds after every test. */
  audit() {
    assert.deepEqual(this.problems, []);
    assert.deepEqual(this.sites.elsewhere.requests, [], "an address outside the service was fetched");
    for (const { headers, query } of this.sites.storage.requests) {
      assert.ok(!`${JSON.stringify(headers)}${query}`.includes(this.token), "the storage host got the token");
    }
  }
}

/**
 * The reply of the first route that matches `line`, such as "GET /user".
 * @param {string} line
 * @param {[RegExp, (...groups: string[]) => Reply | undefined][]} routes a route gives nothing for a missing thing
 * @param {Reply} missing
 */
export function route(line, routes, missing) {
  for (const [pattern, reply] of routes) {
    const found = pattern.exec(line);
    if (found) return reply(...found.slice(1)) ?? missing;
  }
}
