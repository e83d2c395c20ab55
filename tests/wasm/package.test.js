// The package as a user gets it: packed, installed elsewhere, type-checked and run.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";

import { diff, evaluate, replay, sweep } from "../../pkg/node.js";
import { example, exampleNames, policy, root, smallTrace } from "../support/fixtures.js";

const folder = mkdtempSync(join(tmpdir(), "cpol-package-"));
after(() => rmSync(folder, { recursive: true }));

const run = (command, ...parts) => execFileSync(command, parts, { cwd: folder, encoding: "utf8" });
function compile(name, program) {
  writeFileSync(join(folder, name), program);
  try {
    run(join(root, "node_modules/.bin/tsc"), "--strict", "--module", "nodenext", "--target", "es2022", name);
  } catch (error) {
    assert.fail(error.stdout);
  }
}

writeFileSync(join(folder, "package.json"), '{"private": true}');
run("npm", "install", "--offline", "--no-audit", "--no-fund", `./${run("npm", "pack", "--silent", join(root, "pkg")).trim()}`);

test("a program type-checks and runs with no set-up call", () => {
  compile(
    "main.mts",
    `import { check, evaluate, type ReasonCode } from "cpol";
const text = ${JSON.stringify(example("four-fates"))};
const code: ReasonCode = evaluate(text).lookups[0].response.reasonCode;
// @ts-expect-error a score is not a string
const score: string = evaluate(text).lookups[0].response.replicaScores[0].score;
console.log(code, check(text).objects[0].name, typeof score);`,
  );
  assert.equal(run("node", "main.mjs"), "PREFIX_MATCH default number\n");
});

test("the types describe real results exactly, and have no any", () => {
  const [old, next] = [policy("{}"), policy("{minimumMatchedTokens: 16}")];
  const results = [
    ...exampleNames.map((name) => ["Evaluation", evaluate(example(name))]),
    ["Evaluation", evaluate("[")],
    ["Diff", diff(old, next, example("four-fates"))],
    ["Replayed", replay(old, smallTrace)],
    ["Replayed", replay(old, "")],
    ["Swept", sweep(old, smallTrace, "minimumMatchedTokens", [0, 64])],
  ];
  const lines = results.map(([type, result], at) => `export const result${at}: cpol.${type} = ${JSON.stringify(result)};`);
  compile("results.mts", `import type * as cpol from "cpol";\n${lines.join("\n")}`);
  for (const file of ["index.d.ts", "types.d.ts"]) {
    assert.doesNotMatch(readFileSync(join(folder, "node_modules/cpol", file), "utf8").replace(/\/\*.*?\*\//gs, ""), /\bany\b/);
  }
});
