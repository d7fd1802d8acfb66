// The filters, charts and lists of logs of a triage's page. Log text reaches the document only as text.

/**
 * @typedef {object} Data
 * @property {{cause: string, action: string, isNew: boolean, words: string}[]} groups In the page's order.
 * @property {[number | null, string | null, string | null, string | null, number | null, number | null][]} jobs
 *   Group, time, host, path, line and rank. A job that passed has no group.
 */
/** @typedef {(typeof jobs)[number]} Job */

const MOST_BARS = 10;
const MOST_COLUMNS = 60;
/** How many groups, or logs of a group, appear at a time. */
const BATCH = 50;
const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
/** @type {[number, string][]} */
const STEPS = [
  [MINUTE, "minute"],
  [10 * MINUTE, "10 minutes"],
  [HOUR, "hour"],
  [6 * HOUR, "6 hours"],
  [DAY, "day"],
  [7 * DAY, "week"],
];

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 */
function find(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) throw new Error(`The page has no #${id}.`);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/**
 * @template K
 * @param {Job[]} some
 * @param {(job: Job) => K | null | undefined} keyOf A job without a key is left out.
 */
function sortedInto(some, keyOf) {
  /** @type {Map<K, Job[]>} */
  const piles = new Map();
  for (const job of some) {
    const key = keyOf(job);
    if (key === null || key === undefined) continue;
    const pile = piles.get(key) ?? [];
    pile.push(job);
    piles.set(key, pile);
  }
  return piles;
}

/** @type {Data} */
const data = JSON.parse(find("data", HTMLElement).textContent ?? "");
const groups = Array.from(find("groups", HTMLElement).querySelectorAll("details"), (element, index) => ({
  ...data.groups[index],
  element,
  share: make("span", "dim"),
  count: 0,
}));
const jobs = data.jobs.map(([index, time, host, path, line, rank]) => {
  const group = index === null ? null : groups[index];
  // A log's time has no zone. Read and written as UTC, it is shown as the log gave it.
  const instant = Date.parse(`${time?.replace(" ", "T")}Z`);
  return { group, time, host, path, line, rank, instant, words: `${path} ${host ?? ""}`.toLowerCase() };
});
const failed = jobs.filter((job) => job.group);
const hasPassing = failed.length < jobs.length;
const byHost = sortedInto(jobs, (job) => job.host);
const filters = {
  text: find("text", HTMLInputElement),
  cause: find("cause", HTMLSelectElement),
  action: find("action", HTMLSelectElement),
  host: find("host", HTMLSelectElement),
  isNew: find("new", HTMLInputElement),
};
const moreGroups = make("button", "");
/** The jobs of each group that pass the filters. */
let chosen = sortedInto(failed, (job) => job.group);

function matching() {
  const terms = filters.text.value.toLowerCase().split(/\s+/);
  const [cause, action, host] = [filters.cause.value, filters.action.value, filters.host.value];
  const onlyNew = filters.isNew.checked;
  return failed.filter(
    ({ group, ...job }) =>
      group &&
      (!cause || group.cause === cause) &&
      (!action || group.action === action) &&
      (!host || job.host === host) &&
      (!onlyNew || group.isNew) &&
      terms.every((term) => job.words.includes(term) || group.words.includes(term)),
  );
}

/**
 * A bar for the failed jobs, over one for all.
 * @param {"width" | "height"} side
 * @param {number} count
 * @param {number} all
 * @param {number} most
 */
function bar(side, count, all, most) {
  const parts = Object.entries({ all, failed: count }).map(([name, value]) => {
    const part = make("span", name);
    part.style[side] = value ? `max(2px, ${(100 * value) / most}%)` : "0";
    return part;
  });
  return make("span", "track", ...parts);
}

/**
 * Draws the largest piles, each as a button that sets or clears `filter`.
 * @param {HTMLElement} chart
 * @param {HTMLSelectElement} filter
 * @param {Map<string, Job[]>} piles
 * @param {Map<string, Job[]> | null} wholes What the piles are parts of.
 */
function drawBars(chart, filter, piles, wholes) {
  const bars = Array.from(piles, ([name, pile]) => ({ name, count: pile.length, all: wholes?.get(name)?.length ?? 0 }));
  const shown = bars.sort((a, b) => b.count - a.count).slice(0, MOST_BARS);
  const most = Math.max(...shown.map((it) => it.all || it.count));
  const rows = shown.map(({ name, count, all }) => {
    const figure = make("span", "", all ? `${count} of ${all}` : `${count}`);
    const row = make("button", "row", make("span", "", name), bar("width", count, all, most), figure);
    row.value = name;
    row.setAttribute("aria-pressed", String(filter.value === name));
    row.addEventListener("click", () => {
      filter.value = filter.value === name ? "" : name;
      update();
      // The row has been drawn anew, and the keyboard would lose its place.
      (Array.from(chart.querySelectorAll("button")).find((it) => it.value === name) ?? filter).focus();
    });
    return row;
  });
  chart.replaceChildren(...rows);
  if (bars.length > MOST_BARS) chart.append(make("p", "dim", `and ${bars.length - MOST_BARS} more`));
  if (bars.length === 0) chart.append(make("p", "dim", `No matching job names a ${filter.id}.`));
}

