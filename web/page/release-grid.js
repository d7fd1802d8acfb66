// The picture of which builds run: a row for each release, and a column for each CUDA.

import { list, MARKS } from "./advice.js";
import { button, fill, h, prose } from "./dom.js";

/** @import { Build, Release } from "./types" */

const FEW_RELEASES = 12;
const LOOKS = /** @type {const} */ ({
  compatible: { tone: "good", words: "runs" },
  incompatible: { tone: "bad", words: "does not run" },
  unknown: { tone: "doubt", words: "cannot be judged" },
});
/** @type {Record<string, [rows: number, columns: number]>} */
const MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

const runs = (/** @type {Build} */ build) => build.verdict === "compatible";

/**
 * Draws the newest releases, down to a few that run and any that is asked for, or with `isWhole` all of them.
 * @param {HTMLElement} root
 * @param {Release[]} releases
 * @param {string[]} specs The requirements in the form.
 * @param {(spec: string) => void} use
 */
export function drawReleases(root, releases, specs, use, isWhole = false) {
  if (!releases.length) return fill(root, h("p", { class: "dim" }, "It has no CUDA build for this system."));
  const newest = releases.findIndex((it) => it.builds.some(runs));
  const isAsked = (/** @type {Build} */ build) => specs.includes(build.spec);
  const asked = releases.findIndex((it) => it.builds.some(isAsked));
  const shown = isWhole ? releases : releases.slice(0, Math.max(FEW_RELEASES, newest + 3, asked + 1));
  const working = releases[newest]?.builds.filter(runs) ?? [];
  const best = working.find((it) => it.is_default) ?? working.at(-1);
  const detail = h("div", { class: "detail" });
  const table = grid(shown, releases[asked]?.builds.find(isAsked) ?? best ?? shown[0].builds[0], (build) => {
    const { tone, words } = LOOKS[build.verdict];
    fill(
      detail,
      h("p", {}, h("code", {}, build.spec), " ", h("b", { class: tone }, words)),
      build.is_default && h("p", { class: "dim" }, "A plain pip install of this release brings it."),
      list(reasons(build).map(prose)),
      button({ class: "small" }, () => use(build.spec), "Check this build"),
    );
  });
  const showAll = () => {
    drawReleases(root, releases, specs, use, true);
    root.querySelectorAll("tbody tr")[shown.length].querySelector("button")?.focus();
  };
  const legend = Object.values(LOOKS).map(({ tone, words }) => h("li", {}, swatch(tone, MARKS[tone]), words));
  const hasDefault = shown.some((it) => it.builds.some((build) => build.is_default));
  fill(
    root,
    h("p", {}, best ? ["The newest that runs is ", h("code", {}, best.spec), "."] : "No build is known to run."),
    h("ul", { class: "legend" }, legend, hasDefault && h("li", {}, swatch("default", ""), "PyPI's default")),
    h("div", { class: "picture" }, h("div", { class: "scroller" }, table), detail),
    shown.length < releases.length && button({ class: "link" }, showAll, `Show all ${releases.length} releases`),
  );
}

/** @type {(style: string, mark: string) => HTMLElement} */
const swatch = (style, mark) => h("span", { class: `cell ${style}`, "aria-hidden": "true" }, mark);

/** @param {Build} build */
const reasons = (build) => (build.reasons.length ? build.reasons : ["The database knows of no conflict."]);

/**
 * The table is one stop for the Tab key, and the arrows move within it.
 * @param {Release[]} releases
 * @param {Build} first
 * @param {(build: Build) => void} describe
 */
function grid(releases, first, describe) {
  const cudas = [...new Set(releases.flatMap((it) => it.builds.map((build) => build.cuda)))];
  cudas.sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  /** @type {HTMLButtonElement | undefined} */
  let chosen;
  const cell = (/** @type {Build} */ build) => {
    const { tone, words } = LOOKS[build.verdict];
    const label = `${build.spec} ${words}: ${reasons(build).join("; ")}`;
    const style = `cell ${tone}${build.is_default ? " default" : ""}`;
    const choose = (/** @type {HTMLButtonElement} */ self) => {
      if (chosen) chosen.tabIndex = -1;
      chosen = self;
      self.tabIndex = 0;
      describe(build);
    };
    const element = button({ class: style, tabindex: -1, "aria-label": label, title: label }, choose, MARKS[tone]);
    element.addEventListener("focus", () => choose(element));
    if (build === first) choose(element);
    return element;
  };
  const cells = releases.map(({ builds }) => cudas.map((cuda) => builds.filter((it) => it.cuda === cuda).map(cell)[0]));
  const head = [h("th", { scope: "col" }, "CUDA"), ...cudas.map((cuda) => h("th", { scope: "col" }, cuda))];
  const rows = releases.map(({ version }, row) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, version),
      cells[row].map((it) => h("td", {}, it)),
    ),
  );
  const table = h(
    "table",
    { role: "grid", "aria-label": "Builds, by release and CUDA version" },
    h("thead", {}, h("tr", {}, head)),
    h("tbody", {}, rows),
  );
  table.addEventListener("keydown", (event) => {
    const row = cells.findIndex((it) => chosen && it.includes(chosen));
    if (!(event.key in MOVES) || !chosen) return;
    event.preventDefault();
    const [down, right] = MOVES[event.key];
    const column = cells[row].indexOf(chosen);
    // Most places are empty, so an arrow leads to the nearest build in its direction.
    const ahead = (cells[row + down] ?? [])
      .map((element, index) => ({ element, distance: index - column }))
      .filter(({ element, distance }) => element && (down || distance * right > 0));
    ahead.sort((a, b) => Math.abs(a.distance) - Math.abs(b.distance))[0]?.element.focus();
  });
  return table;
}
