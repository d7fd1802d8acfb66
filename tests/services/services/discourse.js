// A stand-in for Discourse, from its API documentation and its controllers and serializers.

import { hmac, LABELS, route } from "./service.js";
import { iso, StandIn, sorted } from "./stand-in.js";

/**
 * @typedef {import("../loopback.js").Request} Request
 * @typedef {import("./stand-in.js").Thread} Thread
 * @typedef {import("./stand-in.js").Post} Post
 */

const CHUNK = 20;
const [REGULAR, WHISPER] = [1, 4];
const REPLY_ACTION = 5;
/** @param {Thread} thread */
const archetype = (thread) => (thread.private ? "private_message" : "regular");
/** @param {Thread} thread */
const stream = (thread) => [thread, ...thread.posts];

export class Discourse extends StandIn {
  kind = "discourse";
  project = "7";
  robot = "discobot";

  /** Before 2026.01 a tag was its name, and since then it is an object. */
  constructor({ tagsAreNames = false } = {}) {
    super();
    this.tagsAreNames = tagsAreNames;
  }

  /** @param {string} name */
  userId(name) {
    return name === this.robot ? -2 : super.userId(name);
  }

  /** @param {string} body */
  saved(body) {
    return body.replaceAll(/[\u00a0\u1680\u180e\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]/g, " ").trimEnd();
  }

