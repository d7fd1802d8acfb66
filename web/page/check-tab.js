// The second tab: checks the set-up in its form whenever that changes.

import { fixes, folded, headline, list, section } from "./advice.js";
import { announce, button, byId, complain, fill, h, prose } from "./dom.js";
import { Engine, Refusal, reason } from "./engine.js";
import { drawReleases } from "./release-grid.js";

/** @import { Catalogue, Check, Environment, Pair } from "./types" */

const FACTS = ["gpu", "driver", "os", "python", "toolkit", "cudnn", "gcc", "installer"];
/** Blanks part requirements, except around an operator or a comma. */
const BETWEEN_SPECS = /(?<![=<>~!,@\s])\s+(?![=<>~!,@\s])/;
/** Long enough that half of a version is not refused while it is typed. */
const PAUSE = 400;
const VERDICTS = /** @type {const} */ ({
  compatible: ["good", "Compatible"],
  incompatible: ["bad", "Incompatible"],
  unknown: ["doubt", "Unknown"],
});
const EXAMPLE = { gpu: "RTX 5090", driver: "570.86", packages: "torch==2.6.0\ntorchvision==0.21.0" };

const field = (/** @type {string} */ name) => /** @type {HTMLInputElement} */ (byId(`check-${name}`));
const value = (/** @type {string} */ name) => field(name).value.trim();
const specs = () => value("packages").split(BETWEEN_SPECS).filter(Boolean);

/**
 * A package's distributions start with its name, as `cupy-cuda12x` does.
 * @type {(name: string, spec: string) => boolean}
 */
const isOf = (name, spec) => spec.toLowerCase().split(/[^a-z]/, 1)[0] === name.split("-")[0];

export class CheckTab {
  #engine = new Engine();
  #form = byId("check-form", HTMLFormElement);
  #drawn = byId("check-drawn", HTMLSelectElement);
  #catalogue;
  /** @type {string | undefined} */
  #followed;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /** @param {Catalogue} catalogue */
  constructor(catalogue) {
    this.#catalogue = catalogue;
    this.#form.addEventListener("input", () => {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#update(), PAUSE);
    });
    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#set({});
    });
    this.#drawn.addEventListener("change", () => this.#update());
    byId("check-example").addEventListener("click", () => this.#set(EXAMPLE));
  }

  /**
   * Takes over the facts of a diagnosis.
   * @param {Environment} environment
   */
  open({ gpus, driver, os, python, toolkit, cudnn, packages }) {
    const pins = Object.entries(packages).flatMap(([name, it]) =>
      this.#packageOf(name) ? `${name}==${it.version}` : [],
    );
    this.#form.reset();
    this.#set({ gpu: gpus[0]?.name, driver, os, python, toolkit, cudnn, packages: pins.join("\n") });
  }

  /** @param {string} spec */
  #packageOf(spec) {
    return this.#catalogue.packages.find(([name]) => isOf(name, spec))?.[0];
  }

  /** The picture turns to the form's first framework when that changes, and is otherwise the reader's choice. */
  #followPackages() {
    const names = specs().flatMap((it) => this.#packageOf(it) ?? []);
    if (names.length && names[0] !== this.#followed) this.#drawn.value = names[0];
    this.#followed = names[0];
  }

  /** @param {Record<string, string | undefined>} values */
  async #set(values) {
    for (const [name, text] of Object.entries(values)) if (text !== undefined) field(name).value = text;
    if (await this.#update()) byId("check-result").querySelector("h2")?.focus();
  }

  /**
   * Fills the form from a fix's arguments.
   * @param {string[]} args
   */
  #apply(args) {
    const isValue = (/** @type {number} */ index) => args[index - 1]?.startsWith("--");
    const facts = args.flatMap((it, index) => (isValue(index) ? [[args[index - 1].slice(2), it]] : []));
    const packages = args.filter((it, index) => !it.startsWith("--") && !isValue(index)).join("\n");
    this.#set({ ...Object.fromEntries(facts), packages, requirements: "" });
  }

  /** Returns whether the form could be checked. */
  async #update() {
    clearTimeout(this.#timer);
    this.#followPackages();
    const facts = FACTS.filter(value).map((name) => /** @type {Pair} */ ([name, value(name)]));
    const request = { facts, packages: specs(), requirements: field("requirements").value, drawn: this.#drawn.value };
    const [result, picture] = [byId("check-result"), byId("releases")];
    const names = [...FACTS, "packages", "requirements"];
    const hasMachine = Boolean(value("gpu") || value("driver"));
    const isEmpty = !names.some((name) => name !== "os" && name !== "installer" && value(name));
    const outcome = await this.#engine.ask("check", request).catch((/** @type {Error} */ error) => error);
    const culprit = outcome instanceof Refusal && outcome.field;
    for (const name of names) complain(field(name), name === culprit ? reason(outcome) : undefined);
    byId("check-empty").hidden = !isEmpty;
    byId("releases-section").hidden = isEmpty || outcome instanceof Error;
    if (outcome instanceof Error) {
      if (culprit) field(culprit).closest("details")?.setAttribute("open", "");
      fill(result, headline("doubt", "Not checked"), h("p", { class: "lead" }, prose(reason(outcome))));
      return false;
    }
    fill(result, !isEmpty && this.#verdict(outcome.check));
    if (!isEmpty) announce(VERDICTS[outcome.check.verdict][1]);
    const use = (/** @type {string} */ spec) => {
      const others = specs().filter((it) => !isOf(request.drawn, it));
      this.#set({ packages: [spec, ...others].join("\n") });
    };
    if (hasMachine) drawReleases(picture, outcome.releases, request.packages, use);
    else fill(picture, h("p", { class: "dim" }, "Give a GPU or a driver to see which releases run on it."));
    return true;
  }

  /** @param {Check} check */
  #verdict({ verdict, conflicts, unknown, fixes: repairs, holds, notes }) {
    const [tone, title] = VERDICTS[verdict];
    const broken = conflicts.map((it) => [
      h("p", {}, prose(it.why), " ", h("code", { class: "dim" }, it.cause)),
      h("p", { class: "source" }, `Source: ${it.source}`),
    ]);
    const lacking = unknown.map((it) => it.why + (it.nearest.length ? ` Nearest: ${it.nearest.join(", ")}.` : ""));
    const heading = headline(tone, title);
    const showPicture = () => {
      byId("releases-section").scrollIntoView();
      this.#drawn.focus();
    };
    if (repairs.length) heading.append(button({ class: "link" }, showPicture, "What does run?"));
    return [
      heading,
      ...notes.map((note) => h("p", { class: "notice" }, prose(note))),
      section("Conflicts", list(broken)),
      section("Not in the database", list(lacking)),
      fixes(repairs, ({ args }) => args && button({ class: "link" }, () => this.#apply(args), "Check this set-up")),
      verdict === "compatible" ? section("What holds", list(holds.map(prose))) : folded("What holds", holds.map(prose)),
    ];
  }
}
