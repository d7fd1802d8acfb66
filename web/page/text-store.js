// Collects the texts of one input in the worker, and cuts them into blocks for the log view.

/** @import { Unpacked } from "./types" */

/** What is kept for display. The analysis reads on. */
const MOST_BYTES = 256 << 20;
const BLOCK_BYTES = 8 << 10;
const BLOCK_LINES = 60;
const NEWLINE = 10;

export class TextStore {
  #bytes = new Uint8Array();
  #length = 0;
  /** @type {{ name: string, start: number, isCut: boolean }[]} */
  #texts = [];

  /** @param {string} name */
  start(name) {
    this.#texts.push({ name, start: this.#length, isCut: false });
  }

  /**
   * Returns whether there was room.
   * @param {Uint8Array} piece
   */
  add(piece) {
    const length = this.#length + piece.length;
    if (length > MOST_BYTES) {
      this.#texts[this.#texts.length - 1].isCut = true;
      return false;
    }
    if (length > this.#bytes.length) {
      const larger = new Uint8Array(Math.min(2 * length, MOST_BYTES));
      larger.set(this.#bytes.subarray(0, this.#length));
      this.#bytes = larger;
    }
    this.#bytes.set(piece, this.#length);
    this.#length = length;
    return true;
  }

  /** @returns {Unpacked} */
  finish() {
    const bytes = this.#bytes;
    /** @type {[number[], number[]]} */
    const [offsets, lines] = [[], []];
    const texts = this.#texts.map(({ name, start, isCut }, index) => {
      const [first, end] = [offsets.length, this.#texts[index + 1]?.start ?? this.#length];
      let line = 1;
      for (let at = start; at < end; ) {
        const [length, breaks] = nextBlock(bytes.subarray(at, end));
        offsets.push(at);
        lines.push(line);
        at += length;
        line += breaks;
      }
      const lineCount = end === start || bytes[end - 1] === NEWLINE ? line - 1 : line;
      return { name, first, blocks: offsets.length - first, lineCount, isCut };
    });
    offsets.push(this.#length);
    return { bytes, offsets: Uint32Array.from(offsets), lines: Uint32Array.from(lines), texts };
  }
}

/**
 * The length of the block that starts `rest`, and its line breaks. It holds whole lines, or a part of one long line.
 * @param {Uint8Array} rest
 */
function nextBlock(rest) {
  const most = rest.subarray(0, BLOCK_BYTES);
  let [length, breaks] = [0, 0];
  while (breaks < BLOCK_LINES) {
    const next = most.indexOf(NEWLINE, length) + 1;
    if (!next) break;
    length = next;
    breaks++;
  }
  if (breaks < BLOCK_LINES && most.length === rest.length) return [rest.length, breaks];
  if (breaks) return [length, breaks];
  const isInCharacter = (/** @type {number} */ at) => (rest[at] & 0xc0) === 0x80;
  return [most.length - ([0, 1, 2, 3].find((back) => !isInCharacter(most.length - back)) ?? 0), 0];
}
