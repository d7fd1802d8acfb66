// What people write in the tests.

import { readFileSync } from "node:fs";

/** @param {string} log */
export const fenced = (log) => `Training stops in the first step:\n\n\`\`\`\n${log}\`\`\`\n`;

/** @param {string} error */
const traceback = (error) => `Traceback (most recent call last):
  File "/srv/trainer/train.py", line 41, in <module>
    loss = model(batch.cuda())
${error}
`;

const NO_KERNEL = "RuntimeError: CUDA error: no kernel image is available for execution on the device";
const TORCH = "PyTorch version: 2.4.0+cu121\n";

/** One fact short: the GPU decides between `arch.gpu-too-new` and `arch.gpu-too-old`. */
export const NEEDS_GPU = traceback(NO_KERNEL) + TORCH;
export const NEW_GPU = "GPU 0: NVIDIA GeForce RTX 5090 (UUID: GPU-1)\n";
export const OLD_GPU = "GPU 0: Tesla K40m (UUID: GPU-2)\n";
export const TOO_NEW = NEEDS_GPU + NEW_GPU;
export const TOO_OLD = NEEDS_GPU + OLD_GPU;

export const OWN_BUG = traceback("KeyError: 'rate'");
export const HEALTHY = readFileSync(new URL("../../corpus/trainer-progress-bars-run.log", import.meta.url), "utf8");

export const LEAKED = `hf_${"aB3dE6gH9j".repeat(3)}kLmN`;
/** Its evidence holds a mention, a reference, a fence and a secret, and its failing line looks like a quick action. */
export const LOUD = `${traceback(
  `${NO_KERNEL}, see #1 and ask @bystander \`\`\` @bystander HF_TOKEN=${LEAKED}`,
).replace("loss = model(batch.cuda())", "/close")}${TORCH}${NEW_GPU}`;
