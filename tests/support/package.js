// The package as a user gets it: packed, and installed in a folder of its own.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";

import { root } from "./fixtures.js";

export function install() {
  const folder = mkdtempSync(join(tmpdir(), "cpol-package-"));
  after(() => rmSync(folder, { recursive: true }));
  const run = (command, ...parts) => execFileSync(command, parts, { cwd: folder, encoding: "utf8" });
  const write = (name, text) => writeFileSync(join(folder, name), text);
  const compile = (name, program) => {
    write(name, program);
    try {
      run(join(root, "node_modules/.bin/tsc"), "--strict", "--module", "nodenext", "--target", "es2022", name);
    } catch (error) {
      assert.fail(error.stdout);
    }
  };
  write("package.json", '{"private": true}');
  run("npm", "install", "--offline", "--no-audit", "--no-fund", `./${run("npm", "pack", "--silent", join(root, "pkg")).trim()}`);
  return { folder, run, write, compile };
}
