// Starts the page, and switches between its tabs.

import { CheckTab } from "./check-tab.js";
import { DiagnoseTab } from "./diagnose-tab.js";
import { byId, fill, h } from "./dom.js";
import { Engine, reason } from "./engine.js";
import { listenForLogs } from "./intake.js";

const TABS = ["diagnose", "check"];

/** @param {string} chosen */
function showTab(chosen) {
  for (const name of TABS) {
    byId(name).hidden = name !== chosen;
    byId(`${name}-tab`).ariaSelected = String(name === chosen);
    byId(`${name}-tab`).tabIndex = name === chosen ? 0 : -1;
  }
}

for (const [index, name] of TABS.entries()) {
  const [tab, other] = [byId(`${name}-tab`), TABS[1 - index]];
  tab.addEventListener("click", () => showTab(name));
  tab.addEventListener("keydown", ({ key }) => {
    if (key !== "ArrowLeft" && key !== "ArrowRight") return;
    showTab(other);
    byId(`${other}-tab`).focus();
  });
}

async function start() {
  const engine = new Engine();
  const catalogue = await engine.ask("catalogue", {});
  fill(
    byId("gpus"),
    catalogue.gpus.map((name) => h("option", { value: name })),
  );
  const packages = catalogue.packages.map(([name, title]) =>
    h("option", { value: name, selected: name === "torch" }, title),
  );
  fill(byId("check-drawn"), packages);
  fill(byId("edition"), `The compatibility database is that of ${catalogue.date}.`);

  const check = new CheckTab(catalogue);
  const diagnose = new DiagnoseTab(engine, catalogue, (environment) => {
    showTab("check");
    check.open(environment);
  });
  listenForLogs(
    (files) => {
      showTab("diagnose");
      diagnose.open(files);
    },
    (files) => diagnose.add(files),
  );
  byId("main").inert = false;
  byId("paste").focus();
}

start().catch((error) => fill(byId("unstarted"), reason(error)));
