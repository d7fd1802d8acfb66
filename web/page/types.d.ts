// What passes between the page, its workers and the engine. `schema/` defines the report and the check.

export interface Embedded {
  /** The worker's source. */
  worker: string;
  /** The WebAssembly, as base64 of gzip. */
  engine: string;
  samples: { name: string; title: string; text: string }[];
}

export type Pair = [name: string, value: string];

export interface Calls {
  catalogue: { request: object; result: Catalogue };
  unpack: { request: { name: string }; result: Unpacked };
  diagnose: { request: { names: string[]; assumptions: Pair[] }; result: { json: string; markdown: string } };
  redact: { request: { names: string[]; text: string }; result: string };
  check: {
    request: { facts: Pair[]; packages: string[]; requirements: string; drawn: string };
    result: { check: Check; releases: Release[] };
  };
}

export interface Job {
  /** Only in a worker's first job. */
  engine?: string;
  request: { kind: keyof Calls };
  blobs: Blob[];
}

export type Reply =
  { progress: number } | { result: unknown } | { refusal: { message: string; field?: string | null } };

export interface Catalogue {
  gpus: string[];
  facts: string[];
  packages: [name: string, title: string][];
  date: string;
}

/** The texts of one input, cut into blocks that are each quick to draw. */
export interface Unpacked {
  bytes: Uint8Array;
  /** Where each block starts in `bytes`, and then where the last one ends. */
  offsets: Uint32Array;
  /** The number of the line that each block starts in. */
  lines: Uint32Array;
  texts: { name: string; first: number; blocks: number; lineCount: number; isCut: boolean }[];
}

export interface Place {
  file?: string;
  line: number;
}

export interface Evidence extends Place {
  text: string;
  note: string;
  supports: boolean;
}

export interface Fix {
  summary: string;
  commands: string[];
  verify?: string;
  risk?: string;
  needs_root: boolean;
  args?: string[];
}

export interface Cause {
  id: string;
  confidence: number;
  title: string;
  summary: string;
  evidence: Evidence[];
  fixes: Fix[];
  sources: string[];
}

export interface Question {
  fact: string;
  command: string;
  why: string;
}

export interface Environment {
  gpus: { name: string; compute_capability?: string }[];
  driver?: string;
  driver_cuda?: string;
  toolkit?: string;
  cudnn?: string;
  python?: string;
  os?: string;
  packages: Record<string, { version: string }>;
}

export interface Incident extends Place {
  message: string;
  action: string;
  causes: Cause[];
  ruled_out: { id: string; why: string }[];
  questions: Question[];
  environment: Environment;
  location?: { file: string; line?: number; function?: string; statement?: string; caveat?: string };
  tests?: string[];
  reproduce?: string;
  culprit?: { rank: number; host?: string; gpu?: number; why: string };
  victims?: number[];
}

export interface Report {
  verdict: "failure" | "warning" | "healthy" | "unknown";
  incidents: Incident[];
  warnings: { id: string; summary: string; evidence: Evidence[] }[];
  harmless: (Place & { why: string })[];
  flaky?: string[];
  run: {
    last_step?: number;
    last_loss?: number;
    died_at?: string;
    silence_seconds?: number;
    last_checkpoint?: { path: string; line: number };
    unfinished_checkpoint?: { path: string; line: number };
  };
  environment: Environment;
  notes: string[];
}

export type Compatibility = "compatible" | "incompatible" | "unknown";

export interface Check {
  verdict: Compatibility;
  conflicts: { cause: string; why: string; source: string }[];
  fixes: Fix[];
  unknown: { fact: string; why: string; nearest: string[] }[];
  holds: string[];
  notes: string[];
}

export interface Build {
  cuda: string;
  spec: string;
  is_default: boolean;
  verdict: Compatibility;
  reasons: string[];
}

export interface Release {
  version: string;
  builds: Build[];
}
