import load, * as wasm from "./cpol_wasm.js";
import { type Export, diagnoseFiles } from "./diagnose.js";
import { handleOf, readingOf, traceOf } from "./handles.js";
import { bytesOf, typeOf } from "./input.js";
import type { LogOptions, TokenizerOption } from "./prompts.js";
import { markReady, requireReady } from "./ready.js";
import { type Aim, aimOf } from "./tune.js";
import type { Checked, Diagnosis, Diagnostic, Diff, Evaluation, Input, Replayed, Swept, Tuned } from "./types.js";

export type { Export } from "./diagnose.js";
export { part, PromptReader, prompts, shareTrace, Tokenizer } from "./prompts.js";
export type { LogField, LogOptions, PromptOptions, RequestInput, TokenizerFiles, TokenizerOption } from "./prompts.js";
export type * from "./types.js";

/** Enough for the core to see that a text is past its limit, even in UTF-16. */
const MOST_BYTES = (64 << 20) + 4;

/**
 * Loads the WebAssembly. A browser needs this once; Node does not.
 * @param from where the wasm file is, if a bundler has moved it; or its bytes
 */
export async function init(from?: string | URL | ArrayBuffer | Uint8Array): Promise<void> {
  await load(from === undefined ? undefined : { module_or_path: from });
  markReady();
}
export default init;

function textOf(input: Input): Uint8Array {
  requireReady();
  return bytesOf(typeof input === "string" ? input.slice(0, MOST_BYTES) : input).subarray(0, MOST_BYTES);
}

/** What a replay may be given besides its text and its trace. */
export interface ReplayOptions extends LogOptions {
  /** Whether the breakers' examples hold the bodies of a log's requests. Without it they name rows. */
  excerpts?: boolean;
  /** Neighbours' traces, by tenant. Each is sent to a fleet of its own and to the same server. */
  tenantTraces?: Record<string, Input>;
}

/** One file, or the files of one log. */
export type TraceFiles = Input | readonly Input[];

function inputsOf(written: Input, files: TraceFiles, options: ReplayOptions): [Uint8Array, wasm.TraceInput] {
  const [text, { tenantTraces = {}, tokenizer }] = [textOf(written), options];
  const reading = readingOf(options, text);
  const trace = traceOf("trace", files, reading, tokenizer);
  for (const [tenant, neighbour] of Object.entries(tenantTraces)) trace.addTenant(tenant, traceOf(tenant, neighbour, reading.ofAnyModel(), tokenizer));
  return [text, trace];
}

/** Judges the objects as `kubectl apply` would. */
export function check(text: Input): Checked {
  return wasm.check(textOf(text));
}

/** Says what is wrong with a cluster, from its exports and manifests. Give scrapes oldest first. */
export function diagnose(...files: (Export | readonly Export[])[]): Diagnosis {
  return diagnoseFiles(files.flat(), textOf);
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

/** Sends a Mooncake or Qwen-Bailian trace, or a request log, through a fleet. It may be packed with gzip or zstd. */
export function replay(text: Input, trace: TraceFiles, options: ReplayOptions = {}): Replayed {
  return wasm.replay(...inputsOf(text, trace, options));
}

/** Replays once for each value of a policy field, or for a usual range if there are none. */
export function sweep(text: Input, trace: TraceFiles, field: string, values: readonly (string | number | boolean)[] = [], options: ReplayOptions = {}): Swept {
  if (typeof field !== "string" || !Array.isArray(values)) {
    throw new TypeError(`sweep takes a field's name and an array of values, but was given ${typeOf(field)} and ${typeOf(values)}.`);
  }
  return wasm.sweep(...inputsOf(text, trace, options), field, values.map(String));
}

/** What `tune` may be given besides its text and its trace. */
export interface TuneOptions extends ReplayOptions, Aim {}

/** Recommends a policy for this traffic, and drills it. It takes about a hundred replays, on this thread. */
export function tune(text: Input, trace: TraceFiles, options: TuneOptions = {}): Tuned {
  const aim = aimOf(options);
  return wasm.tune(...inputsOf(text, trace, options), ...aim);
}
