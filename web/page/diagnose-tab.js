// The first tab: holds the inputs and the answers, and has them analysed whenever they change.

import { button, byId, complain, fill, h } from "./dom.js";
import { Engine, reason } from "./engine.js";
import { ExportDialog } from "./export-dialog.js";
import { LogText } from "./log-text.js";
import { LogView } from "./log-view.js";
import { ReportView } from "./report-view.js";

/** @import { Catalogue, Environment, Pair, Report } from "./types" */
/** @typedef {{ name: string, blob: Blob, command?: string, texts?: LogText[] }} Input `command` printed it. */
/** @typedef {{ inputs: Input[], assumptions: Pair[] }} Case */

const REPLY = {
  title: "Reply for a forum",
  advice: "Markdown, with secrets, user names, hosts and addresses replaced. Read it before you post it.",
  file: "logdoc.md",
};
const JSON_REPORT = {
  title: "JSON report",
  advice: "What logdoc --format json prints. Secrets are masked, but names and addresses are not.",
  file: "logdoc.json",
};

export class DiagnoseTab {
  #engine;
  #redactor = new Engine();
  #dialog = new ExportDialog(() => this.#redactor.cancel());
  #log = new LogView();
  #view;
  #catalogue;
  /**
   * The case that is shown, with its reports.
   * @type {Case & { json: string, markdown: string }}
   */
  #shown = { inputs: [], assumptions: [], json: "", markdown: "" };

  /**
   * @param {Engine} engine
   * @param {Catalogue} catalogue
   * @param {(environment: Environment) => void} check
   */
  constructor(engine, catalogue, check) {
    this.#engine = engine;
    this.#catalogue = catalogue;
    this.#view = new ReportView(this.#log, check);
    byId("new-log").addEventListener("click", () => {
      this.#reset(false);
      byId("paste").focus();
    });
    byId("show-json").addEventListener("click", () => this.#dialog.open(JSON_REPORT, () => this.#shown.json));
    byId("show-reply").addEventListener("click", () => {
      const { inputs, markdown: text } = this.#shown;
      const [names, blobs] = [inputs.map((it) => it.name), inputs.map((it) => it.blob)];
      this.#dialog.open(REPLY, (onProgress) => this.#redactor.ask("redact", { names, text }, blobs, onProgress));
    });
  }

  /** @param {File[]} files */
  open(files) {
    this.#reset(true);
    byId("report").focus();
    this.add(files);
  }

  /** @param {File[]} files */
  add(files) {
    const inputs = [...this.#shown.inputs];
    for (const blob of files) inputs.push({ name: unusedName(blob.name, inputs), blob });
    this.#change({ inputs });
  }

  /** @param {boolean} hasLog */
  #reset(hasLog) {
    this.#engine.cancel();
    this.#dialog.close();
    this.#shown = { inputs: [], assumptions: [], json: "", markdown: "" };
    const field = byId("paste", HTMLTextAreaElement);
    field.value = "";
    complain(field);
    byId("start").hidden = hasLog;
    byId("workspace").hidden = !hasLog;
    this.#log.show([]);
    this.#view.clear();
  }

  /** @param {Partial<Case>} change */
  #change(change) {
    this.#analyse(change).catch((error) => fill(byId("failure"), reason(error)));
  }

  /**
   * A change that is refused leaves the case as it was.
   * @param {Partial<Case>} change
   */
  async #analyse(change) {
    const { inputs, assumptions } = { ...this.#shown, ...change };
    const texts = () => inputs.flatMap((it) => it.texts ?? []);
    fill(byId("failure"));
    try {
      for (const input of inputs.filter((it) => !it.texts)) {
        const onProgress = this.#progress(`Reading ${input.name}`);
        const unpacked = await this.#engine.ask("unpack", { name: input.name }, [input.blob], onProgress);
        input.texts = unpacked.texts.map((text) => new LogText(unpacked, text));
      }
      if (!this.#shown.json) this.#log.show(texts());
      const [names, blobs] = [inputs.map((it) => it.name), inputs.map((it) => it.blob)];
      const reports = await this.#engine.ask("diagnose", { names, assumptions }, blobs, this.#progress("Analysing"));
      this.#shown = { inputs, assumptions, ...reports };
    } finally {
      this.#progress("");
    }
    this.#log.show(texts());
    this.#draw(JSON.parse(this.#shown.json));
  }

  /**
   * Shows a stage of the work, or with no label that it is over.
   * @param {string} label
   */
  #progress(label) {
    const bar = byId("progress", HTMLProgressElement);
    fill(byId("stage"), label && `${label}…`);
    bar.hidden = !label;
    bar.removeAttribute("value");
    byId("report").ariaBusy = String(Boolean(label));
    for (const id of ["add-files", "show-reply", "show-json"]) {
      byId(id, HTMLButtonElement).disabled = !this.#shown.json;
    }
    return (/** @type {number} */ share) => {
      bar.value = share;
    };
  }

  /** @param {Report} report */
  #draw(report) {
    const { inputs, assumptions } = this.#shown;
    const without = (/** @type {string} */ name) => assumptions.filter((it) => it[0] !== name);
    /** @type {import("./questions.js").Answerer} */
    const answerer = {
      facts: this.#catalogue.facts,
      assume: (name, value) => this.#analyse({ assumptions: [...without(name), [name, value]] }),
      addOutput: (command, output) => {
        const input = { name: unusedName("pasted output", inputs), blob: new Blob([output]), command };
        return this.#analyse({ inputs: [...inputs, input] });
      },
    };
    /** @type {(text: string, change: Partial<Case>, remark?: string | false) => HTMLElement} */
    const answer = (text, change, remark) =>
      h(
        "li",
        {},
        h("span", {}, h("code", {}, text), remark && h("span", { class: "risk" }, remark)),
        button({ class: "small", "aria-label": `Remove ${text}` }, () => this.#change(change), "Remove"),
      );
    const asked = report.incidents.flatMap((it) => it.questions).map((it) => it.command);
    const answers = [
      ...assumptions.map(([name, value]) => answer(`${name}=${value}`, { assumptions: without(name) })),
      ...inputs.flatMap((input) => {
        if (!input.command) return [];
        const remark = asked.includes(input.command) && "It was read, but the question is still open.";
        return answer(`output of ${input.command}`, { inputs: inputs.filter((it) => it !== input) }, remark);
      }),
    ];
    this.#view.show(report, answerer, answers.length > 0 && h("ul", { class: "answers" }, answers));
    this.#view.focus();
  }
}

/**
 * Evidence names its file, so no two may share a name.
 * @param {string} name
 * @param {Input[]} inputs
 */
function unusedName(name, inputs) {
  const taken = new Set(inputs.map((it) => it.name));
  let unused = name;
  for (let number = 2; taken.has(unused); number++) unused = `${name} (${number})`;
  return unused;
}
