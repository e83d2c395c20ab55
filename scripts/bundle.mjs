// Bundles the TypeScript glue, wasm-bindgen's bindings and the styles beside the wasm.
import { execSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { basename, resolve } from "node:path";

if (!existsSync("node_modules/esbuild")) execSync("npm ci --no-audit --no-fund", { stdio: "inherit" });
const { build } = await import("esbuild");

const common = { bundle: true, minify: true, target: ["chrome123", "firefox120", "safari17.5"], logLevel: "warning" };
// These stay files of their own, fetched when they are needed.
const external = ["./cpol-page.js", "./cpol-worker.js", "./cpol-tokens.js", "./editor.js", "./search-index.js"];
const modules = { ...common, format: "esm", external };
const glue = (...names) => names.map((name) => `web/glue/${name}.ts`);
const asString = async (name) => JSON.stringify((await build({ ...common, entryPoints: [`web/styles/${name}.css`], write: false })).outputFiles[0].text);

export const minifyBindings = (name, outdir) => build({ ...modules, outdir, entryPoints: [resolve(outdir, `${name}.js`)], allowOverwrite: true });

export async function bundlePage(outdir, isServing) {
  await minifyBindings("cpol-page", outdir);
  await build({ ...common, outdir, entryPoints: ["web/styles/page.css"] });
  await build({ ...modules, outdir, entryPoints: glue("page", "worker", "editor"), define: { IS_SERVING: String(isServing) } });
}

export const bundleSearch = (outdir) => build({ ...modules, outdir, entryPoints: glue("search", "search-index") });

export async function bundleEmbeds(outdir) {
  // The bindings go into the file that imports them, which saves a round trip.
  const plugins = [{ name: "bindings", setup: ({ onResolve }) => onResolve({ filter: /cpol-(element|requests)\.js$/ }, ({ path }) => ({ path: resolve(outdir, path) })) }];
  const withRequests = readdirSync("scenarios").filter((name) => /\bmessages:/.test(readFileSync(`scenarios/${name}`, "utf8")));
  const REQUEST_EXAMPLES = JSON.stringify(withRequests.map((name) => basename(name, ".yaml")));

  await build({ ...modules, outdir, entryPoints: glue("embed-engine", "embed-requests"), plugins, define: { PARTING_STYLES: await asString("parting") } });
  await build({ ...modules, outdir, entryPoints: glue("embed"), format: "iife", define: { EMBED_STYLES: await asString("embed"), REQUEST_EXAMPLES } });
  for (const name of ["element", "requests"]) rmSync(resolve(outdir, `cpol-${name}.js`));
}
