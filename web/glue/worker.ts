// Holds jobs until the wasm is ready. The wasm posts its own replies.
import init, { run } from "./cpol-worker.js";

const ready: Promise<unknown> = init();

addEventListener("message", ({ data: [job, file] }: MessageEvent<[string, Blob | undefined]>) => {
  ready
    .then(() => {
      run(job, file);
    })
    .catch((error: unknown) => {
      postMessage(JSON.stringify({ Failed: `The background job stopped (${String(error)}). Try again, or with less input.` }));
    });
});
