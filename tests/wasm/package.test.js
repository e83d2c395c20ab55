// The package as a user gets it: packed, installed elsewhere, type-checked and run.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { diagnose, diff, evaluate, part, prompts, replay, shareTrace, sweep, tune } from "../../pkg/node.js";
import { example, exampleNames, policy, read, smallTrace } from "../support/fixtures.js";
import { install } from "../support/package.js";
import { conversations, slowFleet } from "../support/traffic.js";

const { folder, run, compile } = install();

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
  const requests = ["Monday", "Friday"].map((day) => ({ messages: [{ role: "user", content: `It is ${day}. ${"Be brief. ".repeat(20)}` }] }));
  const log = requests.map((body, at) => JSON.stringify({ ts: 1767225600 + at, body })).join("\n");
  const results = [
    ...exampleNames.map((name) => ["Evaluation", evaluate(example(name))]),
    ["Evaluation", evaluate("[")],
    ["Diff", diff(old, next, example("four-fates"))],
    ["Replayed", replay(old, smallTrace)],
    ["Replayed", replay(old, "")],
    ["Swept", sweep(old, smallTrace, "minimumMatchedTokens", [0, 64])],
    ["Prompts", prompts(log)],
    ["Parted", part(...requests)],
    ["Replayed", replay(old, log)],
    ["SharedTrace", shareTrace(log)],
    ["Tuned", tune(`${policy("{evictionTTL: 1m}")}---\n${slowFleet}`, conversations)],
    ["Diagnosis", diagnose(["before.txt", "after.txt", "snapshot.json", "manifests.yaml"].map((name) => read(`tests/exports/${name}`)))],
  ];
  const lines = results.map(([type, result], at) => `export const result${at}: cpol.${type} = ${JSON.stringify(result)};`);
  compile("results.mts", `import type * as cpol from "cpol";\n${lines.join("\n")}`);
  for (const file of ["index.d.ts", "prompts.d.ts", "types.d.ts"]) {
    assert.doesNotMatch(readFileSync(join(folder, "node_modules/cpol", file), "utf8").replace(/\/\*.*?\*\//gs, ""), /\bany\b/);
  }
});
