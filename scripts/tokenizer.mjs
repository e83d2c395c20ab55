// A hook of Trunk's: builds the tokenizer's wasm, and puts it beside the others.
// Trunk would build it before it serves anything, so under `./dev serve` this follows in the background.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, renameSync, rmSync, statSync } from "node:fs";
import { resolve } from "node:path";

const { CARGO_TARGET_DIR = "target", CPOL_SERVING, TRUNK_DIST_DIR = "dist", TRUNK_PROFILE, TRUNK_STAGING_DIR = "dist" } = process.env;
const profile = TRUNK_PROFILE === "release" ? "small" : "serve";
const compiled = resolve(CARGO_TARGET_DIR, "wasm32-unknown-unknown", profile, "cpol-tokens.wasm");
const finished = resolve(CARGO_TARGET_DIR, `tokens-${profile}`);

/** @type {(command: string, ...options: string[]) => unknown} */
const run = (command, ...options) => execFileSync(command, options, { stdio: "inherit" });

function build() {
  run("cargo", "build", "--locked", "--target=wasm32-unknown-unknown", "--package=cpol-tokens", `--profile=${profile}`);
  if (existsSync(finished) && statSync(finished).mtimeMs > statSync(compiled).mtimeMs) return;
  const partial = `${finished}-${String(process.pid)}`;
  const wasm = `${partial}/cpol-tokens_bg.wasm`;
  run("wasm-bindgen", "--target=web", "--no-typescript", "--remove-name-section", `--out-dir=${partial}`, compiled);
  if (profile === "small" && spawnSync("wasm-opt", ["--version"]).status === 0) run("wasm-opt", "-O1", wasm, "-o", wasm);
  rmSync(finished, { recursive: true, force: true });
  renameSync(partial, finished);
}

/** @type {(folder: string) => void} */
function copyTo(folder) {
  mkdirSync(folder, { recursive: true });
  if (existsSync(finished)) cpSync(finished, folder, { recursive: true });
}

if (process.argv[2] === "--late") {
  build();
  copyTo(TRUNK_DIST_DIR);
} else if (CPOL_SERVING) {
  copyTo(TRUNK_STAGING_DIR);
  spawn(process.execPath, [import.meta.filename, "--late"], { stdio: "inherit" }).unref();
} else {
  build();
  copyTo(TRUNK_STAGING_DIR);
}
