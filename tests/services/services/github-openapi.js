// Holds requests and replies to GitHub's published description of its REST API.

import { createRequire } from "node:module";
import { Ajv } from "ajv";
import formats from "ajv-formats";

/** @type {any} */
const description = createRequire(import.meta.url)("@octokit/openapi/generated/ghes-3.19.json");
const strictTypes = formats.default(new Ajv({ strict: false, logger: false }));
const fromText = formats.default(new Ajv({ strict: false, logger: false, coerceTypes: true }));

/** @param {any} node */
function resolved(node) {
  if (!node.$ref) return node;
  const [, , section, name] = node.$ref.split("/");
  return description.components[section][name];
}

/**
 * OpenAPI 3.0's schema as JSON Schema, with its references written out.
 * @param {any} node
 * @returns {any}
 */
function jsonSchema(node) {
  const { nullable, example, discriminator, ...schema } = resolved(node);
  for (const key of ["allOf", "anyOf", "oneOf"]) schema[key] &&= schema[key].map(jsonSchema);
  for (const key of ["items", "additionalProperties"]) {
    if (typeof schema[key] === "object") schema[key] = jsonSchema(schema[key]);
  }
  schema.properties &&= Object.fromEntries(Object.entries(schema.properties).map(([k, v]) => [k, jsonSchema(v)]));
  return nullable ? { anyOf: [schema, { type: "null" }] } : schema;
}

/** @type {Map<object, import("ajv").ValidateFunction>} */
const validators = new Map();

/**
 * @param {string} what
 * @param {object} schema
 * @param {unknown} value
 */
function faults(what, schema, value, ajv = strictTypes) {
  const validate = validators.get(schema) ?? ajv.compile(jsonSchema(schema));
  validators.set(schema, validate);
  return validate(value) ? [] : [`${what}: ${ajv.errorsText(validate.errors)}`];
}

/** @type {Record<string, unknown>} */
const FILLERS = {
  "date-time": "2020-01-01T00:00:00Z",
  uri: "https://github.invalid/",
  email: "nobody@github.invalid",
  string: "",
  integer: 0,
  number: 0,
  boolean: false,
};

/**
 * `value`, with a filler in each field that the schema requires and the stand-in has no use for.
 * @param {any} node
 * @param {any} value
 * @returns {any}
 */
function filled(node, value) {
  const schema = resolved(node);
  if (value === null || (value === undefined && schema.nullable)) return null;
  if (schema.allOf) return schema.allOf.reduce((/** @type {any} */ so, /** @type {any} */ s) => filled(s, so), value);
  const choices = schema.oneOf ?? schema.anyOf;
  if (choices) return filled(choices.find((/** @type {any} */ s) => s.type === typeof value) ?? choices[0], value);
  if (schema.type === "array") return (value ?? []).map((/** @type {any} */ item) => filled(schema.items, item));
  if (schema.type !== "object") return value ?? schema.enum?.[0] ?? FILLERS[schema.format] ?? FILLERS[schema.type];
  const object = { ...value };
  for (const [key, field] of Object.entries(schema.properties ?? {})) {
    if (object[key] !== undefined || schema.required?.includes(key)) object[key] = filled(field, object[key]);
  }
  return object;
}

// A fixed segment wins over a parameter: /issues/comments is not the issue named "comments".
const PATHS = Object.keys(description.paths)
  .sort((a, b) => a.split("{").length - b.split("{").length)
  .map((path) => ({ path, pattern: new RegExp(`^${path.replaceAll(/\{[^}]+\}/g, "([^/]+)")}$`) }));

/**
 * The operation that a request calls, and what is wrong with the request.
 * @param {import("../loopback.js").Request} request
 * @param {string} path under /api/v3
 * @returns {{ operation?: any, values: string[], problems: string[] }}
 */
export function checkRequest(request, path) {
  const line = `${request.method} ${path}`;
  const found = PATHS.find(({ pattern }) => pattern.test(path));
  const operation = found && description.paths[found.path][request.method.toLowerCase()];
  if (!operation) return { values: [], problems: [`${line} is not in the OpenAPI description`] };

  const values = found.pattern.exec(path)?.slice(1) ?? [];
  const names = [...found.path.matchAll(/\{([^}]+)\}/g)].map(([, name]) => name);
  /** @type {any[]} */
  const parameters = (operation.parameters ?? []).map(resolved);
  const given = [
    ...values.map((value, index) => ["path", names[index], value]),
    ...[...request.query].map(([name, value]) => ["query", name, value]),
  ];
  const problems = given.flatMap(([place, name, value]) => {
    const parameter = parameters.find((parameter) => parameter.in === place && parameter.name === name);
    if (!parameter) return [`${line} has no parameter ${name}`];
    // The description types `created` as a time, and explains that it takes the ranges of the search syntax.
    const bare = name === "created" ? value.replace(/^[<>]=?/, "") : value;
    return faults(`${line}, ${name}=${value}`, parameter.schema, bare, fromText);
  });
  const body = operation.requestBody?.content["application/json"].schema;
  if (body) problems.push(...faults(`${line}, its body`, body, JSON.parse(`${request.body}` || "null")));
  else if (request.body.length) problems.push(`${line} takes no body`);
  return { operation, values, problems };
}

/**
 * Completes a reply of the stand-in, and says how it still differs from the description.
 * @param {any} operation
 * @param {import("../loopback.js").Reply} reply
 */
export function checkReply(operation, reply) {
  const what = `the stand-in's ${reply.status ?? 200} to ${operation.operationId}`;
  const response = operation.responses[reply.status ?? 200];
  if (!response) return [`${what} is not in the OpenAPI description`];
  const schema = resolved(response).content?.["application/json"]?.schema;
  if (!schema) return [];
  reply.json = filled(schema, reply.json);
  return faults(what, schema, reply.json);
}
