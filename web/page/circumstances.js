// What a report tells beyond the cause: the line, the rank and the tests, the run, and the facts.

import { commands, folded } from "./advice.js";
import { h, prose } from "./dom.js";

/** @import { Child } from "./dom.js" */
/** @import { Environment, Incident, Report } from "./types" */

const MOST_NAMED = 8;

/** @param {[label: string, content: Child][]} rows */
function table(rows) {
  const filled = rows.filter(([, content]) => content);
  return (
    filled.length > 0 &&
    h(
      "dl",
      {},
      filled.map(([label, content]) => [h("dt", {}, label), h("dd", {}, content)]),
    )
  );
}

/** @param {(string | number)[]} items */
function listed(items) {
  const more = items.length - MOST_NAMED;
  return items.slice(0, MOST_NAMED).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

/** @param {Incident} incident */
export function whereabouts({ location, culprit, victims, tests, reproduce }) {
  const frame = location && [
    h("code", {}, location.file, location.line && `:${location.line}`),
    location.function && location.function !== "<module>" && `, in ${location.function}`,
    location.statement && h("pre", { class: "statement" }, location.statement),
    location.caveat && h("p", { class: "risk" }, prose(location.caveat)),
  ];
  const rank = culprit && [
    `Rank ${culprit.rank}`,
    culprit.host && culprit.host !== "localhost" && ` on ${culprit.host}`,
    culprit.gpu !== undefined && ` (GPU ${culprit.gpu})`,
    `: ${culprit.why}.`,
    victims && ` ${victims.length > 1 ? "Ranks" : "Rank"} ${listed(victims)} only waited for it.`,
  ];
  return table([
    ["Your line", frame],
    ["Culprit", rank],
    [tests?.length === 1 ? "Test" : "Tests", tests && h("code", {}, listed(tests))],
    ["Reproduce", commands(reproduce)],
  ]);
}

/** @param {Report} report */
export function account({ run, flaky }) {
  const { last_step: step, last_loss: loss, silence_seconds: silence } = run;
  const { last_checkpoint: whole, unfinished_checkpoint: open } = run;
  const warning = open && `Do not resume from ${open.path}: nothing shows that it was finished (line ${open.line}).`;
  return table([
    ["Last step", step !== undefined && String(step)],
    ["Last loss", loss !== undefined && String(loss)],
    ["No progress for", silence && (silence < 120 ? `${silence} seconds` : `${Math.floor(silence / 60)} minutes`)],
    ["Failed at", run.died_at],
    ["Checkpoint", whole && [h("code", {}, whole.path), ` is the last complete one (line ${whole.line}).`]],
    ["Unfinished", warning && h("p", { class: "risk" }, warning)],
    ["Flaky", flaky && `${listed(flaky)} failed, then passed when run again.`],
  ]);
}

/** @param {Environment} environment */
export function facts({ gpus, driver, driver_cuda, toolkit, cudnn, python, os, packages }) {
  const cards = gpus.map(
    (it) => it.name + (it.compute_capability ? ` (compute capability ${it.compute_capability})` : ""),
  );
  const versions = Object.entries(packages).map(([name, it]) => `${name} ${it.version}`);
  const isLong = versions.length > MOST_NAMED;
  return [
    table([
      ["GPU", cards.join(", ")],
      ["Driver", [driver, driver_cuda && `up to CUDA ${driver_cuda}`].filter(Boolean).join(", ")],
      ["CUDA toolkit", toolkit],
      ["cuDNN", cudnn],
      ["Python", python],
      ["System", os],
      ["Packages", !isLong && versions.join(", ")],
    ]),
    isLong && folded("Packages", versions),
  ];
}
