// In Node the wasm is on disk, so there is nothing to wait for.
import { readFileSync } from "node:fs";

import { initSync } from "./cpol_wasm.js";
import { markReady } from "./ready.js";

initSync({ module: readFileSync(new URL("cpol_wasm_bg.wasm", import.meta.url)) });
markReady();

export * from "./index.js";
export { default } from "./index.js";
