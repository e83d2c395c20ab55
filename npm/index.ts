import load, * as wasm from "./cpol_wasm.js";
import { handleOf, readingOf, traceOf } from "./handles.js";
import { type Export, typeOf } from "./input.js";
import type { LogOptions, TokenizerOption } from "./prompts.js";
import { markReady } from "./ready.js";
import { textOf, textsOf } from "./texts.js";
import { type Aim, aimOf } from "./tune.js";
import type { Checked, Diagnosis, Diagnostic, Diff, Evaluation, FleetReport, FleetSize, Input, Replayed, Swept, Tuned } from "./types.js";

export type { Export } from "./input.js";
export { part, PromptReader, prompts, shareTrace, Tokenizer } from "./prompts.js";
export type { LogField, LogOptions, PromptOptions, RequestInput, TokenizerFiles, TokenizerOption } from "./prompts.js";
export type * from "./types.js";

/**
 * Loads the WebAssembly. A browser needs this once; Node does not.
 * @param from where the wasm file is, if a bundler has moved it; or its bytes
 */
export async function init(from?: string | URL | ArrayBuffer | Uint8Array): Promise<void> {
  await load(from === undefined ? undefined : { module_or_path: from });
  markReady();
}
export default init;

/** What a replay may be given besides its text and its trace. */
export interface ReplayOptions extends LogOptions {
  /** Whether the breakers' examples hold the bodies of a log's requests. Without it they name rows. */
  excerpts?: boolean;
  /** Neighbours' traces, by tenant. Each is sent to a fleet of its own and to the same server. */
  tenantTraces?: Record<string, Input>;
  /** So many times the users, each at the same pace. */
  scale?: number;
  /** How long pods and the server live between restarts, such as `"24h"`. Without it, `replay` has no settled figures, and the rest take `"168h"`. */
  horizon?: string;
}

/** One file, or the files of one log. */
export type TraceFiles = Input | readonly Input[];

/** One text, or several files: manifests, a Replay, a Deployment, a CacheBackend, a `config.json` and a pod's `/metrics`. */
export type FleetFiles = Export | readonly Export[];

function withInputs<Result>(written: FleetFiles, files: TraceFiles, options: ReplayOptions, run: (texts: wasm.Texts, trace: wasm.TraceInput) => Result): Result {
  const { tenantTraces = {}, tokenizer, scale, horizon } = options;
  if (typeof (scale ?? 1) !== "number" || typeof (horizon ?? "") !== "string") {
    throw new TypeError(`scale is a number and horizon a string such as "24h", but they are ${typeOf(scale)} and ${typeOf(horizon)}.`);
  }
  const texts = textsOf(written);
  try {
    const reading = readingOf(options, texts);
    const trace = traceOf("trace", files, reading, tokenizer);
    for (const [tenant, neighbour] of Object.entries(tenantTraces)) trace.addTenant(tenant, traceOf(tenant, neighbour, reading.ofAnyModel(), tokenizer));
    trace.setOutlook(scale, horizon);
    return run(texts, trace);
  } finally {
    texts.free();
  }
}

/** Judges the objects as `kubectl apply` would. */
export function check(text: Input): Checked {
  return wasm.check(textOf(text));
}

/** Says what is wrong with a cluster, from its exports and manifests. Give scrapes oldest first. */
export function diagnose(...files: (Export | readonly Export[])[]): Diagnosis {
  return textsOf(files.flat()).diagnose();
}

/** Runs the Scenario and explains each lookup. */
export function evaluate(text: Input, options: TokenizerOption): Evaluation; // eslint-disable-line @typescript-eslint/unified-signatures -- or `texts.map(evaluate)` would not type-check
export function evaluate(text: Input): Evaluation;
export function evaluate(text: Input, { tokenizer }: TokenizerOption = {}): Evaluation {
  return wasm.evaluate(textOf(text), handleOf(tokenizer));
}

/** One lookup's verdict and lanes. */
export interface Picture {
  ok: boolean;
  diagnostics: Diagnostic[];
  /** One line, with its styles and no script. `null` unless it is `ok`. */
  html: string | null;
}

export interface PictureOptions extends TokenizerOption {
  /** Which lookup to draw, from 1; the first if absent. */
  lookup?: number;
}

/** Draws a lookup as `cpol eval --format html` does. */
export function picture(text: Input, { lookup = 1, tokenizer }: PictureOptions = {}): Promise<Picture> {
  // Wasm would wrap or round any other number in silence. 0 gets the core's own error.
  return wasm.picture(textOf(text), Number.isInteger(lookup) && lookup > 0 && lookup < 2 ** 32 ? lookup : 0, handleOf(tokenizer));
}

/** Runs `scenario` under two manifests, in place of its own policies. */
export function diff(old: Input, next: Input, scenario: Input, { tokenizer }: TokenizerOption = {}): Diff {
  return wasm.diff(textOf(old), textOf(next), textOf(scenario), handleOf(tokenizer));
}

/** Says what a replay of these would take its fleet to be, and where each value comes from. */
export function fleet(text: FleetFiles, { tokenizer }: TokenizerOption = {}): FleetReport {
  return textsOf(text).fleet(handleOf(tokenizer));
}

/** Sends a Mooncake or Qwen-Bailian trace, or a request log, through a fleet. It may be packed with gzip or zstd. */
export function replay(text: FleetFiles, trace: TraceFiles, options: ReplayOptions = {}): Replayed {
  return withInputs(text, trace, options, wasm.replay);
}

/** Replays once for each value of a policy field, or for a usual range if there are none. */
export function sweep(text: FleetFiles, trace: TraceFiles, field: string, values: readonly (string | number | boolean)[] = [], options: ReplayOptions = {}): Swept {
  if (typeof field !== "string" || !Array.isArray(values)) {
    throw new TypeError(`sweep takes a field's name and an array of values, but was given ${typeOf(field)} and ${typeOf(values)}.`);
  }
  return withInputs(text, trace, options, (...inputs) => wasm.sweep(...inputs, field, values.map(String)));
}

/** What `tune` may be given besides its text and its trace. */
export interface TuneOptions extends ReplayOptions, Aim {}

/** Recommends a policy that lasts on this traffic, and drills it. It takes a few hundred replays, on this thread. */
export function tune(text: FleetFiles, trace: TraceFiles, options: TuneOptions = {}): Tuned {
  const aim = aimOf(options);
  return withInputs(text, trace, options, (...inputs) => wasm.tune(...inputs, ...aim));
}

/** What `size` is given besides its text and its trace. */
export interface SizeOptions extends ReplayOptions {
  /** The target for the 90th percentile of the time to first token, such as `"2.5s"`. */
  maxTtft: string;
}

/** Finds the fewest replicas that meet the target once settled, under the policy and under each baseline. */
export function size(text: FleetFiles, trace: TraceFiles, options: SizeOptions): FleetSize {
  const maxTtft = (options as Partial<SizeOptions> | undefined)?.maxTtft;
  if (typeof maxTtft !== "string") throw new TypeError(`size takes a target such as { maxTtft: "2.5s" }, but was given ${typeOf(maxTtft)}.`);
  return withInputs(text, trace, options, (...inputs) => wasm.size(...inputs, maxTtft));
}
