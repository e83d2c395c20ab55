// Puts a copy of the manual beside the playground, and only then gives the page its address.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";

import { bundleSearch } from "./bundle.mjs";
import { run } from "./run.mjs";

export async function addManual(outdir) {
  const [manual, page] = [resolve(outdir, "manual"), resolve(outdir, "index.html")];
  await bundleSearch(outdir);
  try {
    await run("hugo", "--source", "docs", "--config", "hugo.toml,site/bundled.toml", "--destination", manual, "--noBuildLock");
    writeFileSync(page, readFileSync(page, "utf8").replace(/(?<=name="cpol-manual" content=")(?=")/, "manual/"));
  } catch (error) {
    rmSync(manual, { recursive: true, force: true });
    console.warn(`The playground will have no manual, because Hugo could not build it: ${error.message}`);
  }
}
