// A stand-in for GitHub Enterprise Server.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { createRequire } from "node:module";
import { answerGraphql } from "./github-graphql.js";
import { checkReply, checkRequest } from "./github-openapi.js";
import { hmac } from "./service.js";
import { iso, paged, StandIn, since, sorted } from "./stand-in.js";

/**
 * @typedef {import("../loopback.js").Request} Request
 * @typedef {import("../loopback.js").Reply} Reply
 * @typedef {import("./stand-in.js").Thread} Thread
 * @typedef {import("./stand-in.js").Post} Post
 * @typedef {import("./stand-in.js").Run} Run
 */

/** @type {{ name: string, examples: any[] }[]} */
export const EXAMPLES = createRequire(import.meta.url)("@octokit/webhooks-examples");
const REPOSITORY_ID = 4711;
/** @param {number} time */
const stamp = (time) => iso(time).replace(/\.\d+/, "");
/** @param {{ passed: boolean }} work */
const conclusion = ({ passed }) => (passed ? "success" : "failure");

/**
 * `over` laid on `base`, object by object.
 * @param {any} base
 * @param {any} over
 * @returns {any}
 */
function overlaid(base, over) {
  if (over?.constructor !== Object || base?.constructor !== Object) return over;
  return { ...base, ...Object.fromEntries(Object.entries(over).map(([k, v]) => [k, overlaid(base[k], v)])) };
}

export class GitHub extends StandIn {
  kind = "github";
  robot = "dependabot[bot]";

  /** With `actions`, the token is a workflow's, which has no user. With `discussions`, people open those. */
  constructor({ actions = false, discussions = false } = {}) {
    super();
    this.discussions = discussions;
    if (actions) this.user = "github-actions[bot]";
  }

  /** @param {Thread} thread */
  link(thread) {
    const section = thread.sha ? "pull" : this.discussions ? "discussions" : "issues";
    return `${this.url}/${this.project}/${section}/${thread.number}`;
  }

