// A report: one incident and one of its causes at a time, with that cause's evidence lit in the log.

import { fixes, folded, headline, list, section } from "./advice.js";
import { account, facts, whereabouts } from "./circumstances.js";
import { button, byId, fill, h, prose } from "./dom.js";
import { pairForm, question } from "./questions.js";

/** @import { Child } from "./dom.js" */
/** @import { LogView } from "./log-view.js" */
/** @import { Answerer } from "./questions.js" */
/** @import { Cause, Environment, Evidence, Incident, Place, Report } from "./types" */

const UNEXPLAINED = "An error that logdoc cannot explain";
/** @type {Record<string, string>} */
const ACTIONS = {
  "fix-environment": "Fix the environment",
  "fix-code": "Fix the code",
  "fix-data": "Fix the data",
  resize: "Resize the job",
  retry: "Run it again",
  "restart-container": "Restart the container",
  "drain-node": "Drain the node",
  investigate: "Investigate",
};

const percent = (/** @type {Cause} */ cause) => `${Math.round(cause.confidence * 100)}%`;

/**
 * Hedged as the text report is.
 * @param {Report} report
 * @param {Incident | undefined} incident
 * @param {Cause | undefined} cause
 */
function heading(report, incident, cause) {
  if (cause && cause !== incident?.causes[0]) return headline("doubt", `Less likely: ${cause.title}`);
  if (cause && cause.confidence >= 0.8) return headline("bad", cause.title);
  if (cause)
    return headline("doubt", `${cause.confidence >= 0.5 ? "Probably" : "Unclear. Best guess"}: ${cause.title}`);
  if (incident) return headline("bad", UNEXPLAINED);
  if (report.verdict === "healthy") return headline("good", "No failure found");
  if (report.verdict !== "warning") return headline("doubt", "No diagnosis");
  if (report.warnings.length) return headline("doubt", "Nothing has failed, but the set-up has a problem");
  return headline("doubt", "The tests passed, but not at the first try");
}

export class ReportView {
  #root = byId("report");
  #log;
  #check;
  /**
   * The buttons of the lit lines, and the one that was last followed.
   * @type {HTMLButtonElement[]}
   */
  #stops = [];
  /** @type {HTMLButtonElement | undefined} */
  #followed;

