// Trunk's build hook: bundles the TypeScript glue and the styles beside the wasm.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

if (!existsSync("node_modules/esbuild")) execSync("npm ci --no-audit --no-fund", { stdio: "inherit" });
const { build } = await import("esbuild");

const common = { bundle: true, minify: true, target: ["chrome123", "firefox120", "safari17.5"], logLevel: "warning" };
const outdir = process.env.TRUNK_STAGING_DIR ?? "dist";
const embedStyles = await build({ ...common, entryPoints: ["web/styles/embed.css"], write: false });

await build({ ...common, entryPoints: ["web/styles/page.css"], outdir });
await build({
  ...common,
  entryPoints: ["page", "embed", "editor", "worker"].map((name) => `web/glue/${name}.ts`),
  format: "esm",
  outdir,
  // These stay files of their own, fetched when they are needed.
  external: ["./cpol-*.js", "./editor.js"],
  define: { EMBED_STYLES: JSON.stringify(embedStyles.outputFiles[0].text) },
});
