// A hook of Trunk's: puts a copy of the manual beside the playground, and only then gives the page its address.
import { spawnSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";

const outdir = process.env.TRUNK_STAGING_DIR ?? "dist";
const [manual, page] = [resolve(outdir, "manual"), resolve(outdir, "index.html")];

const flags = ["--source", "docs", "--config", "hugo.toml,site/bundled.toml", "--destination", manual, "--noBuildLock"];
const { status, error, stderr } = spawnSync("hugo", flags, { encoding: "utf8" });
if (status === 0) {
  writeFileSync(page, readFileSync(page, "utf8").replace(/(?<=name="cpol-manual" content=")(?=")/, "manual/"));
} else {
  rmSync(manual, { recursive: true, force: true });
  console.warn(`The playground will have no manual, because Hugo could not build it: ${error?.message ?? stderr}`);
}