  /** @param {string} login */
  #account(login) {
    return { login, id: this.userId(login), type: login.endsWith("[bot]") ? "Bot" : "User" };
  }

  /** @param {Post} post */
  #written({ id, author, body, created, updated }) {
    return { id, body, user: this.#account(author), created_at: stamp(created), updated_at: stamp(updated) };
  }

  /** @param {Thread} thread */
  #issue(thread) {
    const link = this.link(thread);
    return {
      ...this.#written(thread),
      body: thread.body || null,
      node_id: `${this.discussions ? "D" : "I"}_${thread.id}`,
      number: thread.number,
      title: thread.title,
      html_url: link,
      state: thread.closed ? "closed" : "open",
      locked: Boolean(thread.locked),
      labels: thread.labels.map((name) => ({ name })),
      comments: thread.posts.length,
      pull_request: thread.sha ? { html_url: link } : undefined,
    };
  }

  /**
   * @param {Thread} thread
   * @param {Post} post
   */
  #comment(thread, post) {
    return {
      ...this.#written(post),
      node_id: `${this.discussions ? "DC" : "IC"}_${post.id}`,
      html_url: `${this.link(thread)}#issuecomment-${post.id}`,
      issue_url: `${this.url}/api/v3/repos/${this.project}/issues/${thread.number}`,
    };
  }

  /** @param {Thread} thread */
  #pull(thread) {
    const { pull_request, ...fields } = this.#issue(thread);
    return { ...fields, head: { sha: thread.sha, ref: `change-${thread.number}` } };
  }

  /**
   * Every request comes from a fork, so no run names its request.
   * @param {Run} run
   */
  #run(run) {
    return {
      id: run.id,
      name: "Tests",
      path: ".github/workflows/tests.yml",
      workflow_id: 31,
      event: "pull_request",
      head_sha: run.sha,
      head_branch: `change-${run.request.number}`,
      status: "completed",
      conclusion: conclusion(run),
      pull_requests: [],
      html_url: `${this.url}/${this.project}/actions/runs/${run.id}`,
      created_at: stamp(run.created),
      updated_at: stamp(run.created),
    };
  }

  /**
   * @param {Run} run
   * @param {import("./stand-in.js").RunJob} job
   */
  #job(run, job) {
    const { html_url, head_sha, status } = this.#run(run);
    const { id, name } = job;
    return {
      id,
      name,
      run_id: run.id,
      head_sha,
      status,
      conclusion: conclusion(job),
      html_url: `${html_url}/job/${id}`,
    };
  }

  /**
   * A published example of the event, with this site's values laid over it.
   * @param {string} name
   * @param {Thread} thread
   * @param {string} sender
   * @param {{ action: string } & Record<string, unknown>} fields
   */
  #event(name, thread, sender, fields) {
    const { examples } = EXAMPLES.find((event) => event.name === name) ?? assert.fail(name);
    const [owner, repo] = this.project.split("/");
    const repository = {
      id: REPOSITORY_ID,
      name: repo,
      full_name: this.project,
      owner: { login: owner },
      default_branch: "main",
      // Where the token must not go, whatever a payload says.
      url: `${this.sites.elsewhere.url}/api/v3/repos/${this.project}`,
      html_url: `${this.sites.elsewhere.url}/${this.project}`,
    };
    const example = examples.find(({ action }) => action === fields.action);
    return this.event(name, thread, overlaid(example, { ...fields, repository, sender: this.#account(sender) }));
  }

  /** @type {import("./service.js").People["open"]} */
  open = async (body, opening) => {
    const thread = this.addThread(body, opening);
    return this.discussions
      ? this.#event("discussion", thread, thread.author, { action: "created", discussion: this.#issue(thread) })
      : this.#event("issues", thread, thread.author, { action: "opened", issue: this.#issue(thread) });
  };

  /** @type {import("./service.js").People["reply"]} */
  reply = async (number, author, body) => {
    const thread = this.thread(number);
    const comment = this.#comment(thread, this.addPost(thread, author, body));
    const key = this.discussions ? "discussion" : "issue";
    return this.#event(`${key}_comment`, thread, author, { action: "created", [key]: this.#issue(thread), comment });
  };

  /** @type {import("./service.js").People["rewrite"]} */
  rewrite = async (number, body) => {
    const thread = this.thread(number);
    const changes = { body: { from: thread.body } };
    this.editPost(thread, body);
    const [name, key] = this.discussions ? ["discussion", "discussion"] : ["issues", "issue"];
    return this.#event(name, thread, thread.author, { action: "edited", [key]: this.#issue(thread), changes });
  };

  /** @type {import("./service.js").People["upload"]} */
  upload = async (name, content) => {
    const path = `/${this.uploads.size % 2 ? this.project : "user-attachments"}/files/${this.uploads.size + 1}/${name}`;
    this.uploads.set(path, content);
    return `[${name}](${this.url}${path})`;
  };

  /** @type {import("./service.js").Pipelines["finish"]} */
  finish = async (number, jobs) => {
    const run = this.addRun(number, jobs);
    const { request } = run;
    const workflow_job = this.#job(run, run.jobs[1]);
    return {
      run: this.#event("workflow_run", request, request.author, { action: "completed", workflow_run: this.#run(run) }),
      job: this.#event("workflow_job", request, request.author, { action: "completed", workflow_job }),
    };
  };

  /**
   * @param {import("./service.js").Event} event
   * @param {string} secret
   */
  headers({ name, body }, secret) {
    const signature = `sha256=${hmac(secret, body)}`;
    return { "x-github-event": name, "x-github-delivery": randomUUID(), "x-hub-signature-256": signature };
  }

  /** @param {Request} request */
  isWrite(request) {
    return request.path === "/api/graphql" ? /"query":\s*"\W*mutation/.test(`${request.body}`) : super.isWrite(request);
  }

  /** @param {Request} request */
  isNewComment(request) {
    return super.isNewComment(request) || (this.isWrite(request) && request.body.includes("addDiscussionComment("));
  }

  /** @param {number} seconds */
  rateLimits(seconds) {
    const spent = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": `${Math.ceil(Date.now() / 1000) + seconds}` };
    const pause = { "retry-after": `${seconds}` };
    return [
      { status: 429, headers: pause, json: { message: "You have exceeded a secondary rate limit." } },
      { status: 403, headers: pause, json: { message: "You have exceeded a secondary rate limit." } },
      { status: 403, headers: spent, json: { message: "API rate limit exceeded." } },
    ];
  }

  /**
   * @param {Request} request
   * @returns {Promise<Reply>}
   */
  async answer(request) {
    const upload = this.uploads.get(request.path);
    if (upload !== undefined) return this.stored(upload);
    if (!request.path.startsWith("/api/")) return { status: 404, body: "Not Found" };

    if (!request.headers["user-agent"]) this.problems.push("a request has no User-Agent");
    const given = request.headers.authorization?.replace(/^(Bearer|token) /i, "");
    if (!given && request.path === "/api/graphql") this.problems.push("GraphQL was called with no token");
    const isPublic = request.method === "GET" && request.path !== "/api/v3/user" && !request.path.endsWith("/logs");
    if (given ? given !== this.token : !isPublic) return { status: 401, json: { message: "Bad credentials" } };
    if (request.path === "/api/graphql") return answerGraphql(this, request);

    const path = request.path
      .replace("/api/v3", "")
      .replace(`/repositories/${REPOSITORY_ID}`, `/repos/${this.project}`);
    const { operation, values, problems } = checkRequest(request, path);
    this.problems.push(...problems);
    if (problems.length) return { status: 422, json: { message: "Validation Failed" } };
    const answer = this.#operations(request, values[2])[operation.operationId];
    if (!answer) return super.answer(request);
    const reply = (values.length === 0 || values.slice(0, 2).join("/") === this.project) && answer();
    if (!reply) return { status: 404, json: { message: "Not Found" } };
    this.problems.push(...checkReply(operation, reply));
    return { ...reply, headers: { "x-ratelimit-remaining": "4999", ...reply.headers } };
  }

  /**
   * By OpenAPI's operation id.
   * @param {Request} request
   * @param {string} key the value in the path after the repository's name
   * @returns {Record<string, () => Reply | undefined>}
   */
  #operations({ path, query, body }, key) {
    const sent = body.length ? JSON.parse(`${body}`) : {};
    const all = [...this.threads.values()].filter(({ sha }) => sha || !this.discussions);
    const thread = all.find(({ number }) => number === Number(key));
    const run = this.runs.find(({ id }) => id === Number(key));
    const state = query.get("state") ?? "open";
    const listed = () =>
      sorted(all, query.get("sort") === "updated", query.get("direction") === "asc").filter(
        ({ closed, updated }) => state !== (closed ? "open" : "closed") && since(updated, query.get("since")),
      );
    /**
     * @template T
     * @param {T[]} all
     * @param {(item: T) => unknown} view
     * @param {string} [field] where the list goes, if in an object
     * @returns {Reply}
     */
    const page = (all, view, field) => {
      const { items, next } = paged(all, query, 30);
      const target = path.replace(`/repos/${this.project}`, `/repositories/${REPOSITORY_ID}`);
      return {
        json: field ? { total_count: all.length, [field]: items.map(view) } : items.map(view),
        headers: next ? { link: `<${this.url}${target}?${next}>; rel="next"` } : {},
      };
    };
    const tooLong = sent.body?.length > 65_536 ? { status: 422, json: { message: "Body is too long" } } : undefined;

    return {
      "users/get-authenticated": () =>
        this.user.endsWith("[bot]")
          ? { status: 403, json: { message: "Resource not accessible by integration" } }
          : { json: { ...this.#account(this.user), two_factor_authentication: true } },
      "issues/list-for-repo": () => page(listed(), (thread) => this.#issue(thread)),
      "issues/get": () => thread && { json: this.#issue(thread) },
      "issues/list-comments": () => thread && page(thread.posts, (post) => this.#comment(thread, post)),
      "issues/list-comments-for-repo": () => {
        const posts = all.flatMap((thread) => thread.posts.map((post) => ({ ...post, thread })));
        const recent = posts.filter(({ updated }) => since(updated, query.get("since")));
        const ascending = !query.has("sort") || query.get("direction") === "asc";
        return page(sorted(recent, query.get("sort") === "updated", ascending), (p) => this.#comment(p.thread, p));
      },
      "issues/create-comment": () =>
        tooLong ?? (thread && { status: 201, json: this.#comment(thread, this.addPost(thread, this.user, sent.body)) }),
      "issues/update-comment": () => {
        const found = this.allPosts().find(({ post }) => post.id === Number(key));
        return tooLong ?? (found && { json: this.#comment(found.thread, this.editPost(found.post, sent.body)) });
      },
      "issues/add-labels": () => {
        if (thread) this.addLabels(thread, sent.labels ?? sent);
        return thread && { json: thread.labels.map((name) => ({ name })) };
      },
      "pulls/list": () =>
        page(
          listed().filter(({ sha }) => sha),
          (thread) => this.#pull(thread),
        ),
      "actions/list-workflow-runs-for-repo": () => {
        const runs = this.runs.filter(
          (run) =>
            [null, run.sha].includes(query.get("head_sha")) &&
            [null, "completed", conclusion(run)].includes(query.get("status")) &&
            since(run.created, query.get("created")?.replace(/^>=?/, "") ?? null),
        );
        return page(runs.reverse(), (run) => this.#run(run), "workflow_runs");
      },
      "actions/list-jobs-for-workflow-run": () => run && page(run.jobs, (job) => this.#job(run, job), "jobs"),
      "actions/download-job-logs-for-workflow-run": () => {
        const job = this.job(key);
        return job && this.stored(`\ufeff${job.log.replaceAll(/^(?=.)/gm, "2026-03-02T10:00:00.1234567Z ")}`);
      },
    };
  }
}
