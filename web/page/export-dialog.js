// The dialog that shows a text to copy or save.

import { copy } from "./advice.js";
import { byId, fill, h } from "./dom.js";
import { reason } from "./engine.js";

export class ExportDialog {
  #dialog = byId("export", HTMLDialogElement);
  #text = byId("export-text", HTMLTextAreaElement);
  #buttons = [byId("export-copy", HTMLButtonElement), byId("export-save", HTMLButtonElement)];
  #file = "";

  /** @param {() => void} onClose */
  constructor(onClose) {
    const [copyButton, saveButton] = this.#buttons;
    copyButton.addEventListener("click", () => copy(copyButton, this.#text.value, () => this.#text.select()));
    saveButton.addEventListener("click", () => {
      const href = URL.createObjectURL(new Blob([this.#text.value]));
      h("a", { href, download: this.#file }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    });
    byId("export-close").addEventListener("click", () => this.close());
    // The event comes late, and the dialog may be open again by then.
    this.#dialog.addEventListener("close", () => this.#dialog.open || onClose());
  }

  close() {
    this.#dialog.close();
  }

  /**
   * @param {{ title: string, advice: string, file: string }} about
   * @param {(onProgress: (share: number) => void) => string | Promise<string>} make
   */
  async open({ title, advice, file }, make) {
    const note = byId("export-note");
    fill(byId("export-title"), title);
    fill(note, "Reading the log…");
    this.#file = file;
    this.#set("");
    this.#dialog.showModal();
    try {
      this.#set(await make((share) => fill(note, `Reading the log… ${Math.round(share * 100)}%`)));
      fill(note, advice);
      this.#buttons[0].focus();
    } catch (error) {
      fill(note, h("span", { class: "error", role: "alert" }, reason(error)));
    }
  }

  /** @param {string} text */
  #set(text) {
    this.#text.value = text;
    for (const button of this.#buttons) button.disabled = !text;
  }
}
