// The recordings again, through the built npm package.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { check, evaluate, replay } from "../../pkg/node.js";
import { CPOL, example, exampleNames, fleet, joined, policy, recordings, smallTrace } from "../support/fixtures.js";

const asF32 = ({ replicaScores, ...rest }) => ({
  ...rest,
  replicaScores: replicaScores.map((offer) => ({ ...offer, score: Math.fround(offer.score), estimatedCacheHitProb: Math.fround(offer.estimatedCacheHitProb) })),
});

test("all 594 scenarios agree bit for bit", () => {
  const cases = recordings("lookups.jsonl");
  assert.equal(cases.length, 594);
  for (const recorded of cases) {
    const { lookups, index } = evaluate(joined(recorded));
    const actual = lookups.map(({ response, candidates }) => ({
      response: asF32(response),
      droppedAt: Object.fromEntries(candidates.map(({ replicaId, droppedAt }) => [replicaId, droppedAt])),
    }));
    const expected = recorded.expected.lookups.map(({ response, droppedAt }) => ({ response: asF32(response), droppedAt }));
    assert.deepEqual({ lookups: actual, index }, { lookups: expected, index: recorded.expected.index }, recorded.name);
  }
});

test("admission gives the cluster's verdicts", () => {
  for (const { name, text, base64, admitted, oddity } of recordings("admission.jsonl")) {
    const { ok } = check(text ?? Buffer.from(base64, "base64"));
    if (!oddity) assert.equal(ok, admitted, name);
  }
});

const fleets = ["fleets.jsonl", "fleets-v3.jsonl", "whole-fleets.jsonl"].flatMap(recordings);

test("all 360 small fleets agree", () => {
  const cases = fleets.filter(({ trace }) => Array.isArray(trace));
  assert.equal(cases.length, 360);
  for (const recorded of cases) {
    assert.deepEqual(replay(joined(recorded), JSON.stringify(recorded.trace)).summary, recorded.expected, recorded.name);
  }
});

test("a trace may be gzipped, and may have neighbours", () => {
  const { summary } = replay(policy("{}"), gzipSync(smallTrace), { tenantTraces: { batch: smallTrace } });
  assert.deepEqual(Object.keys(summary.tenants), ["batch", "serving"]);
  assert.deepEqual([summary.requests, summary.tenants.batch.requests], [8, 4]);
});

test("all 8 whole fleets agree", { skip: !process.env.CPOL_TRACES && "CPOL_TRACES is unset" }, () => {
  const cases = fleets.filter(({ trace }) => typeof trace === "string");
  assert.equal(cases.length, 8);
  for (const recorded of cases) {
    const trace = readFileSync(join(process.env.CPOL_TRACES, recorded.trace));
    assert.deepEqual(replay(joined(recorded), trace).summary, recorded.expected, recorded.name);
  }
});

test("evaluate returns just what the command prints", () => {
  for (const name of exampleNames) {
    const printed = execFileSync(CPOL, ["eval", "--json", "-"], { input: example(name) });
    assert.deepEqual(evaluate(example(name)), JSON.parse(printed, (key, value) => (key === "file" ? undefined : value)), name);
  }
});

test("an integer past 2^53 is a BigInt", () => {
  const quota = (most) =>
    check(`{apiVersion: inferencecache.io/v1alpha1, kind: CacheTenant, metadata: {name: q}, spec: {tenantID: t, quota: {maxIndexEntries: ${most}}}}`).objects[0].spec.quota;
  assert.deepEqual([quota("5000000000"), quota("9223372036854775807")], [{ maxIndexEntries: 5000000000 }, { maxIndexEntries: 9223372036854775807n }]);
});

test("limits refuse by name, without throwing, and the module goes on working", () => {
  const laughs = Array.from({ length: 30 }, (_, level) => `a${level + 1}: &a${level + 1} [*a${level}, *a${level}, *a${level}]`);
  for (const [text, limit] of [
    ["#".repeat((32 << 20) + 1), "32 MiB"],
    ["- ".repeat(100_000), "64 levels"],
    [`a0: &a0 x\n${laughs.join("\n")}`, "1,000,000 nodes"],
    [fleet(1, 2 ** 32), "2,097,152"],
    [fleet(600, 2_000_000), "20,000,000 blocks"],
    [fleet(10_001, 16), "10,000 replicas"],
  ]) {
    const { ok, diagnostics } = evaluate(text);
    assert.deepEqual([ok, diagnostics[0].code, diagnostics[0].message.includes(limit)], [false, "limit", true], limit);
  }
  assert.equal(evaluate(`${fleet(5000, 64)}  - advance: 876000h\n`).lookups[0].candidates.length, 5000);
  assert.equal(check(policy("{}")).ok, true);
});
