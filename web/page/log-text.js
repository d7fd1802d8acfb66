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

  /**
   * A block's lines. A carriage return breaks a line on the screen, but does not count.
   * @param {number} block
   */
  rows(block) {
    const goesOn = block > 0 && this.#bytes[this.#offsets[block] - 1] !== 10;
    const whole = decoder.decode(this.#bytes.subarray(this.#offsets[block], this.#offsets[block + 1]));
    const lines = whole.replace(TERMINAL_CODE, "").replace(/\n$/, "").split("\n");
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
   * The block that shows `quote` in `line`, and how far along that block's part of the line it stands.
   * @param {number} line
   * @param {string} quote
   */
  async find(line, quote) {
    const last = this.#lastBlock(line);
    const first = this.#lines[last] !== line ? last : line === 1 ? 0 : this.#lastBlock(line - 1) + 1;
    const pattern = quotePattern(quote);
    for (let block = first, before = ""; block <= last; block++) {
      const text = this.rows(block).find((it) => it.line === line)?.text ?? "";
      const match = pattern.exec(before + text);
      if (match) return { block, share: (match.index + match[0].length / 2 - before.length) / (text.length || 1) };
      before = text.slice(-2 * quote.length);
      if ((block + 1) % SEARCHED_AT_ONCE === 0) await new Promise((resolve) => setTimeout(resolve));
    }
    return { block: first, share: 0 };
  }
}

/**
 * A quotation has its blanks collapsed, and may be clipped, masked or unescaped. This finds its longest plain part.
 * @param {string} quote
 */
function quotePattern(quote) {
  const [longest] = quote.split(/[…"\\<>]/).sort((a, b) => b.length - a.length);
  return new RegExp(
    longest
      .trim()
      .replace(/[$^.*+?()[\]{}|]/g, "\\$&")
      .replace(/\s+/g, "\\s+"),
  );
}
