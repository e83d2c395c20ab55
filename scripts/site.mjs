// Trunk's hook: completes the site around the page's wasm. Under `./dev serve` the other parts follow the page:
// `pending.json` lists those still to come, the page shows that list, and a job waits for what it needs.
import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

import { bundlePage } from "./bundle.mjs";
import { PARTS } from "./parts.mjs";

const { CPOL_SERVING, TRUNK_STAGING_DIR: outdir } = process.env;

await bundlePage(outdir, Boolean(CPOL_SERVING));
if (CPOL_SERVING) {
  writeFileSync(join(outdir, "pending.json"), JSON.stringify(Object.keys(PARTS)));
  spawn(process.execPath, ["scripts/follow.mjs", String(process.ppid)], { stdio: "inherit", detached: true }).unref();
} else {
  for (const add of Object.values(PARTS)) await add(outdir);
}
