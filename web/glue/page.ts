// Starts the playground, or says why it cannot.
import { showPending } from "./pending.js";
import { tokenizerStore } from "./tokenizers.js";

async function start(root: Element): Promise<void> {
  const wasm = await import("./cpol-page.js");
  await wasm.default();
  wasm.mount(root, {
    loadEditor: () => import("./editor.js"),
    startWorker: () => new Worker(new URL("worker.js", import.meta.url), { type: "module" }),
    tokenizerStore,
  });
}

if (IS_SERVING) void showPending();

const [app, status] = [document.getElementById("app"), document.getElementById("loading")];
if (app && status) {
  start(app).catch((error: unknown) => {
    status.setAttribute("role", "alert");
    status.textContent =
      `The playground's WebAssembly could not be loaded (${String(error)}). ` +
      "Reload the page, and check that the browser allows WebAssembly. Your drafts are safe.";
  });
}
