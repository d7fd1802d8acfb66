// The ways in which a log arrives: typed, pasted, opened, dropped, or a sample.

import { button, byId, complain, fill, h } from "./dom.js";
import { embedded } from "./embedded.js";

const pasted = (/** @type {string} */ text) => [new File([text], "pasted text")];

/**
 * @param {(files: File[]) => void} open Starts a new diagnosis.
 * @param {(files: File[]) => void} add Adds to the present one.
 */
export function listenForLogs(open, add) {
  const field = byId("paste", HTMLTextAreaElement);
  byId("start-form").addEventListener("submit", (event) => {
    event.preventDefault();
    complain(field, field.value.trim() ? undefined : "Paste a log here first, or open a file.");
    if (field.value.trim()) open(pasted(field.value));
  });
  // A long text never enters the field, where laying it out would stall the page.
  document.addEventListener("paste", (event) => {
    const isElsewhere = event.target instanceof Element && event.target.closest("input, textarea, dialog");
    if (!event.clipboardData || byId("diagnose").hidden || (isElsewhere && event.target !== field)) return;
    const [files, text] = [[...event.clipboardData.files], event.clipboardData.getData("text/plain")];
    if (!files.length && !text) return;
    event.preventDefault();
    const { value, selectionStart, selectionEnd } = field;
    open(files.length ? files : pasted(value.slice(0, selectionStart) + text + value.slice(selectionEnd)));
  });
  for (const [name, take] of Object.entries({ open, add })) {
    const picker = byId(`${name}-picker`, HTMLInputElement);
    byId(`${name}-files`).addEventListener("click", () => picker.click());
    picker.addEventListener("change", () => {
      const files = [...(picker.files ?? [])];
      picker.value = "";
      if (files.length) take(files);
    });
  }
  listenForDrops(open);
  const samples = embedded.samples.map(({ name, title, text }) =>
    h(
      "li",
      {},
      button({}, () => open([new File([text], name)]), title),
    ),
  );
  fill(byId("samples"), samples);
}

/** @param {(files: File[]) => void} open */
function listenForDrops(open) {
  const veil = byId("drop-veil");
  const accept = (/** @type {DragEvent} */ event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    veil.hidden = false;
  };
  // The veil comes up under the pointer, and a quick drop lands on it before any `dragover` does.
  document.addEventListener("dragenter", accept);
  document.addEventListener("dragover", accept);
  veil.addEventListener("dragleave", () => {
    veil.hidden = true;
  });
  document.addEventListener("drop", (event) => {
    veil.hidden = true;
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    open([...event.dataTransfer.files]);
  });
}
