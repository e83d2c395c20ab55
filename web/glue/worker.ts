// Holds jobs until the wasm is ready. The wasm posts its own replies, as strings; a failure is an array.
import { waitFor } from "./pending.js";

async function loadWasm(): Promise<typeof import("./cpol-worker.js")> {
  if (IS_SERVING) await waitFor("worker");
  const wasm = await import("./cpol-worker.js");
  await wasm.default();
  return wasm;
}

async function loadTokens(): Promise<unknown> {
  try {
    if (IS_SERVING) await waitFor("tokenizer");
    const tokens = await import("./cpol-tokens.js");
    await tokens.default();
    return tokens;
  } catch {
    throw new Error("the tokenizer's WebAssembly could not be loaded");
  }
}

let ready = loadWasm();

addEventListener("message", ({ data: [worker, job, files] }: MessageEvent<[string, string, Blob[]]>) => {
  ready = ready.then(async (wasm) => {
    while (!wasm.run(worker, job, files)) wasm.provideTokens(await loadTokens());
    return wasm;
  });
  // The page replaces a worker that has failed.
  ready.catch((error: unknown) => {
    postMessage([error instanceof Error ? error.message : String(error)]);
  });
});
