// Draws each lookup of each example with the command, for pages to show before any script has run.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";

import { run } from "./run.mjs";

const { CARGO_TARGET_DIR = "target", CPOL_COMMAND, TRUNK_PROFILE } = process.env;
/** Where docs/hugo.toml finds them. */
const FOLDER = "docs/resources/pictures";

/** @param {string} outdir */
export async function addPictures(outdir) {
  const isRelease = TRUNK_PROFILE === "release";
  if (!CPOL_COMMAND) await run("cargo", "build", "--locked", "--package=cpol", `--profile=${isRelease ? "release" : "dev"}`);
  const command = CPOL_COMMAND ?? resolve(CARGO_TARGET_DIR, isRelease ? "release" : "debug", "cpol");
  rmSync(FOLDER, { recursive: true, force: true });
  mkdirSync(FOLDER, { recursive: true });
  for (const file of readdirSync("scenarios")) {
    const evaluate = (...flags) => execFileSync(command, ["eval", ...flags, `scenarios/${file}`], { encoding: "utf8", stdio: "pipe" });
    for (const at of JSON.parse(evaluate("--json")).lookups.keys()) {
      const html = evaluate("--format=html", `--lookup=${at + 1}`);
      writeFileSync(join(FOLDER, `${basename(file, ".yaml")}${at ? `.${at + 1}` : ""}.html`), html);
      // The same in all of them. A page with several pictures, or a CSP, links to this instead.
      writeFileSync(join(FOLDER, "picture.css"), /<style>(.*?)<\/style>/.exec(html)[1]);
    }
  }
  cpSync(FOLDER, join(outdir, "pictures"), { recursive: true });
}
