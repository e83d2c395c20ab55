// ./dev on machines that lack things, made of stand-ins on a PATH of their own.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";

import { read, root } from "../support/fixtures.js";

const which = (name) => execFileSync("sh", ["-c", `command -v ${name}`], { encoding: "utf8" }).trim();
const script = (path, body) => writeFileSync(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 });

/** `standIns` are scripts by name; `real` are this machine's own commands. */
function machine(standIns, real = []) {
  const folder = mkdtempSync(join(tmpdir(), "cpol-machine-"));
  after(() => rmSync(folder, { recursive: true }));
  for (const name of ["bash", "dirname", "grep", "mkdir", ...real]) symlinkSync(which(name), join(folder, name));
  for (const [name, body] of Object.entries(standIns)) script(join(folder, name), body);
  const env = { PATH: folder, HOME: folder, CPOL_RELEASES: `file://${folder}` };
  return { folder, bash: (...parts) => spawnSync(join(folder, "bash"), parts, { cwd: root, env, encoding: "utf8" }) };
}

test("all that is missing or too old is named in one message, before anything is installed", () => {
  const { bash } = machine({ cc: "", rustup: "echo installing >&2", rustc: "echo rustc 1.95.0", node: "echo v18.20.1", npm: "", hugo: "echo hugo v0.123.7+extended" });
  const { status, stderr } = bash("dev", "test");
  assert.equal(status, 1);
  assert.deepEqual(stderr.match(/(?<=^ {2}- )\S+/gm), ["Node.js", "actionlint", "wasm-opt", "Hugo", "MkDocs", "Firefox"]);
  assert.doesNotMatch(stderr, /installing|getting/);
  assert.deepEqual(bash("dev", "serve").stderr.match(/(?<=^ {2}- )\S+/gm), ["Node.js"]);
});

test("a ready-built tool is taken where there is one, and only otherwise is it compiled", () => {
  const { folder, bash } = machine({ cargo: 'echo "compiling $2" >&2' }, ["curl", "tar", "gzip", "uname", "rm", "ln", "find"]);
  const provide = () => bash("-ec", ". scripts/setup.sh; provide trunk; trunk --version");
  assert.match(provide().stderr, /compiling trunk/);

  const release = join(folder, "trunk-rs/trunk/releases/download/v0.21.14");
  mkdirSync(release, { recursive: true });
  script(join(release, "trunk"), "echo trunk 0.21.14");
  const platform = `${process.arch === "x64" ? "x86_64" : "aarch64"}-${process.platform === "darwin" ? "apple-darwin" : "unknown-linux-musl"}`;
  execFileSync("tar", ["-czf", `trunk-${platform}.tar.gz`, "trunk"], { cwd: release });
  const { stdout, stderr } = provide();
  assert.deepEqual([stdout, stderr.includes("compiling")], ["trunk 0.21.14\n", false]);
});

test("the crate, Trunk and the script agree on wasm-bindgen's version", () => {
  const version = read("scripts/tools.sh").match(/^BINDGEN=(.*)/m)[1];
  assert.ok(read("Cargo.toml").includes(`wasm-bindgen = "=${version}"`));
  assert.ok(read("Trunk.toml").includes(`wasm_bindgen = "${version}"`));
});
