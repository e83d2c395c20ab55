// Adds the other parts to the site that Trunk is serving, and strikes each from pending.json. Its argument is Trunk's process.
import { existsSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { PARTS } from "./parts.mjs";

const POLL_MS = 100;
const { TRUNK_DIST_DIR: outdir, TRUNK_STAGING_DIR: staging } = process.env;

function isTrunkRunning() {
  try {
    return process.kill(Number(process.argv[2]), 0);
  } catch {
    return false;
  }
}

// Trunk empties the site and moves its build in only after the hook has ended.
while (existsSync(staging) && isTrunkRunning()) await sleep(POLL_MS);

// A newer page must neither wait for these compilers nor get their files, so this process group ends.
setInterval(() => {
  if (existsSync(staging) || !isTrunkRunning()) process.kill(-process.pid);
}, POLL_MS).unref();

const names = Object.keys(PARTS);
for (const [at, name] of names.entries()) {
  await PARTS[name](outdir).catch((error) => console.error(`dev: going on without the ${name}: ${error.message}`));
  writeFileSync(join(outdir, "pending.next"), JSON.stringify(names.slice(at + 1)));
  renameSync(join(outdir, "pending.next"), join(outdir, "pending.json"));
}
console.error("dev: nothing more to build");
