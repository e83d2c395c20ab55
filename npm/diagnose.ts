import * as wasm from "./cpol_wasm.js";
import { typeOf } from "./input.js";
import { requireReady } from "./ready.js";
import type { Diagnosis, Input } from "./types.js";

/** A scrape, a CacheIndex, a snapshot or manifests. Its name is for messages. */
export type Export = Input | { name?: string; text: Input };

function isWrapped(file: Export): file is Exclude<Export, Input> {
  return typeOf(file) === "Object" && "text" in (file as object);
}

export function diagnoseFiles(files: readonly Export[], textOf: (input: Input) => Uint8Array): Diagnosis {
  requireReady();
  // Before anything is put into wasm, since a file of the wrong type throws.
  const read = files.map((file, at) => {
    const { name = files.length > 1 ? `file ${String(at + 1)}` : "", text } = isWrapped(file) ? file : { text: file };
    return { name, bytes: textOf(text) };
  });
  const exports = new wasm.Exports();
  for (const { name, bytes } of read) exports.add(name, bytes);
  return exports.diagnose();
}
