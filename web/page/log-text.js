// One text of an input, read block by block.

/** @import { Unpacked } from "./types" */

const decoder = new TextDecoder();
// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's colour and cursor codes start with one
const TERMINAL_CODE = /\x1b\[[0-9;?]*[A-Za-z]/g;
/** The blocks that are searched before the page has its turn again. */
const SEARCHED_AT_ONCE = 100;

export class LogText {
  #bytes;
  #offsets;
  #lines;

  /**
   * @param {Unpacked} unpacked
   * @param {Unpacked["texts"][number]} text
   */
  constructor({ bytes, offsets, lines }, { name, first, blocks, lineCount, isCut }) {
    this.#bytes = bytes;
    this.#offsets = offsets.subarray(first, first + blocks + 1);
    this.#lines = lines.subarray(first, first + blocks);
    this.name = name;
    this.blocks = blocks;
    this.lineCount = lineCount;
    this.isCut = isCut;
  }

  /** @param {number} block */
  #decoded(block) {
    const text = decoder.decode(this.#bytes.subarray(this.#offsets[block], this.#offsets[block + 1]));
    return text.replace(TERMINAL_CODE, "");
  }

  /**
   * A block's lines. A carriage return breaks a line on the screen, but does not count.
   * @param {number} block
   */
  rows(block) {
    const goesOn = block > 0 && this.#bytes[this.#offsets[block] - 1] !== 10;
    const lines = this.#decoded(block).replace(/\n$/, "").split("\n");
    return lines.map((text, index) => ({
      line: this.#lines[block] + index,
      text: text.split("\r").filter(Boolean).join("\n"),
      goesOn: goesOn && index === 0,
    }));
  }

  /**
   * The last block that starts in or before `line`.
   * @param {number} line
   */
  #lastBlock(line) {
    let [low, high] = [0, this.blocks - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      [low, high] = this.#lines[middle] <= line ? [middle, high] : [low, middle - 1];
    }
    return low;
  }

  /**
   * The block that shows `line`; of a long line's many, the one that has `quote`.
   * @param {number} line
   * @param {RegExp} [quote]
   */
  async find(line, quote) {
    const last = this.#lastBlock(line);
    if (this.#lines[last] !== line) return last;
    const first = line === 1 ? 0 : this.#lastBlock(line - 1) + 1;
    for (let block = first, before = ""; quote && first < last && block <= last; block++) {
      const text = this.#decoded(block);
      const match = quote.exec(before + text);
      if (match) return match.index < before.length ? block - 1 : block;
      before = text.slice(-200);
      if ((block + 1) % SEARCHED_AT_ONCE === 0) await new Promise((resolve) => setTimeout(resolve));
    }
    return first;
  }
}

/**
 * Finds the middle of a quotation in its line. Its ends may be clipped, and its blanks collapsed.
 * @param {string} quote
 */
export function quotePattern(quote) {
  const start = Math.max(0, Math.floor(quote.length / 2) - 30);
  const middle = quote
    .slice(start, start + 60)
    .replaceAll("…", "")
    .trim();
  return middle ? new RegExp(middle.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+")) : undefined;
}
