import * as wasm from "./cpol_wasm.js";
import { bytesOf, type Export, typeOf } from "./input.js";
import { requireReady } from "./ready.js";
import type { Input } from "./types.js";

/** Enough for the core to see that a text is past its limit, even in UTF-16. */
const MOST_BYTES = (64 << 20) + 4;

function isWrapped(file: Export): file is Exclude<Export, Input> {
  return typeOf(file) === "Object" && "text" in (file as object);
}

export function textOf(input: Input): Uint8Array {
  requireReady();
  return bytesOf(typeof input === "string" ? input.slice(0, MOST_BYTES) : input).subarray(0, MOST_BYTES);
}

export function textsOf(given: Export | readonly Export[]): wasm.Texts {
  requireReady();
  const files = Array.isArray(given) ? (given as Export[]) : [given as Export];
  // Before anything is put into wasm, since a file of the wrong type throws.
  const read = files.map((file, at) => {
    const { name = files.length > 1 ? `file ${String(at + 1)}` : "", text } = isWrapped(file) ? file : { text: file };
    return { name, bytes: textOf(text) };
  });
  const texts = new wasm.Texts();
  for (const { name, bytes } of read) texts.add(name, bytes);
  return texts;
}
