// The log, with its evidence lit. Only the blocks around the view are elements; two spacers stand for the rest.

import { byId, fill, h } from "./dom.js";

/** @import { LogText } from "./log-text.js" */
/** @import { Evidence, Place } from "./types" */

/** The blocks that are drawn on each side of the one in view. */
const MARGIN = 2;
/** A spacer's pixels for each block, and for all of them: browsers limit an element's height. */
const BLOCK_HEIGHT = 1200;
const MOST_HEIGHT = 8_000_000;
/** Of an archive's files, these are offered, and those with evidence. */
const MOST_LISTED = 500;

export class LogView {
  #scroller = byId("log");
  #chooser = byId("log-file", HTMLSelectElement);
  #above = h("div", {});
  #body = h("div", {});
  #below = h("div", {});
  /** @type {LogText[]} */
  #texts = [];
  /** @type {LogText | undefined} */
  #text;
  /** @type {Map<number, HTMLElement>} */
  #drawn = new Map();
  /** @type {Evidence[]} */
  #evidence = [];
  /** @type {Place | undefined} */
  #current;

  constructor() {
    this.#scroller.append(this.#above, this.#body, this.#below);
    this.#scroller.addEventListener("scroll", () => this.#follow());
    this.#scroller.addEventListener("keydown", (event) => this.#leap(event));
    this.#chooser.addEventListener("change", () => this.#open(this.#texts[Number(this.#chooser.value)], 0));
  }

