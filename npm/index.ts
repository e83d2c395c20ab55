import load, * as wasm from "./cpol_wasm.js";
import { markReady, requireReady } from "./ready.js";
import type { Checked, Diff, Evaluation, Input, Replayed, Swept } from "./types.js";

export type * from "./types.js";

/** Enough for the core to see that a text is past its limit, even in UTF-16. */
const MOST_BYTES = (64 << 20) + 4;
const PIECE_BYTES = 1 << 22;

/**
 * Loads the WebAssembly. A browser needs this once; Node does not.
 * @param from where the wasm file is, if a bundler has moved it; or its bytes
 */
export async function init(from?: string | URL | ArrayBuffer | Uint8Array): Promise<void> {
  await load(from === undefined ? undefined : { module_or_path: from });
  markReady();
}
export default init;

/** Unlike `instanceof`, this knows a value from another frame or a test runner's sandbox. */
function typeOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

function bytesOf(input: Input): Uint8Array {
  if (typeof input === "string") return new TextEncoder().encode(input);
  if (typeOf(input) === "Uint8Array") return input as Uint8Array;
  if (typeOf(input) === "ArrayBuffer") return new Uint8Array(input);
  const hint = typeOf(input) === "Object" ? " For an object, pass JSON.stringify(it)." : "";
  throw new TypeError(`cpol takes a string, a Uint8Array or an ArrayBuffer, but was given ${typeOf(input)}.${hint}`);
}

function textOf(input: Input): Uint8Array {
  requireReady();
  return bytesOf(typeof input === "string" ? input.slice(0, MOST_BYTES) : input).subarray(0, MOST_BYTES);
}

/** What a replay may be given besides its text and its trace. */
export interface ReplayOptions {
  /** Neighbours' traces, by tenant. Each is sent to a fleet of its own and to the same server. */
  tenantTraces?: Record<string, Input>;
}

function fileOf(name: string, input: Input): wasm.TraceInput {
  const bytes = bytesOf(input);
  const trace = new wasm.TraceInput(name, bytes.length);
  let at = 0;
  while (at < bytes.length && trace.push(bytes.subarray(at, at + PIECE_BYTES))) at += PIECE_BYTES;
  return trace;
}

function traceOf(input: Input, { tenantTraces = {} }: ReplayOptions): wasm.TraceInput {
  const trace = fileOf("trace", input);
  for (const [tenant, neighbour] of Object.entries(tenantTraces)) trace.addTenant(tenant, fileOf(tenant, neighbour));
  return trace;
}

/** Judges the objects as `kubectl apply` would. */
export function check(text: Input): Checked {
  return wasm.check(textOf(text));
}

/** Runs the Scenario and explains each lookup. */
export function evaluate(text: Input): Evaluation {
  return wasm.evaluate(textOf(text));
}

/** Runs `scenario` under two manifests, in place of its own policies. */
export function diff(old: Input, next: Input, scenario: Input): Diff {
  return wasm.diff(textOf(old), textOf(next), textOf(scenario));
}

/** Sends a Mooncake or Qwen-Bailian trace through a fleet. Its bytes may be gzipped. */
export function replay(text: Input, trace: Input, options: ReplayOptions = {}): Replayed {
  return wasm.replay(textOf(text), traceOf(trace, options));
}

/** Replays once for each value of a policy field, or for a usual range if there are none. */
export function sweep(text: Input, trace: Input, field: string, values: readonly (string | number | boolean)[] = [], options: ReplayOptions = {}): Swept {
  if (typeof field !== "string" || !Array.isArray(values)) {
    throw new TypeError(`sweep takes a field's name and an array of values, but was given ${typeOf(field)} and ${typeOf(values)}.`);
  }
  return wasm.sweep(textOf(text), traceOf(trace, options), field, values.map(String));
}
