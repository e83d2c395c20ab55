// A hook of Trunk's: bundles the TypeScript glue, wasm-bindgen's bindings and the styles beside the wasm.
import { execSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { basename, resolve } from "node:path";

if (!existsSync("node_modules/esbuild")) execSync("npm ci --no-audit --no-fund", { stdio: "inherit" });
const { build } = await import("esbuild");

const outdir = process.env.TRUNK_STAGING_DIR ?? "dist";
const common = { bundle: true, minify: true, target: ["chrome123", "firefox120", "safari17.5"], logLevel: "warning" };
// These stay files of their own, fetched when they are needed.
const external = ["./cpol-page.js", "./cpol-worker.js", "./cpol-tokens.js", "./editor.js", "./embed-engine.js", "./embed-requests.js"];
const modules = { ...common, outdir, format: "esm", external };
const glue = (...names) => names.map((name) => `web/glue/${name}.ts`);
const bindings = (name) => resolve(outdir, `cpol-${name}.js`);

/** The embed's bindings go into the file that imports them, which saves a round trip. */
const embedBindings = { name: "bindings", setup: ({ onResolve }) => onResolve({ filter: /cpol-(element|requests)\.js$/ }, ({ path }) => ({ path: resolve(outdir, path) })) };
const asString = async (name) => JSON.stringify((await build({ ...common, entryPoints: [`web/styles/${name}.css`], write: false })).outputFiles[0].text);
const withRequests = readdirSync("scenarios").filter((name) => /\bmessages:/.test(readFileSync(`scenarios/${name}`, "utf8")));
const REQUEST_EXAMPLES = JSON.stringify(withRequests.map((name) => basename(name, ".yaml")));

await build({ ...common, entryPoints: ["web/styles/page.css"], outdir });
await build({ ...modules, entryPoints: [bindings("page"), bindings("worker")], allowOverwrite: true });
await build({ ...modules, entryPoints: glue("page", "worker", "editor", "embed-engine"), plugins: [embedBindings] });
await build({ ...modules, entryPoints: glue("embed"), format: "iife", define: { EMBED_STYLES: await asString("embed"), REQUEST_EXAMPLES } });
await build({ ...modules, entryPoints: glue("embed-requests"), plugins: [embedBindings], define: { PARTING_STYLES: await asString("parting") } });
for (const name of ["element", "requests"]) rmSync(bindings(name));
