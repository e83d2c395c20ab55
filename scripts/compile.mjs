// Compiles the WebAssembly that the first screen does without. Trunk compiles the page's.
import { spawnSync } from "node:child_process";
import { cpSync, renameSync, rmSync, statSync } from "node:fs";
import { resolve } from "node:path";

import { run } from "./run.mjs";

const WASM = "wasm32-unknown-unknown";
const { CARGO_TARGET_DIR = "target", TRUNK_PROFILE } = process.env;

/** The flags that index.html gives the page. */
const SMALLEST = `-Oz --one-caller-inline-max-function-size=15 --skip-pass=merge-similar-functions --skip-pass=local-cse
  --skip-pass=memory-packing --flatten --rereloop -Oz -Oz --strip-producers --low-memory-unused --reorder-functions-by-name`;
const LIGHTLY = "-O1 --strip-producers --reorder-functions-by-name";

/** Each binary's package, and its profile and wasm-opt's flags in a release. */
const BINARIES = {
  "cpol-worker": ["cpol-worker", "worker", LIGHTLY],
  "cpol-tokens": ["cpol-tokens", "small", LIGHTLY],
  "cpol-element": ["cpol-embed", "small", SMALLEST],
  "cpol-requests": ["cpol-embed-requests", "small", LIGHTLY],
};

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** Leaves `NAME_bg.wasm` and its bindings, `NAME.js`, in `outdir`. */
export async function compile(name, outdir) {
  const [crate, releaseProfile, flags] = BINARIES[name];
  const profile = TRUNK_PROFILE === "release" ? releaseProfile : "serve";
  // With the page's features, the crates that it has compiled are not compiled again.
  const packages = profile === "serve" ? [crate, "cpol-page"] : [crate];
  await run("cargo", "build", "--locked", `--target=${WASM}`, `--profile=${profile}`, `--bin=${name}`, ...packages.map((it) => `--package=${it}`));

  const compiled = resolve(CARGO_TARGET_DIR, WASM, profile, `${name}.wasm`);
  const isOptimised = profile !== "serve" && spawnSync("wasm-opt", ["--version"]).status === 0;
  const finished = `${compiled}-${isOptimised ? "optimised" : "bound"}`;
  if (changedAt(finished) < Math.max(changedAt(compiled), changedAt(import.meta.filename))) {
    const [partial, wasm] = [`${finished}.partial`, `${finished}.partial/${name}_bg.wasm`];
    for (const folder of [finished, partial]) rmSync(folder, { recursive: true, force: true });
    await run("wasm-bindgen", "--target=web", "--no-typescript", `--out-dir=${partial}`, compiled);
    if (isOptimised) await run("wasm-opt", ...flags.split(/\s+/), wasm, "-o", wasm);
    renameSync(partial, finished);
  }
  cpSync(finished, outdir, { recursive: true });
}