  /**
   * @param {LogView} log
   * @param {(environment: Environment) => void} check Opens a set-up in the check tab.
   */
  constructor(log, check) {
    this.#log = log;
    this.#check = check;
    byId("next-evidence").addEventListener("click", () => this.#step(1));
    byId("previous-evidence").addEventListener("click", () => this.#step(-1));
    byId("back").addEventListener("click", () => this.#back());
    byId("workspace").addEventListener("keydown", (event) => {
      const isTyping = event.target instanceof Element && event.target.matches("input, textarea, select");
      if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.key === "n") this.#step(1);
      if (event.key === "p") this.#step(-1);
      if (event.key === "Escape") this.#back();
    });
  }

  clear() {
    this.#root.replaceChildren();
    this.#setStops([]);
  }

  /**
   * @param {Report} report
   * @param {Answerer} answerer
   * @param {Child} answers What the reader has already answered.
   * @param {Incident | undefined} incident
   * @param {Cause | undefined} cause
   */
  show(report, answerer, answers, incident = report.incidents[0], cause = incident?.causes[0]) {
    /** @type {(group: string, incident: Incident, cause?: Cause) => void} */
    const choose = (group, ...chosen) => {
      this.show(report, answerer, answers, ...chosen);
      this.#focus(`.${group} [aria-pressed=true]`);
    };
    const own =
      cause?.evidence ?? (incident ? [{ ...incident, text: incident.message, note: "", supports: true }] : []);
    const quotes = own.map((it) => this.#quote(it));
    const warned = report.warnings.map((warning) => warning.evidence.map((it) => this.#quote(it)));
    const environment = incident?.environment ?? report.environment;
    const action = incident && cause === incident.causes[0] && ACTIONS[incident.action];
    const isCheckable = environment.gpus.length > 0 || environment.driver;
    fill(
      this.#root,
      incidentChoice(report, incident, (it) => choose("incidents", it)),
      heading(report, incident, cause),
      cause && [
        h(
          "p",
          { class: "meta" },
          h("b", {}, `${percent(cause)} confidence`),
          h("code", {}, cause.id),
          action && h("span", {}, action),
        ),
        h("p", { class: "lead" }, prose(cause.summary.replace(cause.title, "").replace(/^[. ]+/, ""))),
      ],
      report.notes.map((note) => h("p", { class: "notice" }, prose(note))),
      incident &&
        section(
          "Ranked causes",
          ranking(incident, cause, (it) => choose("ranking", incident, it)),
        ),
      section("Evidence", quotes.length > 0 && h("div", { class: "quotes" }, quotes)),
      section("Your answers", answers),
      section(
        "To be sure",
        incident?.questions.map((it) => question(it, answerer)),
      ),
      fixes(cause?.fixes ?? []),
      incident && section("Where", whereabouts(incident)),
      section(
        "Warnings",
        report.warnings.map((it, index) => [
          h("p", {}, prose(it.summary), " ", h("code", { class: "dim" }, it.id)),
          warned[index].length > 0 && h("div", { class: "quotes" }, warned[index]),
        ]),
      ),
      section("Ruled out", list(incident?.ruled_out.map((it) => [h("code", {}, it.id), ": ", ...prose(it.why)]) ?? [])),
      section("The run", account(report)),
      section(
        "Facts found",
        facts(environment),
        pairForm("Add or correct a fact", "gpu=A100", "Add", answerer),
        isCheckable &&
          button({ class: "link" }, () => this.#check(environment), "See which releases run on this machine"),
      ),
      folded(
        "Harmless lines",
        report.harmless.map((it) => [this.#link(it, "link", placeName(it)), " ", ...prose(it.why)]),
      ),
      folded("Sources", cause?.sources ?? []),
    );
    const lit = incident ? own : report.warnings.flatMap((it) => it.evidence);
    this.#setStops(incident ? quotes : warned.flat());
    this.#log.light(lit);
    if (lit.length) this.#log.reveal(lit[0]);
  }

  /** Moves the keyboard, and so a screen reader, to the answer. */
  focus() {
    this.#root.scrollTop = 0;
    this.#focus("h2");
  }

  /** @param {string} selector */
  #focus(selector) {
    const element = this.#root.querySelector(selector);
    if (element instanceof HTMLElement) element.focus();
  }

  /** @param {HTMLButtonElement[]} stops */
  #setStops(stops) {
    [this.#stops, this.#followed] = [stops, undefined];
    byId("steps").hidden = !stops.length;
  }

  /** @param {number} direction */
  #step(direction) {
    const at = this.#followed ? this.#stops.indexOf(this.#followed) : -1;
    this.#stops.at((Math.max(at, direction < 0 ? 0 : -1) + direction) % this.#stops.length)?.click();
  }

  #back() {
    if (this.#followed) this.#followed.focus();
    else this.focus();
  }

  /** @param {Evidence} evidence */
  #quote(evidence) {
    const note = evidence.supports ? evidence.note : `against: ${evidence.note}`;
    return this.#link(evidence, evidence.supports ? "quote" : "quote against", [
      h("span", { class: "place" }, placeName(evidence)),
      h("code", {}, evidence.text),
      note && h("span", { class: "note" }, prose(note)),
    ]);
  }

  /**
   * @param {Place} place
   * @param {string} style
   * @param {Child} content
   */
  #link(place, style, content) {
    const follow = async (/** @type {HTMLButtonElement} */ self) => {
      this.#followed = self;
      const row = await this.#log.reveal(place);
      byId("log-pane").scrollIntoView({ block: "nearest" });
      row?.focus({ preventScroll: true });
    };
    return button({ class: style }, follow, content);
  }
}

/** @param {Place} place */
const placeName = ({ file, line }) => (file === undefined ? `Line ${line}` : `${file}, line ${line}`);

/**
 * @param {Report} report
 * @param {Incident | undefined} shown
 * @param {(incident: Incident) => void} choose
 */
function incidentChoice({ incidents }, shown, choose) {
  const choices = incidents.map((it, index) =>
    button(
      { class: "small", "aria-pressed": String(it === shown), title: it.causes[0]?.title ?? UNEXPLAINED },
      () => choose(it),
      `Failure ${index + 1}`,
    ),
  );
  return choices.length > 1 && h("div", { class: "incidents", role: "group", "aria-label": "Failures" }, choices);
}

/**
 * @param {Incident} incident
 * @param {Cause | undefined} shown
 * @param {(cause: Cause) => void} choose
 */
function ranking({ causes }, shown, choose) {
  const rows = causes.map((cause) => {
    const bar = h("span", { class: "bar" });
    bar.style.setProperty("--share", percent(cause));
    const parts = [h("span", {}, cause.title), bar, h("span", { class: "share" }, percent(cause))];
    return h(
      "li",
      {},
      button({ "aria-pressed": String(cause === shown) }, () => choose(cause), parts),
    );
  });
  return rows.length > 1 && h("ol", { class: "ranking" }, rows);
}
