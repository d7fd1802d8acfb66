// The forms that add a fact to a diagnosis: by its value, or by what a command printed.

import { commands } from "./advice.js";
import { complain, h, prose } from "./dom.js";
import { reason } from "./engine.js";

/** @import { Question } from "./types" */

/**
 * Each promise is rejected with the reason why the answer cannot be used.
 * @typedef {object} Answerer
 * @property {string[]} facts The names that `assume` takes, beside packages.
 * @property {(name: string, value: string) => Promise<void>} assume
 * @property {(command: string, output: string) => Promise<void>} addOutput
 */

/** @type {Record<string, [label: string, example: string]>} */
const FIELDS = {
  gpu: ["GPU", "RTX 4090"],
  driver: ["Driver version", "535.104.05"],
  driver_library: ["libcuda's version", "535.104.05"],
  kernel_module: ["Kernel module's version", "535.104.05"],
  toolkit: ["CUDA toolkit version", "12.4"],
  runtime: ["CUDA version", "12.4"],
  python: ["Python version", "3.12"],
  gcc: ["gcc version", "12.2"],
  architectures: ["Architectures", "sm_80 sm_86"],
  visible_devices: ["CUDA_VISIBLE_DEVICES", "0,1"],
  compute_mode: ["Compute mode", "Default"],
};

let fieldCount = 0;

/**
 * @param {string} label
 * @param {HTMLInputElement | HTMLTextAreaElement} field
 * @param {string} verb
 * @param {(value: string) => Promise<void>} submit
 */
function form(label, field, verb, submit) {
  field.id = `answer-${++fieldCount}`;
  field.spellcheck = false;
  const entry = h("div", { class: "entry" }, field, h("button", { type: "submit" }, verb));
  const element = h("form", { class: "field", autocomplete: "off" }, h("label", { for: field.id }, label), entry);
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    complain(field);
    try {
      if (!field.value.trim()) throw new Error("There is nothing in this field yet.");
      await submit(field.value);
    } catch (error) {
      complain(field, reason(error));
      field.focus();
    }
  });
  return element;
}

/**
 * @param {string} label
 * @param {string} example
 * @param {string} verb
 * @param {Answerer} answerer
 */
export function pairForm(label, example, verb, answerer) {
  return form(label, h("input", { placeholder: `such as ${example}`, autocapitalize: "off" }), verb, (text) => {
    const [, name, value] = /^([^\s=]+)[\s=]+(\S.*)$/.exec(text.trim()) ?? [];
    if (!name) throw new Error(`Give a name and a value, such as \`${example}\`.`);
    return answerer.assume(name, value);
  });
}

/**
 * @param {string} fact
 * @param {Answerer} answerer
 */
function valueForm(fact, answerer) {
  if (fact === "package_version") return pairForm("Package and version", "torch==2.4.0+cu121", "Answer", answerer);
  if (!answerer.facts.includes(fact)) return false;
  const [label, example] = FIELDS[fact] ?? [fact.replaceAll("_", " ")];
  const field = h("input", {
    placeholder: example && `such as ${example}`,
    list: fact === "gpu" && "gpus",
    autocapitalize: "off",
  });
  return form(label, field, "Answer", (value) => answerer.assume(fact, value.trim()));
}

/**
 * @param {Question} asked
 * @param {Answerer} answerer
 */
export function question({ fact, command, why }, answerer) {
  const byValue = valueForm(fact, answerer);
  const byOutput = form("What it printed", h("textarea", { rows: 3 }), "Add output", (text) =>
    answerer.addOutput(command, text),
  );
  const run = [commands(command), byOutput];
  return h(
    "div",
    { class: "question", role: "group", "aria-label": why },
    h("p", {}, prose(why.replace(" Add what this prints to the log.", ""))),
    byValue ? [byValue, h("details", {}, h("summary", {}, "Or run a command and paste its output"), run)] : run,
  );
}