  /** @param {LogText[]} texts */
  show(texts) {
    [this.#texts, this.#evidence, this.#current] = [texts, [], undefined];
    if (!this.#text || !texts.includes(this.#text)) this.#open(texts[0], 0);
  }

  /** @param {Evidence[]} evidence */
  light(evidence) {
    [this.#evidence, this.#current] = [evidence, undefined];
    this.#list();
    for (const [block, stale] of this.#drawn) {
      const fresh = this.#block(block);
      stale.replaceWith(fresh);
      this.#drawn.set(block, fresh);
    }
  }

  /**
   * Brings a line to the middle of the view, and returns its element unless a later call has overtaken this one.
   * @param {Place & { text?: string }} place
   */
  async reveal(place) {
    const text = this.#texts.find((it) => this.#holds(it, place));
    if (!text) return;
    this.#current = place;
    const { block, share } = await text.find(place.line, place.text ?? "");
    if (this.#current !== place) return;
    this.#open(text, block);
    const row = this.#drawn.get(block)?.querySelector(`[data-line="${place.line}"]`);
    if (!(row instanceof HTMLElement)) {
      this.#scroller.scrollTop = this.#scroller.scrollHeight;
      return;
    }
    const [room, height] = [this.#scroller.clientHeight, row.offsetHeight];
    this.#scroller.scrollTop = row.offsetTop + height * (height > room ? share : 0.5) - room / 2;
    row.tabIndex = -1;
    return row;
  }

  /**
   * A report names no file where there is one text.
   * @param {LogText | undefined} text
   * @param {Place} place
   */
  #holds(text, place) {
    return place.file === undefined || place.file === text?.name;
  }

  #list() {
    const offered = this.#texts.flatMap((text, index) => {
      const isLit = this.#evidence.some((it) => this.#holds(text, it));
      const label = isLit && this.#texts.length > 1 ? `${text.name} (has evidence)` : text.name;
      const isOffered = index < MOST_LISTED || isLit || text === this.#text;
      return isOffered ? h("option", { value: index, selected: text === this.#text }, label) : [];
    });
    fill(this.#chooser, offered);
    this.#chooser.disabled = this.#texts.length < 2;
  }

  /**
   * @param {LogText | undefined} text
   * @param {number} block
   */
  #open(text, block) {
    this.#text = text;
    this.#drawn.clear();
    this.#body.replaceChildren();
    this.#list();
    const count = text?.lineCount ?? 0;
    const lines = `${count.toLocaleString("en")} ${count === 1 ? "line" : "lines"}`;
    fill(byId("log-size"), text && (text.isCut ? `Too large to show past ${lines}; all of it was analysed` : lines));
    this.#scroller.style.setProperty("--digits", String(String(count).length));
    this.#draw(block);
    this.#scroller.scrollTop = this.#drawn.get(block)?.offsetTop ?? 0;
  }

  get #unit() {
    return Math.min(BLOCK_HEIGHT, MOST_HEIGHT / (this.#text?.blocks || 1));
  }

  /**
   * Keeps the blocks that are already there, so that the focus and a selection survive scrolling.
   * @param {number} middle
   */
  #draw(middle) {
    const count = this.#text?.blocks ?? 0;
    const first = Math.max(0, Math.min(middle - MARGIN, count - 2 * MARGIN - 1));
    const end = Math.min(count, first + 2 * MARGIN + 1);
    for (const [block, element] of this.#drawn) {
      if (first <= block && block < end) continue;
      if (element.contains(document.activeElement)) this.#scroller.focus({ preventScroll: true });
      element.remove();
      this.#drawn.delete(block);
    }
    for (let block = end - 1; block >= first; block--) {
      if (this.#drawn.has(block)) continue;
      this.#drawn.set(block, this.#body.insertBefore(this.#block(block), this.#drawn.get(block + 1) ?? null));
    }
    this.#above.style.height = `${first * this.#unit}px`;
    this.#below.style.height = `${(count - end) * this.#unit}px`;
  }

  /** Draws around what is in view, and holds that still while the spacers change. */
  #follow() {
    const { scrollTop: top, scrollHeight, clientHeight } = this.#scroller;
    const last = (this.#text?.blocks ?? 0) - 1;
    if (top + clientHeight >= scrollHeight - 1 && clientHeight && !this.#drawn.has(last)) return this.#end();
    const inView = [...this.#drawn].find(([, it]) => it.offsetTop <= top && top < it.offsetTop + it.offsetHeight);
    const surplus = top < this.#body.offsetTop ? 0 : this.#body.offsetHeight - this.#drawn.size * this.#unit;
    const block = inView?.[0] ?? Math.min(last, Math.floor((top - surplus) / this.#unit));
    const within = inView ? top - inView[1].offsetTop : 0;
    this.#draw(block);
    const wanted = (this.#drawn.get(block)?.offsetTop ?? 0) + within;
    if (Math.abs(wanted - this.#scroller.scrollTop) >= 1) this.#scroller.scrollTop = wanted;
  }

  #end() {
    this.#draw((this.#text?.blocks ?? 0) - 1);
    this.#scroller.scrollTop = this.#scroller.scrollHeight;
  }

  /**
   * The browser's own glide to an end would stop at the first redrawing.
   * @param {KeyboardEvent} event
   */
  #leap(event) {
    if (event.key !== "Home" && event.key !== "End") return;
    event.preventDefault();
    if (event.key === "End") return this.#end();
    this.#draw(0);
    this.#scroller.scrollTop = 0;
  }

  /** @param {number} block */
  #block(block) {
    const evidence = this.#evidence.filter((it) => this.#holds(this.#text, it));
    const current = this.#current && this.#holds(this.#text, this.#current) && this.#current.line;
    const rows = this.#text?.rows(block).map(({ line, text, goesOn }) => {
      const own = evidence.filter((it) => it.line === line);
      const tone = own.length && (own.some((it) => it.supports) ? "lit" : "lit against");
      const notes = new Set(own.filter((it) => it.note).map((it) => (it.supports ? it.note : `against: ${it.note}`)));
      return h(
        "div",
        { class: `line ${tone || ""}`, "data-line": line, "aria-current": line === current && "location" },
        h("span", { class: "number" }, goesOn ? "⋯" : String(line)),
        h(tone ? "mark" : "span", { class: "text" }, text),
        [...notes].map((note) => h("span", { class: "note" }, note)),
      );
    });
    return h("div", {}, rows);
  }
}
