// Logs of 50 MB, for the tests and the measurement.

const ERROR = "OSError: [Errno 28] No space left on device";
const step = (/** @type {number} */ number) =>
  `INFO trainer: step ${String(number).padStart(7, "0")} loss 0.4967 lr 0.00030`;
const steps = (/** @type {number} */ count) => Array.from({ length: count }, (_, index) => step(index + 1));

export const LARGE_LOGS = {
  "many-lines.log": () => `${steps(1_000_000).join("\n")}\n${ERROR}\n`,
  "one-line.log": () => [...steps(700_000), ERROR, ...steps(300_000)].join(" "),
};
