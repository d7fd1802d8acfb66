// A stand-in for GitLab, from its API documentation and the builders of its webhooks.

import { createHmac, randomBytes, randomUUID } from "node:crypto";
import { route } from "./service.js";
import { iso, paged, StandIn, since, sorted } from "./stand-in.js";

/**
 * @typedef {import("../loopback.js").Request} Request
 * @typedef {import("../loopback.js").Reply} Reply
 * @typedef {import("./stand-in.js").Thread} Thread
 * @typedef {import("./stand-in.js").Post} Post
 * @typedef {import("./stand-in.js").Run} Run
 */

const PROJECT_ID = 380;
/** @param {number} time */
const hookTime = (time) => `${iso(time).slice(0, 19).replace("T", " ")} UTC`;
/** @param {{ passed: boolean }} work */
const status = ({ passed }) => (passed ? "success" : "failed");
/** @param {Thread} thread */
const state = ({ closed }) => (closed ? "closed" : "opened");
/** @param {Thread} thread */
const section = ({ sha }) => (sha ? "merge_requests" : "issues");

export class GitLab extends StandIn {
  kind = "gitlab";
  project = "lab/vision/trainer";
  user = `project_${PROJECT_ID}_bot_4ffca233d8298ea1`;
  robot = "group_12_bot_9c1d07e5b2a64f38";

