// Holds jobs until the wasm is ready. The wasm posts its own replies, as strings; a failure is an array.
import init, { run } from "./cpol-worker.js";

const ready: Promise<unknown> = init();

addEventListener("message", ({ data: [worker, job, files] }: MessageEvent<[string, string, Blob[]]>) => {
  ready
    .then(() => {
      run(worker, job, files);
    })
    .catch((error: unknown) => {
      postMessage([String(error)]);
    });
});
