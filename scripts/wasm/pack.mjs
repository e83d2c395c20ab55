// Makes a module and its bindings easier for gzip, without changing what they do.
import { readFileSync, writeFileSync } from "node:fs";

import { reorderFunctions } from "./functions.mjs";
import { byLikeness } from "./likeness.mjs";

/** wasm-bindgen ends each import's name in a hash. A count of the same length is as unique. */
function numberImports(files) {
  const numbers = new Map();
  const numbered = (hash) => numbers.get(hash) ?? numbers.set(hash, String(numbers.size).padStart(16, "0")).get(hash);
  for (const file of files) writeFileSync(file, readFileSync(file, "latin1").replace(/(?<=__wbg_\w{1,80}_)[0-9a-f]{16}/g, numbered), "latin1");
}

export function packForGzip(wasm, bindings) {
  numberImports([wasm, bindings]);
  writeFileSync(wasm, reorderFunctions(readFileSync(wasm), byLikeness));
}