  /** @param {string} username */
  #account(username) {
    return { id: this.userId(username), username, name: username };
  }

  /** @param {Thread} thread */
  #link(thread) {
    return `${this.url}/${this.project}/-/${section(thread)}/${thread.number}`;
  }

  /** @param {Thread} thread */
  #thread(thread) {
    return {
      id: thread.id,
      iid: thread.number,
      project_id: PROJECT_ID,
      title: thread.title,
      description: thread.body || null,
      state: state(thread),
      author: this.#account(thread.author),
      labels: thread.labels,
      discussion_locked: thread.locked ?? null,
      web_url: this.#link(thread),
      created_at: iso(thread.created),
      updated_at: iso(thread.updated),
      ...(thread.sha ? { sha: thread.sha, source_project_id: PROJECT_ID, target_project_id: PROJECT_ID } : {}),
      ...(thread.sha ? {} : { confidential: Boolean(thread.private) }),
    };
  }

  /**
   * @param {Thread} thread
   * @param {Post} post
   */
  #note(thread, post) {
    return {
      id: post.id,
      body: post.body,
      author: this.#account(post.author),
      system: false,
      internal: Boolean(post.internal),
      confidential: Boolean(post.internal),
      noteable_id: thread.id,
      noteable_iid: thread.number,
      noteable_type: thread.sha ? "MergeRequest" : "Issue",
      created_at: iso(post.created),
      updated_at: iso(post.updated),
    };
  }

  /** @param {Run} run */
  #pipeline(run) {
    return {
      id: run.id,
      project_id: PROJECT_ID,
      sha: run.sha,
      ref: `refs/merge-requests/${run.request.number}/head`,
      source: "merge_request_event",
      status: status(run),
      web_url: `${this.url}/${this.project}/-/pipelines/${run.id}`,
      created_at: iso(run.created),
      updated_at: iso(run.created),
    };
  }

  /** @param {import("./stand-in.js").RunJob} job */
  #job(job) {
    const web_url = `${this.url}/${this.project}/-/jobs/${job.id}`;
    return { id: job.id, name: job.name, stage: "test", status: status(job), allow_failure: false, web_url };
  }

  /**
   * An issue as a webhook gives it, which is not as the API does.
   * @param {Thread} thread
   */
  #hooked(thread) {
    const { author, web_url, ...fields } = this.#thread(thread);
    const labels = thread.labels.map((title) => ({ title, type: "ProjectLabel" }));
    const times = { created_at: hookTime(thread.created), updated_at: hookTime(thread.updated) };
    return { ...fields, ...times, labels, author_id: author.id, url: web_url };
  }

  /**
   * @param {string} name
   * @param {Thread} thread
   * @param {string} actor
   * @param {object} fields
   */
  #event(name, thread, actor, fields) {
    const web_url = `${this.sites.elsewhere.url}/${this.project}`;
    const project = { id: PROJECT_ID, name: "Trainer", path_with_namespace: this.project, web_url };
    return this.event(name, thread, { user: this.#account(actor), project, ...fields });
  }

  /**
   * @param {Thread} thread
   * @param {string} action
   * @param {object} changes
   */
  #issueEvent(thread, action, changes) {
    const object_attributes = { ...this.#hooked(thread), action };
    const fields = { object_kind: "issue", event_type: "issue", object_attributes, changes };
    return this.#event("Issue Hook", thread, thread.author, { ...fields, labels: object_attributes.labels });
  }

  /** @type {import("./service.js").People["open"]} */
  open = async (body, opening) => this.#issueEvent(this.addThread(body, opening), "open", {});

  /** @type {import("./service.js").People["rewrite"]} */
  rewrite = async (number, body) => {
    const thread = this.thread(number);
    const description = { previous: thread.body, current: this.editPost(thread, body).body };
    return this.#issueEvent(thread, "update", { description });
  };

  /** @type {(number: number, author: string, body: string, internal?: boolean) => ReturnType<GitLab["open"]>} */
  reply = async (number, author, body, internal = false) => {
    const thread = this.thread(number);
    const post = Object.assign(this.addPost(thread, author, body), { internal });
    const { noteable_id, noteable_type } = this.#note(thread, post);
    const times = { created_at: hookTime(post.created), updated_at: hookTime(post.updated) };
    const note = { id: post.id, note: post.body, author_id: this.userId(author), system: false, internal };
    return this.#event(internal ? "Confidential Note Hook" : "Note Hook", thread, author, {
      object_kind: "note",
      event_type: internal ? "confidential_note" : "note",
      project_id: PROJECT_ID,
      object_attributes: { ...note, ...times, noteable_id, noteable_type, action: "create" },
      [thread.sha ? "merge_request" : "issue"]: this.#hooked(thread),
    });
  };

  /** @type {import("./service.js").People["upload"]} */
  upload = async (name, content) => {
    const path = `/uploads/${randomBytes(16).toString("hex")}/${name}`;
    this.uploads.set(path, content);
    return `[${name}](${this.uploads.size % 2 ? "" : `${this.url}/-/project/${PROJECT_ID}`}${path})`;
  };

  /** @type {import("./service.js").Pipelines["finish"]} */
  finish = async (number, jobs) => {
    const run = this.addRun(number, jobs);
    const { request, sha } = run;
    const { id, ref, source } = this.#pipeline(run);
    const job = run.jobs[1];
    return {
      run: this.#event("Pipeline Hook", request, request.author, {
        object_kind: "pipeline",
        object_attributes: { id, sha, ref, source, status: status(run) },
        merge_request: { id: request.id, iid: number, state: state(request), target_project_id: PROJECT_ID },
        builds: run.jobs.map((job) => this.#job(job)),
      }),
      job: this.#event("Job Hook", request, request.author, {
        object_kind: "build",
        sha,
        ref,
        build_id: job.id,
        build_name: job.name,
        build_status: status(job),
        build_allow_failure: false,
        pipeline_id: id,
        project_id: PROJECT_ID,
        project_name: "Lab / Vision / Trainer",
        commit: { id, sha, status: status(run) },
      }),
    };
  };

  /**
   * @param {import("./service.js").Event} event
   * @param {string} secret
   * @returns {Record<string, string>}
   */
  headers({ name, body }, secret, time = Date.now()) {
    const [id, timestamp] = [randomUUID(), `${Math.floor(time / 1000)}`];
    const headers = { "x-gitlab-event": name, "webhook-id": id, "webhook-timestamp": timestamp };
    if (!secret.startsWith("whsec_")) return { ...headers, "x-gitlab-token": secret };
    const key = Buffer.from(secret.slice("whsec_".length), "base64");
    const signature = createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64");
    return { ...headers, "webhook-signature": `v1,${signature}` };
  }

  /** @param {Request} request */
  answer(request) {
    const { method, path, query, headers, body } = request;
    // The web routes know no token.
    if (!path.startsWith("/api/v4/")) return { status: 302, headers: { location: `${this.url}/users/sign_in` } };
    const given = headers["private-token"] ?? headers.authorization?.replace("Bearer ", "");
    const isPublic = method === "GET" && path.startsWith("/api/v4/projects/");
    if (given ? given !== this.token : !isPublic) return { status: 401, json: { message: "401 Unauthorized" } };

    const missing = { status: 404, json: { message: "404 Not found" } };
    const [, project, rest] = /^\/api\/v4(?:\/projects\/([^/]+))?(.*)/.exec(path) ?? [];
    if (project && ![`${PROJECT_ID}`, this.project].includes(decodeURIComponent(project))) return missing;
    const isJson = headers["content-type"]?.startsWith("application/json");
    const sent = { ...Object.fromEntries(query), ...(isJson ? JSON.parse(`${body}`) : {}) };

    /**
     * @template T
     * @param {T[]} all
     * @param {(item: T) => unknown} view
     * @returns {Reply}
     */
    const page = (all, view) => {
      const { items, next } = paged(all, query, 20);
      const link = next && { link: `<${this.url}${path}?${next}>; rel="next"` };
      return { json: items.map(view), headers: { "x-next-page": next?.get("page") ?? "", ...link } };
    };
    /** @type {<T extends Post>(items: T[]) => T[]} */
    const ordered = (items) => sorted(items, sent.order_by === "updated_at", sent.sort === "asc");
    /** @param {string} kind */
    const threads = (kind) =>
      [...this.threads.values()].filter(
        (thread) => section(thread) === kind && [undefined, "all", state(thread)].includes(sent.state),
      );
    /** @type {(reply: (thread: Thread, note: number) => Reply | undefined) => (...groups: string[]) => Reply | undefined} */
    const on = (reply) => (kind, iid, note) => {
      const thread = threads(kind).find(({ number }) => number === Number(iid));
      return thread && reply(thread, Number(note));
    };
    /** @param {() => Reply | undefined} save */
    const written = (save) => {
      if (!sent.body || sent.body.length > 1_000_000) return { status: 400, json: { error: "body is invalid" } };
      if (/^\/[a-z_]+/m.test(sent.body.replaceAll("\r", ""))) this.problems.push("a note could run a quick action");
      return save();
    };

    /** @type {Parameters<typeof route>[1]} */
    const routes = [
      [/^GET \/user$/, () => ({ json: { ...this.#account(this.user), bot: true } })],
      [
        /^GET \/events$/,
        () => {
          const after = sent.after ? Date.parse(`${sent.after.slice(0, 10)}T23:59:59.999Z`) : 0;
          const own = this.allPosts().filter(({ post }) => post.author === this.user && post.created > after);
          return page(sent.sort === "asc" ? own : own.reverse(), ({ thread, post }) => ({
            project_id: PROJECT_ID,
            action_name: "commented on",
            target_type: "Note",
            author_username: this.user,
            created_at: iso(post.created),
            note: this.#note(thread, post),
          }));
        },
      ],
      [
        /^GET \/(issues|merge_requests)$/,
        (kind) => {
          const changed = threads(kind).filter(({ updated }) => since(updated, query.get("updated_after")));
          return page(ordered(changed), (thread) => this.#thread(thread));
        },
      ],
      [
        /^GET \/(issues|merge_requests)\/(\d+)$/,
        on((thread) => {
          const run = this.runs.findLast(({ sha }) => sha === thread.sha);
          const head = thread.sha && { head_pipeline: run ? this.#pipeline(run) : null };
          return { json: { ...this.#thread(thread), ...head } };
        }),
      ],
      [
        /^PUT \/(issues|merge_requests)\/(\d+)$/,
        on((thread) => {
          const { add_labels, ...others } = sent;
          if (Object.keys(others).length) this.problems.push(`a thread's ${Object.keys(others)} was changed`);
          this.addLabels(thread, `${add_labels}`.split(","));
          return { json: this.#thread(thread) };
        }),
      ],
      [
        /^GET \/(issues|merge_requests)\/(\d+)\/notes$/,
        on((thread) => page(ordered(thread.posts), (post) => this.#note(thread, post))),
      ],
      [
        /^POST \/(issues|merge_requests)\/(\d+)\/notes$/,
        on((thread) =>
          written(() => ({ status: 201, json: this.#note(thread, this.addPost(thread, this.user, sent.body)) })),
        ),
      ],
      [
        /^PUT \/(issues|merge_requests)\/(\d+)\/notes\/(\d+)$/,
        on((thread, note) => {
          const post = thread.posts.find(({ id }) => id === note);
          return post && written(() => ({ json: this.#note(thread, this.editPost(post, sent.body)) }));
        }),
      ],
      [
        /^GET (\/uploads\/\w{32}\/[^/]+)$/,
        (path) => (this.uploads.has(path) ? this.stored(this.uploads.get(path) ?? "") : undefined),
      ],
      [
        /^GET \/repository\/commits\/(\w+)\/merge_requests$/,
        (sha) => {
          const requests = new Set(this.runs.filter((run) => run.sha === sha).map(({ request }) => request));
          return page([...requests], (request) => this.#thread(request));
        },
      ],
      [
        /^GET \/pipelines$/,
        () => {
          const runs = this.runs.filter(
            (run) =>
              [undefined, run.sha].includes(sent.sha) &&
              [undefined, status(run)].includes(sent.status) &&
              since(run.created, query.get("updated_after")),
          );
          return page(runs.reverse(), (run) => this.#pipeline(run));
        },
      ],
      [
        /^GET \/pipelines\/(\d+)\/jobs$/,
        (id) => {
          const scopes = [...query.getAll("scope"), ...query.getAll("scope[]")];
          const jobs = this.runs.find((run) => run.id === Number(id))?.jobs;
          const chosen = jobs?.filter((job) => !scopes.length || scopes.includes(status(job)));
          return chosen && page(chosen.reverse(), (job) => this.#job(job));
        },
      ],
      [
        /^GET \/jobs\/(\d+)\/trace$/,
        (id) => {
          const job = this.job(id);
          return job && this.stored(job.log.replaceAll(/^(?=.)/gm, "2026-03-02T10:00:00.123456Z 01O "));
        },
      ],
    ];
    return route(`${method} ${rest}`, routes, missing) ?? super.answer(request);
  }
}
