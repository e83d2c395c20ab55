// Prints what a visitor downloads, and fails if a first download is over its budget.
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

const EMBED_BUDGET = 450_000;
const PAGE_BUDGET = 1_090_000;
/** @type {[name: string, files: string[], budget?: number][]} */
const GROUPS = [
  ["embed, until it is live", ["embed.js", "embed-engine.js", "cpol-element_bg.wasm", "scenarios/four-fates.yaml"], EMBED_BUDGET],
  ["embed with requests, on demand", ["embed-requests.js", "cpol-requests_bg.wasm"]],
  ["page, until its first verdict", ["index.html", "page.css", "page.js", "cpol-page.js", "cpol-page_bg.wasm"], PAGE_BUDGET],
  ["editor, on demand", ["editor.js"]],
  ["worker with the replay, page only", ["worker.js", "cpol-worker.js", "cpol-worker_bg.wasm"]],
  ["tokenizers, on demand", ["cpol-tokens.js", "cpol-tokens_bg.wasm"]],
];

/** @type {(bytes: number) => string} */
const kilobytes = (bytes) => `${Math.ceil(bytes / 1000)} KB`;
for (const [name, files, budget] of GROUPS) {
  const bytes = files.reduce((sum, file) => sum + gzipSync(readFileSync(`dist/${file}`)).length, 0);
  console.log(`${name.padEnd(36)}${kilobytes(bytes).padStart(7)} gzipped${budget ? ` (budget ${kilobytes(budget)})` : ""}`);
  if (budget && bytes > budget) process.exitCode = 1;
}
