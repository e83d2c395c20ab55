// The tuning guide's commands, and then the pipeline guide's workflow on only what they leave in a repository.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { test } from "node:test";

import { CPOL, policy } from "../support/fixtures.js";

const blocks = (page, language) => [...readFileSync(`docs/guide/${page}.md`, "utf8").matchAll(new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, "gm"))].map((it) => it[1]);

/** Forty chats of three turns in six minutes, with one system prompt. */
const log = Array.from({ length: 120 }, (_, row) => {
  const [chat, turn] = [Math.floor(row / 3), row % 3];
  const turns = Array.from({ length: 2 * turn + 1 }, (_, at) => ({ role: at % 2 ? "assistant" : "user", content: `chat ${chat}, turn ${at}. `.repeat(20) }));
  const messages = [{ role: "system", content: "Be brief. ".repeat(40) }, ...turns];
  return JSON.stringify({ timestamp: 1_790_000_000 + 8 * chat + 30 * turn, body: { messages }, usage: { completion_tokens: 2 } });
}).join("\n");

test("the workflow is strict, runs on what the tuning guide leaves, and fails on a policy that collapses", (t) => {
  const folder = mkdtempSync(join(tmpdir(), "cpol-guides-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const [workflow] = blocks("pipeline", "yaml");
  const settings = Object.fromEntries([...workflow.matchAll(/^ {2}([A-Z]+): (\S+)/gm)].map((it) => it.slice(1)));
  const env = { ...process.env, ...settings, PATH: `${dirname(CPOL)}:${process.env.PATH}`, RUNNER_TEMP: folder, GITHUB_STEP_SUMMARY: join(folder, "summary") };
  const git = "git() { command git -c user.name=cpol -c user.email=cpol@example.com -c commit.gpgsign=false \"$@\"; }";
  const bash = (script) => spawnSync("bash", ["-eo", "pipefail", "-c", `${git}; kubectl() { :; }; ${script}`], { cwd: folder, env, encoding: "utf8" });
  const passes = (script) => {
    const { status, stdout, stderr } = bash(script);
    assert.equal(status, 0, `${script}\n${stdout}${stderr}`);
  };
  for (const name of ["deployment.yaml", "cachebackend.yaml"]) cpSync(`tests/fleet/${name}`, join(folder, name));
  writeFileSync(join(folder, "gateway.jsonl"), log);
  writeFileSync(join(folder, "policy.yaml"), policy("{}", "prod"));
  passes("git init -q; git commit -q --allow-empty -m start");
  // The estimate stands in for the model's tokenizer, and a short horizon for the week.
  for (const block of blocks("tuning", "sh")) passes(block.replaceAll(" --tokenizer ./my-model", "").replace(" metrics.txt", "").replaceAll("168h", "1h"));
  passes("git commit -q -m tuned; git clean -qfdx");

  const steps = [...workflow.matchAll(/^ {8}run: (?:\|\n((?: {10}.*\n)+)|(.*))/gm)].map((it) => (it[1] ?? it[2]).replaceAll("168h", "1h")).slice(1);
  const gates = steps.join("\n").match(/cpol (check|test|replay) .*/g);
  assert.equal(gates.filter((it) => it.includes("--strict")).length, 3);
  steps.forEach(passes);
  writeFileSync(join(folder, settings.POLICY), policy("{minimumMatchedTokens: 64, evictionTTL: 1s}", "prod"));
  assert.equal(bash(steps.at(-1)).status, 1);
});
