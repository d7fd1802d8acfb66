// Runs the engine in a worker, one request at a time. A newer request ends the one before it.

import { embedded } from "./embedded.js";

/** @import { Calls, Job, Reply } from "./types" */

const source = URL.createObjectURL(new Blob([embedded.worker], { type: "text/javascript" }));

/** The engine's reason for giving no result. */
export class Refusal extends Error {
  /** @param {{ message: string, field?: string | null }} refusal */
  constructor({ message, field }) {
    super(message);
    this.field = field;
  }
}

export class Engine {
  /** @type {Worker | undefined} */
  #idle;
  /** @type {Worker | undefined} */
  #busy;

  /** Ends the request in progress. Its promise never settles, so its caller goes no further. */
  cancel() {
    if (!this.#busy) return;
    this.#busy.onmessage = null;
    this.#busy.terminate();
    this.#busy = undefined;
  }

  /**
   * @template {keyof Calls} Kind
   * @param {Kind} kind
   * @param {Calls[Kind]["request"]} request
   * @param {Blob[]} [blobs]
   * @param {(share: number) => void} [onProgress]
   * @returns {Promise<Calls[Kind]["result"]>}
   */
  ask(kind, request, blobs = [], onProgress) {
    this.cancel();
    return new Promise((resolve, reject) => {
      /** @type {Job} */
      const job = { engine: this.#idle ? undefined : embedded.engine, request: { kind, ...request }, blobs };
      const worker = this.#idle ?? new Worker(source);
      [this.#idle, this.#busy] = [undefined, worker];
      /** @param {{ data: Reply }} event */
      const receive = ({ data }) => {
        if (this.#busy !== worker) return;
        if ("progress" in data) return onProgress?.(data.progress);
        // Unless a field was at fault the engine may have crashed, and its memory is not to be trusted.
        if ("refusal" in data && !data.refusal.field) this.cancel();
        else [this.#idle, this.#busy] = [worker, undefined];
        if ("refusal" in data) reject(new Refusal(data.refusal));
        else resolve(/** @type {Calls[Kind]["result"]} */ (data.result));
      };
      worker.onmessage = receive;
      worker.onerror = () => receive({ data: { refusal: { message: "this browser cannot start logdoc's worker" } } });
      worker.postMessage(job);
    });
  }
}

/** @param {unknown} error */
export function reason(error) {
  const message = error instanceof Error ? error.message : String(error);
  return message.startsWith("logdoc") ? message : message.charAt(0).toUpperCase() + message.slice(1);
}
