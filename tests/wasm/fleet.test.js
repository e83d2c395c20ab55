// A fleet from its hardware and its files, through the package.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";

import { fleet, replay, sweep } from "../../pkg/node.js";
import { busyTrace, CPOL, policy, read, root } from "../support/fixtures.js";

const names = ["deployment.yaml", "cachebackend.yaml", "config.json", "metrics.txt"];
const files = names.map((name) => ({ name, text: read(`tests/fleet/${name}`) }));
const written = (entries) => `apiVersion: cpol/v3\nkind: Replay\nfleet: {${entries}}`;

test("a fleet's files give what the command prints, each value with its source", () => {
  const printed = execFileSync(CPOL, ["fleet", "--json", ...names], { cwd: join(root, "tests/fleet") });
  const result = fleet(files);
  assert.deepEqual(result, JSON.parse(printed));
  const sources = Object.fromEntries(result.fleet.values.map(({ field, source }) => [field, source]));
  assert.deepEqual(
    ["maxSeqs", "cacheTokens", "step.fixedMicros"].map((field) => sources[`fleet.${field}`]),
    ["file", "measured", "workedOut"],
  );
  assert.doesNotMatch(JSON.stringify(result), /not-for-output/);
});

test("a replay of the files is that of the Replay that they make, and is set beside the scrape", () => {
  const { summary, analysis } = replay([policy("{}", "prod"), ...files], busyTrace);
  assert.deepEqual(replay([policy("{}", "prod"), fleet([policy("{}", "prod"), ...files]).fleet.replay], busyTrace).summary, summary);
  assert.equal(Object.keys(summary.requestsByReplica).length, 5);
  assert.deepEqual(analysis.baselines.map(({ routing }) => routing), ["roundRobin", "leastLoaded"]);
  assert.ok(analysis.measured.some(({ measure, source }) => measure === "gpuReuse" && source === "the scrape"));
  assert.equal(sweep([policy("{}", "prod"), ...files], busyTrace, "eviction").points.length, 2);
});

test("hardware that is unknown, or too small, is an error with its place", () => {
  for (const [entries, code, help] of [
    ["gpu: H10O", "unknown-gpu", /`H100`/],
    ["model: Llama-3.1-70B, gpu: L4, gpusPerReplica: 1", "model-too-large", /gpusPerReplica/],
  ]) {
    const { ok, diagnostics } = fleet(written(entries));
    assert.deepEqual([ok, diagnostics[0].code, diagnostics[0].line], [false, code, 3]);
    assert.match(diagnostics[0].help, help);
  }
});
