// An HTTP server on loopback that keeps what it was asked.

import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

/**
 * @typedef {object} Request
 * @property {string} method
 * @property {string} path as sent, still percent-encoded
 * @property {URLSearchParams} query
 * @property {Record<string, string>} headers
 * @property {Buffer} body
 * @property {number} time when it arrived
 *
 * @typedef {object} Reply
 * @property {number} [status] 200 if absent
 * @property {Record<string, string>} [headers]
 * @property {any} [json]
 * @property {string | Buffer} [body]
 *
 * @typedef {Awaited<ReturnType<typeof listen>>} Site
 */

/** @param {(request: Request) => Reply | Promise<Reply>} answer */
export async function listen(answer) {
  /** @type {Request[]} */
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const body = await buffer(incoming).catch(() => undefined);
    if (!body) return;
    const { pathname, searchParams } = new URL(incoming.url ?? "", "http://127.0.0.1");
    const headers = /** @type {Record<string, string>} */ (incoming.headers);
    const method = incoming.method ?? "";
    const request = { method, path: pathname, query: searchParams, headers, body, time: Date.now() };
    requests.push(request);
    const reply = await answer(request);
    const isJson = reply.json !== undefined;
    response.writeHead(reply.status ?? 200, {
      "content-type": isJson ? "application/json; charset=utf-8" : "text/plain",
      ...reply.headers,
    });
    response.end(isJson ? JSON.stringify(reply.json) : reply.body);
  });
  // Closing an idle connection races with its next request, which would be a fault that no test asked for.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  return { host, url: `http://${host}`, requests, close };
}

/**
 * Waits for `probe` to give something. The deadline only turns a hang into a message.
 * @template T
 * @param {string} what
 * @param {() => T | Promise<T>} probe
 * @returns {Promise<NonNullable<T>>}
 */
export async function until(what, probe, seconds = 90) {
  const deadline = Date.now() + seconds * 1000;
  for (let pause = 10; Date.now() < deadline; pause = Math.min(pause * 1.5, 250)) {
    const found = await probe();
    if (found) return found;
    await sleep(pause);
  }
  throw new Error(`gave up waiting for ${what}`);
}
