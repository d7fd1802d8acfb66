// The parts that a diagnosis and a check share: headings, sections, commands and fixes.

import { announce, button, fill, h, prose, visible } from "./dom.js";

/** @import { Child } from "./dom.js" */
/** @import { Fix } from "./types" */

export const MARKS = { bad: "✕", doubt: "?", good: "✓" };

/**
 * @param {keyof typeof MARKS} tone
 * @param {string} title
 */
export function headline(tone, title) {
  const mark = h("span", { class: `mark ${tone}`, "aria-hidden": "true" }, MARKS[tone]);
  return h("div", { class: "headline" }, mark, h("h2", { tabindex: -1 }, title));
}

/**
 * Nothing where there is nothing to say.
 * @param {string} title
 * @param {Child[]} children
 */
export function section(title, ...children) {
  return children.flat(2).some(Boolean) && h("section", {}, h("h3", {}, title), ...children);
}

/**
 * @param {string} title
 * @param {Child[]} items
 */
export function folded(title, items) {
  const summary = h("summary", {}, title, " ", h("span", { class: "count" }, String(items.length)));
  return items.length > 0 && h("details", { class: "folded" }, summary, list(items));
}

/** @param {Child[]} items */
export function list(items) {
  return (
    items.length > 0 &&
    h(
      "ul",
      { class: "list" },
      items.map((item) => h("li", {}, item)),
    )
  );
}

/**
 * Where the browser refuses, `select` leaves the text ready for the keyboard.
 * @param {HTMLElement} trigger
 * @param {string} text
 * @param {() => void} select
 */
export async function copy(trigger, text, select) {
  let outcome = "Copied";
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    select();
    outcome = "Selected";
  }
  fill(trigger, outcome);
  announce(outcome);
  setTimeout(() => fill(trigger, "Copy"), 1500);
}

/** @param {(string | undefined)[]} lines */
export function commands(...lines) {
  const text = lines.join("\n");
  if (!text) return null;
  // What is copied has to be what was seen.
  if (visible(text) !== text) return h("p", { class: "dim" }, "The command cannot be shown safely; the JSON has it.");
  const code = h("pre", {}, text);
  const act = (/** @type {HTMLElement} */ self) => copy(self, text, () => getSelection()?.selectAllChildren(code));
  return h("div", { class: "commands" }, code, button({ class: "small", "aria-label": `Copy ${text}` }, act, "Copy"));
}

/**
 * @param {Fix[]} all
 * @param {(fix: Fix) => Child} [extra]
 */
export function fixes(all, extra) {
  const items = all.map((fix, index) =>
    h(
      "li",
      { class: "fix" },
      h(
        "p",
        {},
        index > 0 && h("b", {}, "Or: "),
        prose(fix.summary),
        fix.needs_root && [" ", h("span", { class: "tag" }, "Needs root")],
      ),
      commands(...fix.commands),
      fix.risk && h("p", { class: "risk" }, h("b", {}, "Risk: "), prose(fix.risk)),
      fix.verify && [h("p", { class: "dim" }, "Verify with"), commands(fix.verify)],
      extra?.(fix),
    ),
  );
  return section("Fix", items.length > 0 && h("ol", { class: "fixes" }, items));
}