/** @param {Job[]} some */
function drawTimes(some) {
  const chart = find("by-time", HTMLElement);
  // The axis spans all failures, so that it stays put while the filters change.
  const instants = failed.map((job) => job.instant).filter(Number.isFinite);
  if (instants.length === 0) return chart.replaceChildren(make("p", "dim", "No failed job has a time."));
  const [first, last] = [Math.min, Math.max].map((pick) => instants.reduce((a, b) => pick(a, b)));
  const least = (last - first) / MOST_COLUMNS;
  const days = Math.ceil(least / DAY);
  const [step, unit] = STEPS.find(([length]) => length >= least) ?? [days * DAY, `${days} days`];
  const columnOf = (/** @type {Job} */ job) => Math.floor(job.instant / step) - Math.floor(first / step);
  const startOf = (/** @type {number} */ column) =>
    new Date((Math.floor(first / step) + column) * step)
      .toISOString()
      .slice(0, step < DAY ? 16 : 10)
      .replace("T", " ");
  const [parts, wholes] = [some, hasPassing ? jobs.filter(isOnChosenHost) : []].map((it) => sortedInto(it, columnOf));
  const counts = Array.from({ length: Math.floor(last / step) - Math.floor(first / step) + 1 }, (_, column) =>
    [parts, wholes].map((it) => it.get(column)?.length ?? 0),
  );
  const most = Math.max(...counts.flat());
  const columns = counts.map(([count, all], index) => {
    const column = bar("height", count, all, most);
    column.title = `${startOf(index)}: ${count}${hasPassing ? ` of ${all}` : ""} failed`;
    column.setAttribute("role", "img");
    return column;
  });
  const legend = `${hasPassing ? "Failed against all jobs" : "Failed jobs"} per ${unit}, up to ${most}`;
  const axis = [startOf(0), legend, startOf(counts.length)].map((text) => make("span", "", text));
  chart.replaceChildren(make("div", "columns", ...columns), make("p", "axis dim", ...axis));
}

/** @param {Job} job */
function isOnChosenHost(job) {
  return !filters.host.value || job.host === filters.host.value;
}

/** @param {(typeof groups)[number]} group */
function listLogs(group) {
  const logs = chosen.get(group) ?? [];
  const heads = ["Log and line", "Host", "Rank", "Time"].map((name) => make("th", "", name));
  const [rows, more] = [make("tbody", ""), make("button", "")];
  const addBatch = () => {
    for (const { path, line, host, rank, time } of logs.slice(rows.rows.length, rows.rows.length + BATCH)) {
      const cells = [make("code", "", `${path}:${line}`), host ?? "", `${rank ?? ""}`, time ?? ""];
      rows.append(make("tr", "", ...cells.map((cell) => make("td", "", cell))));
    }
    more.textContent = `More logs (${logs.length - rows.rows.length} left)`;
    more.hidden = rows.rows.length === logs.length;
  };
  more.addEventListener("click", addBatch);
  addBatch();
  const table = make("table", "", make("thead", "", make("tr", "", ...heads)), rows);
  group.element.querySelector(".logs")?.replaceChildren(table, more);
}

/** @param {number} most How many to show, of those with the most matching jobs. */
function showGroups(most) {
  const counted = groups.map((group) => ({ group, count: chosen.get(group)?.length ?? 0 }));
  const shown = counted.sort((a, b) => b.count - a.count).slice(0, Math.min(most, chosen.size));
  find("groups", HTMLElement).replaceChildren(...shown.map((it) => it.group.element));
  for (const { group, count } of shown) {
    group.share.textContent = count < group.count ? `${group.action} · ${count} matching` : group.action;
    if (group.element.open) listLogs(group);
  }
  moreGroups.textContent = `More problems (${chosen.size - most} left)`;
  moreGroups.hidden = chosen.size <= most;
  moreGroups.onclick = () => showGroups(most + BATCH);
}

function update() {
  const some = matching();
  chosen = sortedInto(some, (job) => job.group);
  find("status", HTMLElement).textContent =
    `Showing ${some.length} of ${failed.length} failed jobs, in ${chosen.size} of ${groups.length} problems.`;
  const [causes, hosts] = [sortedInto(some, (job) => job.group?.cause), sortedInto(some, (job) => job.host)];
  drawBars(find("by-cause", HTMLElement), filters.cause, causes, null);
  drawBars(find("by-host", HTMLElement), filters.host, hosts, hasPassing ? byHost : null);
  drawTimes(some);
  showGroups(BATCH);
}

/**
 * @param {HTMLSelectElement} filter
 * @param {(job: Job) => string | null | undefined} keyOf
 */
function offer(filter, keyOf) {
  const names = Array.from(sortedInto(failed, keyOf).keys()).sort(new Intl.Collator("en", { numeric: true }).compare);
  for (const name of names) filter.append(new Option(name, name));
}

for (const group of groups) {
  group.count = chosen.get(group)?.length ?? 0;
  group.words = group.words.toLowerCase();
  group.element.querySelector("summary")?.append(" ", group.share);
  group.element.addEventListener("toggle", () => group.element.open && listLogs(group));
}
offer(filters.cause, (job) => job.group?.cause);
offer(filters.action, (job) => job.group?.action);
offer(filters.host, (job) => job.host);
filters.isNew.disabled = !groups.some((group) => group.isNew);
const form = find("filters", HTMLFormElement);
form.addEventListener("input", update);
form.addEventListener("submit", (event) => event.preventDefault());
// The fields are cleared only after this event.
form.addEventListener("reset", () => setTimeout(update));
find("groups", HTMLElement).after(moreGroups);
find("controls", HTMLElement).hidden = false;
update();
