// A hook of Trunk's: bundles the TypeScript glue, wasm-bindgen's bindings and the styles beside the wasm.
import { execSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { resolve } from "node:path";

import { packForGzip } from "./wasm/pack.mjs";

if (!existsSync("node_modules/esbuild")) execSync("npm ci --no-audit --no-fund", { stdio: "inherit" });
const { build } = await import("esbuild");

const outdir = process.env.TRUNK_STAGING_DIR ?? "dist";
const common = { bundle: true, minify: true, target: ["chrome123", "firefox120", "safari17.5"], logLevel: "warning" };
// These stay files of their own, fetched when they are needed.
const external = ["./cpol-page.js", "./cpol-worker.js", "./editor.js", "./embed-engine.js"];
const modules = { ...common, outdir, format: "esm", external };
const glue = (...names) => names.map((name) => `web/glue/${name}.ts`);
const bindings = (name) => resolve(outdir, `cpol-${name}.js`);

if (process.env.TRUNK_PROFILE === "release") {
  for (const name of ["element", "page", "worker"]) packForGzip(resolve(outdir, `cpol-${name}_bg.wasm`), bindings(name));
}

/** The embed's bindings go into the file that imports them, which saves a round trip. */
const embedBindings = { name: "bindings", setup: ({ onResolve }) => onResolve({ filter: /cpol-element\.js$/ }, () => ({ path: bindings("element") })) };
const embedStyles = await build({ ...common, entryPoints: ["web/styles/embed.css"], write: false });

await build({ ...common, entryPoints: ["web/styles/page.css"], outdir });
await build({ ...modules, entryPoints: [bindings("page"), bindings("worker")], allowOverwrite: true });
await build({ ...modules, entryPoints: glue("page", "worker", "editor", "embed-engine"), plugins: [embedBindings] });
await build({ ...modules, entryPoints: glue("embed"), format: "iife", define: { EMBED_STYLES: JSON.stringify(embedStyles.outputFiles[0].text) } });
rmSync(bindings("element"));
