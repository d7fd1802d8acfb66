// Builds elements. A string only ever becomes a text node, so nothing from a log can be markup.

/** @typedef {Node | string | false | 0 | null | undefined} Leaf */
/** @typedef {Leaf | Leaf[] | Leaf[][]} Child */

/** Controls, and characters that reorder text or hide in it. */
const HIDDEN = /(?![\t\n])[\p{Cc}\p{Cf}\u2028\u2029]/gu;

/** @param {string} text */
export const visible = (text) => text.replace(HIDDEN, "\ufffd");

/** @param {Child[]} children */
const nodes = (children) => children.flat(2).flatMap((it) => (!it ? [] : typeof it === "string" ? visible(it) : it));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | undefined>} attributes Those that are false are left out.
 * @param {Child[]} children
 */
export function h(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...nodes(children));
  return element;
}

/**
 * @param {Element} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...nodes(children));
}

/**
 * @param {Parameters<typeof h>[1]} attributes
 * @param {(self: HTMLButtonElement) => unknown} act
 * @param {Child[]} children
 */
export function button(attributes, act, ...children) {
  const element = h("button", { type: "button", ...attributes }, ...children);
  element.addEventListener("click", () => act(element));
  return element;
}

/**
 * An element of `index.html`.
 * @template {HTMLElement} [Kind=HTMLElement]
 * @param {string} id
 * @param {new () => Kind} [kind]
 */
export function byId(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof (kind ?? HTMLElement))) throw new Error(`the page lacks #${id}`);
  return /** @type {Kind} */ (element);
}

/**
 * Says `text` to a screen reader.
 * @param {string} text
 */
export function announce(text) {
  fill(byId("announcement"), text);
}

/**
 * Shows why a field's value was refused, or takes the complaint back.
 * @param {HTMLElement} field
 * @param {string} [message]
 */
export function complain(field, message) {
  const id = `${field.id}-error`;
  document.getElementById(id)?.remove();
  field.ariaInvalid = message ? "true" : null;
  if (!message) return field.removeAttribute("aria-describedby");
  field.setAttribute("aria-describedby", id);
  field.closest(".field")?.append(h("p", { id, class: "error", role: "alert" }, prose(message)));
}

/**
 * The engine's words, with what it sets in backticks as code.
 * @param {string} text
 */
export const prose = (text) => text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? h("code", {}, part) : part));
