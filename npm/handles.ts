// The wasm's own objects. No public declaration may name them, as the package has no types for them.
import * as wasm from "./cpol_wasm.js";
import { bytesOf, typeOf } from "./input.js";
import { requireReady } from "./ready.js";
import type { Input } from "./types.js";

const PIECE_BYTES = 1 << 22;
export const handles = new WeakMap<object, wasm.Tokenizer>();
let estimate: wasm.Tokenizer | undefined;

export function handleOf(tokenizer?: object): wasm.Tokenizer {
  requireReady();
  const handle = tokenizer === undefined ? (estimate ??= wasm.Tokenizer.estimate()) : handles.get(tokenizer);
  if (!handle) throw new TypeError(`tokenizer must be made with new Tokenizer(files), but is ${typeOf(tokenizer)}.`);
  return handle;
}

export function fileOf(name: string, input: Input, tokenizer?: object): wasm.TraceInput {
  const [handle, bytes] = [handleOf(tokenizer), bytesOf(input)];
  const trace = new wasm.TraceInput(name, bytes.length, handle);
  let at = 0;
  while (at < bytes.length && trace.push(bytes.subarray(at, at + PIECE_BYTES))) at += PIECE_BYTES;
  return trace;
}
