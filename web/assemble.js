// Joins the bundled scripts, the style, the engine and the samples into one page. `build` runs this.

import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

const SAMPLES = [
  ["out-of-memory-behind-timeouts.log", "A distributed job times out"],
  ["extension-wrong-architecture.log", "No kernel image is available"],
  ["extension-ninja-nvcc-fatal.log", "An extension will not build"],
  ["pytest-many-failures.log", "A test suite fails on the GPU"],
];

const [bundled, engine, out] = process.argv.slice(2);
const own = (/** @type {string} */ path) => readFileSync(new URL(path, import.meta.url), "utf8");
const [script, worker, style] = ["main.js", "worker.js", "style.css"].map((name) =>
  readFileSync(join(bundled, name), "utf8"),
);
const hash = (/** @type {string} */ text) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

/** @type {import("./page/types").Embedded} */
const embedded = {
  worker,
  engine: gzipSync(readFileSync(engine), { level: 9 }).toString("base64"),
  samples: SAMPLES.map(([name, title]) => ({ name, title, text: own(`../corpus/${name}`) })),
};
const policy = [
  "default-src 'none'",
  `script-src ${hash(script)} 'wasm-unsafe-eval'`,
  `style-src ${hash(style)}`,
  "worker-src blob:",
  "img-src data:",
  "base-uri 'none'",
  "form-action 'none'",
];
/** @type {Record<string, string>} */
const parts = {
  policy: `<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">`,
  style: `<style>${style}</style>`,
  data: `<script type="application/json" id="embedded">${JSON.stringify(embedded).replaceAll("<", "\\u003c")}</script>`,
  script: `<script>${script}</script>`,
};
writeFileSync(
  out,
  own("page/index.html").replace(/<!-- (\w+) -->/g, (_, name) => parts[name]),
);