  /** @param {Thread} thread */
  #topic(thread) {
    const bumped = iso(thread.posts.at(-1)?.created ?? thread.created);
    return {
      id: thread.number,
      title: thread.title,
      slug: "a-topic",
      archetype: archetype(thread),
      category_id: thread.private ? null : Number(this.project),
      user_id: this.userId(thread.author),
      posts_count: stream(thread).length,
      closed: Boolean(thread.closed),
      archived: Boolean(thread.locked),
      visible: true,
      pinned: false,
      deleted_at: null,
      created_at: iso(thread.created),
      last_posted_at: bumped,
      bumped_at: bumped,
      tags: thread.labels.map((name) => (this.tagsAreNames ? name : { id: LABELS.indexOf(name), name, slug: name })),
    };
  }

  /**
   * @param {Thread} thread
   * @param {Post} post
   */
  #post(thread, post, withRaw = true) {
    return {
      id: post.id,
      topic_id: thread.number,
      topic_slug: "a-topic",
      post_number: stream(thread).indexOf(post) + 1,
      post_type: post.internal ? WHISPER : REGULAR,
      username: post.author,
      user_id: this.userId(post.author),
      cooked: "<p>…</p>",
      raw: withRaw ? post.body : undefined,
      hidden: false,
      user_deleted: false,
      deleted_at: null,
      created_at: iso(post.created),
      updated_at: iso(post.updated),
    };
  }

  /**
   * A post as it is given outside its topic.
   * @param {Thread} thread
   * @param {Post} post
   */
  #titled(thread, post) {
    return { ...this.#post(thread, post), topic_title: thread.title, category_id: this.#topic(thread).category_id };
  }

  /**
   * @param {string} name
   * @param {Thread} thread
   * @param {Post} post
   */
  #event(name, thread, post) {
    const topic = { topic_archetype: archetype(thread), topic_posts_count: stream(thread).length };
    return this.event(name, thread, { post: { ...this.#titled(thread, post), ...topic } });
  }

  /** @type {(body: string, opening?: import("./service.js").Opening, isMessage?: boolean) => Promise<import("./service.js").Event>} */
  open = async (body, opening, isMessage = false) => {
    const thread = Object.assign(this.addThread(body, opening), { private: isMessage });
    return this.#event("post_created", thread, thread);
  };

  /** @type {(number: number, author: string, body: string, internal?: boolean) => ReturnType<Discourse["open"]>} */
  reply = async (number, author, body, internal = false) => {
    const thread = this.thread(number);
    return this.#event("post_created", thread, Object.assign(this.addPost(thread, author, body), { internal }));
  };

  /** @type {import("./service.js").People["rewrite"]} */
  rewrite = async (number, body) => {
    const thread = this.thread(number);
    return this.#event("post_edited", thread, this.editPost(thread, body));
  };

  /** @param {number} number */
  topicCreated(number) {
    const thread = this.thread(number);
    const created_by = { id: this.userId(thread.author), username: thread.author };
    return this.event("topic_created", thread, { topic: { ...this.#topic(thread), created_by } });
  }

  /** @type {import("./service.js").People["upload"]} */
  upload = async (name, content) => {
    const short = `q7Zk3VbN0aXw9LmT2cRy5HdJ8e${this.uploads.size}.${name.split(".").at(-1)}`;
    this.uploads.set(short, content);
    return `[${name}|attachment](${this.uploads.size % 2 ? "upload://" : `${this.url}/uploads/short-url/`}${short})`;
  };

  /**
   * @param {import("./service.js").Event} event
   * @param {string} secret
   */
  headers({ name, body }, secret) {
    return {
      "x-discourse-event": name,
      "x-discourse-event-type": name.split("_")[0],
      "x-discourse-instance": this.sites.elsewhere.url,
      "x-discourse-event-signature": `sha256=${hmac(secret, body)}`,
    };
  }

  /** @param {Request} request */
  answer(request) {
    const { method, path, query, headers, body } = request;
    const isBot = headers["api-key"] === this.token && headers["api-username"] === this.user;
    if (!isBot && (headers["api-key"] || method !== "GET")) {
      return { status: 403, json: { errors: ["The API username or key is invalid."], error_type: "invalid_access" } };
    }
    const sent = headers["content-type"]?.startsWith("application/json") ? JSON.parse(`${body}`) : {};
    const listed = [...this.threads.values()].filter((thread) => !thread.private);
    /** @type {(reply: (thread: Thread) => import("../loopback.js").Reply) => (id: string) => ReturnType<typeof route>} */
    const on = (reply) => (id) => {
      const thread = this.threads.get(Number(id));
      return thread && reply(thread);
    };
    /**
     * @param {Thread} thread
     * @param {Post[]} posts
     */
    const chunk = (thread, posts) =>
      posts.slice(0, CHUNK).map((post) => this.#post(thread, post, query.has("include_raw")));
    /** @param {string} raw */
    const misfit = (raw = "") =>
      raw.length < 20 || raw.length > 32_000
        ? { status: 422, json: { errors: ["Body must have 20 to 32000 characters"] } }
        : undefined;

    /** @type {Parameters<typeof route>[1]} */
    const routes = [
      [
        /^GET \/t\/(\d+)\.json$/,
        on((thread) => {
          const posts = chunk(thread, stream(thread).slice((Number(query.get("page") ?? 1) - 1) * CHUNK));
          const post_stream = { posts, stream: stream(thread).map(({ id }) => id) };
          const details = { created_by: { id: this.userId(thread.author), username: thread.author } };
          return { json: { ...this.#topic(thread), chunk_size: CHUNK, post_stream, details } };
        }),
      ],
      [
        /^GET \/t\/(\d+)\/posts\.json$/,
        on((thread) => {
          const wanted = stream(thread).filter(({ id }) => query.getAll("post_ids[]").includes(`${id}`));
          return { json: { id: thread.number, post_stream: { posts: chunk(thread, wanted) } } };
        }),
      ],
      [
        /^PUT \/t\/-\/(\d+)\.json$/,
        on((thread) => {
          /** @type {any[]} */
          const tags = sent.tags;
          if (this.tagsAreNames && tags.some((tag) => typeof tag !== "string")) this.problems.push("a tag is no name");
          thread.labels = tags.map((tag) => (typeof tag === "string" ? tag : (LABELS[tag.id] ?? tag.name)));
          return { json: { basic_topic: { id: thread.number, title: thread.title } } };
        }),
      ],
      [
        /^POST \/posts\.json$/,
        () =>
          on((thread) => misfit(sent.raw) ?? { json: this.#post(thread, this.addPost(thread, this.user, sent.raw)) })(
            sent.topic_id,
          ),
      ],
      [
        /^PUT \/posts\/(\d+)\.json$/,
        (id) => {
          const found = this.allPosts().find(({ post }) => post.id === Number(id));
          const raw = sent.post?.raw;
          return misfit(raw) ?? (found && { json: { post: this.#post(found.thread, this.editPost(found.post, raw)) } });
        },
      ],
      [
        /^GET \/posts\.json$/,
        () => {
          const posts = listed
            .flatMap((thread) => stream(thread).map((post) => this.#titled(thread, post)))
            .filter(({ id, post_type }) => post_type === REGULAR && id < Number(query.get("before") ?? Infinity));
          return { json: { latest_posts: posts.sort((a, b) => b.id - a.id).slice(0, 50) } };
        },
      ],
      [
        /^GET \/latest\.json$/,
        () => {
          const inCategory = [null, this.project].includes(query.get("category")) ? listed : [];
          const bumped = inCategory.map((thread) => ({
            ...thread,
            updated: Date.parse(this.#topic(thread).bumped_at),
          }));
          const all = sorted(bumped, query.get("order") !== "created", query.get("ascending") === "true");
          const page = Number(query.get("page") ?? 0);
          const topics = all.slice(page * 30, page * 30 + 30).map((thread) => this.#topic(thread));
          const more_topics_url = all.length > page * 30 + 30 ? `/latest?page=${page + 1}` : undefined;
          return { json: { topic_list: { per_page: 30, more_topics_url, topics } } };
        },
      ],
      [
        /^GET \/user_actions\.json$/,
        () => {
          const wanted = query.get("filter")?.split(",").includes(`${REPLY_ACTION}`) ?? true;
          const replies = this.allPosts().filter(({ post }) => wanted && post.author === query.get("username"));
          const user_actions = replies
            .reverse()
            .slice(Number(query.get("offset")))
            .slice(0, Number(query.get("limit") ?? 30))
            .map(({ thread, post }) => ({
              action_type: REPLY_ACTION,
              topic_id: thread.number,
              post_id: post.id,
              username: post.author,
              excerpt: "…",
              created_at: iso(post.created),
            }));
          return { json: { user_actions } };
        },
      ],
      [
        /^GET \/uploads\/short-url\/(.+)$/,
        (short) => (this.uploads.has(short) ? this.stored(this.uploads.get(short) ?? "") : undefined),
      ],
    ];
    const missing = { status: 404, json: { errors: ["The resource could not be found."], error_type: "not_found" } };
    return route(`${method} ${path}`, routes, missing) ?? super.answer(request);
  }
}
