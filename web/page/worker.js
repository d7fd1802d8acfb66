// The worker: gives the engine the functions that `src/host.rs` declares, and runs it on each job.

/// <reference lib="webworker" />

import { TextStore } from "./text-store.js";

/** @import { Job, Reply } from "./types" */

/** Each read of a file is a round trip to the browser, so it takes more than the engine asks for. */
const CHUNK = 2 << 20;

class Cursor {
  #ahead = new Uint8Array();
  taken = 0;

  /** @param {Blob} blob */
  constructor(blob) {
    this.blob = blob;
  }

  /** @param {Uint8Array} into */
  read(into) {
    if (!this.#ahead.length) {
      const next = this.blob.slice(this.taken, this.taken + CHUNK);
      // A file that has gone can have a size of 0, and only reading it whole shows the error.
      this.#ahead = new Uint8Array(new FileReaderSync().readAsArrayBuffer(this.blob.size ? next : this.blob));
    }
    const piece = this.#ahead.subarray(0, into.length);
    into.set(piece);
    this.#ahead = piece.length < this.#ahead.length ? this.#ahead.subarray(piece.length) : new Uint8Array();
    this.taken += piece.length;
    return piece.length;
  }
}

/** What the engine reads and writes during one job. */
class Exchange {
  texts = new TextStore();
  /** @type {Reply | undefined} */
  reply;
  #taken = 0;
  #percent = 0;

  /** @param {Job} job */
  constructor({ request, blobs }) {
    this.request = new Cursor(new Blob([JSON.stringify(request)]));
    this.inputs = blobs.map((blob) => new Cursor(blob));
    this.size = blobs.reduce((sum, blob) => sum + blob.size, 0);
  }

  /**
   * @param {number} input
   * @param {Uint8Array} into
   */
  read(input, into) {
    if (input < 0) return this.request.read(into);
    const count = this.inputs[input].read(into);
    this.#taken += count;
    const percent = Math.floor((100 * this.#taken) / this.size);
    if (percent > this.#percent) postMessage({ progress: percent / 100 });
    this.#percent = percent;
    return count;
  }
}

/** @type {{ memory: WebAssembly.Memory, run: () => void }} */
let engine;
/** @type {Exchange | undefined} */
let exchange;

/** @type {(start: number, length: number) => Uint8Array} */
const bytes = (start, length) => new Uint8Array(engine.memory.buffer, start >>> 0, length);
/** @type {(start: number, length: number) => string} */
const text = (start, length) => new TextDecoder().decode(bytes(start, length));

/** @type {Record<string, (...numbers: number[]) => unknown>} */
const host = {
  read(input, start, room) {
    try {
      return exchange?.read(input, bytes(start, room));
    } catch {
      return -1;
    }
  },
  start_text: (start, length) => exchange?.texts.start(text(start, length)),
  add_text: (start, length) => exchange?.texts.add(bytes(start, length)),
  answer(start, length) {
    if (exchange) exchange.reply = JSON.parse(text(start, length));
  },
};

/** @param {string} packed */
async function load(packed) {
  const characters = atob(packed);
  const gzip = new Uint8Array(characters.length).map((_, index) => characters.charCodeAt(index));
  const binary = new Response(new Blob([gzip]).stream().pipeThrough(new DecompressionStream("gzip")));
  const { instance } = await WebAssembly.instantiate(await binary.arrayBuffer(), { host });
  return /** @type {typeof engine} */ (instance.exports);
}

self.onmessage = async (/** @type {MessageEvent<Job>} */ { data: job }) => {
  exchange = new Exchange(job);
  try {
    if (job.engine) engine = await load(job.engine);
    engine.run();
    if (job.request.kind === "unpack" && exchange.reply && "result" in exchange.reply) {
      const result = exchange.texts.finish();
      postMessage({ result }, { transfer: [result.bytes.buffer, result.offsets.buffer, result.lines.buffer] });
    } else {
      postMessage(exchange.reply);
    }
  } catch (error) {
    // A panic has given its reason before the engine stops.
    const refusal = exchange.reply && "refusal" in exchange.reply && exchange.reply.refusal;
    postMessage({ refusal: refusal || { message: `logdoc could not run in this browser: ${error}` } });
  }
  exchange = undefined;
};
