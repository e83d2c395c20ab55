// Holds jobs until the wasm is ready. The wasm posts its own replies, as strings; a failure is an array.
import init, { provideTokens, run } from "./cpol-worker.js";

let ready: Promise<unknown> = init();

async function loadTokens(): Promise<void> {
  try {
    const tokens = await import("./cpol-tokens.js");
    await tokens.default();
    provideTokens(tokens);
  } catch {
    throw new Error("the tokenizer's WebAssembly could not be loaded");
  }
}

addEventListener("message", ({ data: [worker, job, files] }: MessageEvent<[string, string, Blob[]]>) => {
  ready = ready.then(async () => {
    while (!run(worker, job, files)) await loadTokens();
  });
  // The page replaces a worker that has failed.
  ready.catch((error: unknown) => {
    postMessage([error instanceof Error ? error.message : String(error)]);
  });
});
