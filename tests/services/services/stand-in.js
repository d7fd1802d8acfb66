// The state behind the stand-ins: threads, comments, uploads and CI runs. Each service words it in its own way.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { BYSTANDER, REPORTER, Service } from "./service.js";

/**
 * @typedef {import("./service.js").Event} Event
 * @typedef {import("./service.js").Job} Job
 *
 * @typedef {object} Post
 * @property {number} id
 * @property {string} author
 * @property {string} body
 * @property {number} created
 * @property {number} updated
 * @property {boolean} [internal] an internal note or a whisper
 * @property {number} [parent] the comment that it is nested under
 *
 * @typedef {object} ThreadFields
 * @property {number} number
 * @property {string} title
 * @property {string[]} labels
 * @property {Post[]} posts those after the opening one
 * @property {boolean} [closed]
 * @property {boolean} [locked]
 * @property {boolean} [private]
 * @property {string} [sha] the newest commit, which only a pull or merge request has
 *
 * @typedef {Post & ThreadFields} Thread
 * @typedef {{ id: number, request: Thread, sha: string, passed: boolean, created: number, jobs: RunJob[] }} Run
 * @typedef {Job & { id: number, name: string }} RunJob
 */

/** @param {number} time */
export const iso = (time) => new Date(time).toISOString();

export class StandIn extends Service {
  /** @type {Map<number, Thread>} */
  threads = new Map();
  /** @type {Run[]} */
  runs = [];
  /** @type {Map<string, string | Buffer>} */
  uploads = new Map();
  /** @type {string[]} */
  #users = [];
  // Ids differ from thread numbers and pass 32 bits, as they do on github.com.
  #nextId = 5_000_000_000;

  /** @param {string} name */
  userId(name) {
    if (!this.#users.includes(name)) this.#users.push(name);
    return 700 + this.#users.indexOf(name);
  }

  /** @param {number} number */
  thread(number) {
    return this.threads.get(number) ?? assert.fail(`no thread ${number}`);
  }

  /** Every comment with its thread, oldest first. */
  allPosts() {
    const all = [...this.threads.values()].flatMap((thread) => thread.posts.map((post) => ({ thread, post })));
    return all.sort((a, b) => a.post.id - b.post.id);
  }

  /**
   * @param {string} author
   * @param {string} body
   * @returns {Post}
   */
  #post(author, body) {
    return { id: this.#nextId++, author, body: this.saved(body), created: Date.now(), updated: Date.now() };
  }

  /**
   * A text as the service keeps it.
   * @param {string} body
   */
  saved(body) {
    return body.trimEnd();
  }

  /**
   * @param {string} body
   * @param {import("./service.js").Opening} opening
   */
  addThread(body, { author = REPORTER, title = "Training does not start", labels = [] } = {}) {
    /** @type {Thread} */
    const thread = { ...this.#post(author, body), number: this.threads.size + 1, title, labels, posts: [] };
    this.threads.set(thread.number, thread);
    return thread;
  }

  /**
   * Gives the number of a thread from a week ago.
   * @param {string} body
   */
  addOldThread(body) {
    const time = Date.now() - 7 * 24 * 3_600_000;
    return Object.assign(this.addThread(body), { created: time, updated: time }).number;
  }

  /**
   * @param {Thread} thread
   * @param {string} author
   * @param {string} body
   */
  addPost(thread, author, body) {
    const post = this.#post(author, body);
    thread.posts.push(post);
    thread.updated = post.created;
    return post;
  }

  /**
   * @param {Post} post
   * @param {string} body
   */
  editPost(post, body) {
    return Object.assign(post, { body: this.saved(body), updated: Date.now() });
  }

  /**
   * @param {Thread} thread
   * @param {string[]} labels
   */
  addLabels(thread, labels) {
    Object.assign(thread, { labels: [...new Set([...thread.labels, ...labels])], updated: Date.now() });
  }

  /**
   * @param {string} name
   * @param {Thread} thread
   * @param {unknown} payload
   * @returns {Event}
   */
  event(name, thread, payload) {
    return { name, thread: thread.number, body: JSON.stringify(payload) };
  }

  /** @param {number} number */
  async chatter(number) {
    for (let index = 0; index < 105; index++) this.addPost(this.thread(number), BYSTANDER, "Any news?");
  }

  /** @param {number} number */
  async close(number) {
    this.thread(number).closed = true;
  }

  /** @param {number} number */
  async lock(number) {
    this.thread(number).locked = true;
  }

  /**
   * @param {number} number
   * @param {number} comment
   */
  async remove(number, comment) {
    const thread = this.thread(number);
    thread.posts = thread.posts.filter(({ id }) => id !== comment);
  }

  /** @param {number} number */
  async comments(number) {
    return this.thread(number).posts.map(({ id, author, body }) => ({ id, author, body }));
  }

  /** @param {number} number */
  async labels(number) {
    return this.thread(number).labels;
  }

  async propose() {
    const { number } = this.addThread("Uses the fused kernel.", { title: "Speed up the loss" });
    await this.push(number);
    return number;
  }

  /** @param {number} number */
  async push(number) {
    Object.assign(this.thread(number), { sha: randomBytes(20).toString("hex"), updated: Date.now() });
  }

  /**
   * @param {number} number
   * @param {Job[]} jobs
   */
  addRun(number, jobs) {
    const request = this.thread(number);
    /** @type {Run} */
    const run = {
      id: this.#nextId++,
      request,
      sha: request.sha ?? assert.fail("not a request"),
      passed: jobs.every(({ passed }) => passed),
      created: Date.now(),
      jobs: jobs.map((job, index) => ({ ...job, id: this.#nextId++, name: `test-${index}` })),
    };
    this.runs.push(run);
    return run;
  }

  /** @param {string} id */
  job(id) {
    return this.runs.flatMap((run) => run.jobs).find((job) => job.id === Number(id));
  }
}

/**
 * One page of `items`, by `page` and `per_page`.
 * @template T
 * @param {T[]} items
 * @param {URLSearchParams} query
 * @param {number} usual the size of a page when none is asked for
 */
export function paged(items, query, usual) {
  const size = Math.min(Number(query.get("per_page") ?? usual), 100);
  const page = Number(query.get("page") ?? 1);
  const next = new URLSearchParams(query);
  next.set("page", `${page + 1}`);
  return { items: items.slice((page - 1) * size, page * size), next: page * size < items.length ? next : undefined };
}

/**
 * @template {{ id: number, created: number, updated: number }} T
 * @param {T[]} items
 * @param {boolean} byUpdate else by creation
 * @param {boolean} ascending
 */
export function sorted(items, byUpdate, ascending) {
  const key = byUpdate ? "updated" : "created";
  return items.toSorted((a, b) => (a[key] - b[key] || a.id - b.id) * (ascending ? 1 : -1));
}

/**
 * Whether `time` is at or after a query's timestamp, if it has one.
 * @param {number} time
 * @param {string | null} timestamp
 */
export const since = (time, timestamp) => timestamp === null || time >= Date.parse(timestamp);
