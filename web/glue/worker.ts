// Holds jobs until the wasm is ready. The wasm posts its own replies, as strings; a failure is an array.
import init, { run } from "./cpol-worker.js";

const ready: Promise<unknown> = init();

addEventListener("message", ({ data: [worker, job, file] }: MessageEvent<[string, string, Blob | undefined]>) => {
  ready
    .then(() => {
      run(worker, job, file);
    })
    .catch((error: unknown) => {
      postMessage([String(error)]);
    });
});
