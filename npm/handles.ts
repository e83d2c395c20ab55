// The wasm's own objects. No public declaration may name them, as the package has no types for them.
import * as wasm from "./cpol_wasm.js";
import { bytesOf, typeOf } from "./input.js";
import { requireReady } from "./ready.js";
import type { Input } from "./types.js";

const PIECE_BYTES = 1 << 20;
export const handles = new WeakMap<object, wasm.Tokenizer>();
let estimate: wasm.Tokenizer | undefined;

export function handleOf(tokenizer?: object): wasm.Tokenizer {
  requireReady();
  const handle = tokenizer === undefined ? (estimate ??= wasm.Tokenizer.estimate()) : handles.get(tokenizer);
  if (!handle) throw new TypeError(`tokenizer must be made with new Tokenizer(files), but is ${typeOf(tokenizer)}.`);
  return handle;
}

/** Says whether the reader wants more. */
export function feed(reader: { push(piece: Uint8Array): boolean }, bytes: Uint8Array): boolean {
  let at = 0;
  while (reader.push(bytes.subarray(at, (at += PIECE_BYTES)))) if (at >= bytes.length) return true;
  return false;
}

/** Several files are one log, and are called `name[0]` and so on. */
export function traceOf(name: string, input: Input | readonly Input[], reading: wasm.Reading, tokenizer?: object): wasm.TraceInput {
  const files = (Array.isArray(input) ? (input as Input[]) : [input as Input]).map(bytesOf);
  const nameOf = (at: number): string => (Array.isArray(input) ? `${name}[${String(at)}]` : name);
  const trace = new wasm.TraceInput(nameOf(0), files.reduce((sum, file) => sum + file.length, 0), handleOf(tokenizer), reading);
  for (const [at, file] of files.entries()) {
    if (at > 0) trace.nextFile(nameOf(at));
    feed(trace, file);
  }
  return trace;
}

/** `texts` may hold a Replay. */
export function readingOf(options: object, texts?: wasm.Texts): wasm.Reading {
  requireReady();
  return new wasm.Reading(texts ?? new wasm.Texts(), options);
}
