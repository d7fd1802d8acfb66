// GitHub's discussions, executed against its published GraphQL schema.

import { schema as published } from "@octokit/graphql-schema";
import { buildClientSchema, defaultFieldResolver, graphql } from "graphql";
import { LABELS } from "./service.js";
import { iso, sorted } from "./stand-in.js";

/**
 * @typedef {import("./stand-in.js").Thread} Thread
 * @typedef {import("./stand-in.js").Post} Post
 */

const json = /** @type {any} */ (published.json);
const schema = buildClientSchema(json.data ?? json, { assumeValid: true });

/** An error that GitHub gives to a well-formed request. */
class Refusal extends Error {
  /**
   * @param {string} type
   * @param {string} message
   */
  constructor(type, message) {
    super(message);
    this.type = type;
  }
}

/** @returns {never} */
function notFound() {
  throw new Refusal("NOT_FOUND", "Could not resolve to a node.");
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => unknown} view
 * @param {{ first?: number, last?: number, after?: string }} range
 */
function connection(items, view, { first, last, after }) {
  const size = first ?? last;
  if (!size || size > 100) throw new Error("a connection needs a `first` or `last` from 1 to 100");
  const start = first ? Number(after ?? 0) : Math.max(items.length - size, 0);
  const nodes = items.slice(start, start + size).map(view);
  const end = start + nodes.length;
  const pageInfo = { hasNextPage: end < items.length, endCursor: nodes.length ? `${end}` : null };
  return { nodes, totalCount: items.length, pageInfo };
}

/**
 * @param {import("./github.js").GitHub} github
 * @param {import("../loopback.js").Request} request
 */
export async function answerGraphql(github, request) {
  const discussions = github.discussions ? [...github.threads.values()].filter(({ sha }) => !sha) : [];
  /** @param {string} id */
  const byId = (id) => discussions.find((thread) => `D_${thread.id}` === id) ?? notFound();
  /** @param {string} name */
  const label = (name) => ({ __typename: "Label", id: `LA_${name}`, name });
  /** @param {string} name */
  const actor = (name) => ({
    __typename: name.endsWith("[bot]") ? "Bot" : "User",
    login: name.replace("[bot]", ""),
    databaseId: github.userId(name),
  });
  /** @param {Post} post */
  const written = (post) => ({
    body: post.body,
    author: actor(post.author),
    viewerDidAuthor: post.author === github.user,
    createdAt: iso(post.created),
    updatedAt: iso(post.updated),
  });
  /**
   * @param {Thread} thread
   * @param {number} [parent]
   * @returns {(range: any) => unknown}
   */
  const comments = (thread, parent) => (range) =>
    connection(
      thread.posts.filter((post) => post.parent === parent),
      (post) => comment(thread, post),
      range,
    );
  /**
   * @param {Thread} thread
   * @param {Post} post
   */
  const comment = (thread, post) => ({
    ...written(post),
    __typename: "DiscussionComment",
    id: `DC_${post.id}`,
    isMinimized: false,
    deletedAt: null,
    replies: comments(thread, post.id),
  });
  /** @param {Thread} thread */
  const discussion = (thread) => ({
    ...written(thread),
    __typename: "Discussion",
    id: `D_${thread.id}`,
    number: thread.number,
    title: thread.title,
    url: github.link(thread),
    closed: Boolean(thread.closed),
    locked: Boolean(thread.locked),
    labels: (/** @type {any} */ range) => connection(thread.labels, label, range),
    comments: comments(thread),
  });
  /** @param {string} body */
  const fitting = (body) => {
    if (body.length > 65_536) throw new Refusal("UNPROCESSABLE", "Body is too long (maximum is 65536 characters)");
    return body;
  };
  /** @param {string} id */
  const postById = (id) => github.allPosts().find(({ post }) => `DC_${post.id}` === id) ?? notFound();

  const repository = {
    hasDiscussionsEnabled: github.discussions,
    discussion: (/** @type {any} */ { number }) =>
      discussion(discussions.find((thread) => thread.number === number) ?? notFound()),
    discussions: (/** @type {any} */ { orderBy, ...range }) =>
      connection(sorted(discussions, orderBy.field === "UPDATED_AT", orderBy.direction === "ASC"), discussion, range),
    label: (/** @type {any} */ { name }) => (LABELS.includes(name) ? label(name) : null),
    labels: (/** @type {any} */ range) => connection(LABELS, label, range),
  };
  /** @type {Record<string, (parameters: any) => unknown>} */
  const rootValue = {
    viewer: () => ({ login: github.user }),
    repository: ({ owner, name }) => (`${owner}/${name}` === github.project ? repository : notFound()),
    node: ({ id }) => (id.startsWith("D_") ? discussion(byId(id)) : comment(postById(id).thread, postById(id).post)),
    addDiscussionComment: ({ input }) => {
      const thread = byId(input.discussionId);
      const post = github.addPost(thread, github.user, fitting(input.body));
      return { clientMutationId: null, comment: comment(thread, post) };
    },
    updateDiscussionComment: ({ input }) => {
      const { thread, post } = postById(input.commentId);
      return { clientMutationId: null, comment: comment(thread, github.editPost(post, fitting(input.body))) };
    },
    addLabelsToLabelable: ({ input }) => {
      /** @param {string} id */
      const named = (id) => LABELS.find((name) => label(name).id === id) ?? notFound();
      github.addLabels(byId(input.labelableId), input.labelIds.map(named));
      return { clientMutationId: null };
    },
  };

  const { query, variables } = JSON.parse(`${request.body}`);
  const { data, errors } = await graphql({
    schema,
    rootValue,
    source: query,
    variableValues: variables,
    fieldResolver: (source, parameters, context, field) => {
      if (!(field.fieldName in source)) throw new Error(`the stand-in lacks ${field.parentType}.${field.fieldName}`);
      return defaultFieldResolver(source, parameters, context, field);
    },
  });
  const told = errors?.map(({ originalError, message, path }) => {
    if (originalError instanceof Refusal) return { type: originalError.type, message, path };
    github.problems.push(`GraphQL: ${message}`);
    return { message, path };
  });
  return { json: { data, errors: told } };
}
