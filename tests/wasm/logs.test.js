// Gateways' logs through the package.
import assert from "node:assert/strict";
import { test } from "node:test";

import { PromptReader, prompts, replay, shareTrace, sweep } from "../../pkg/node.js";
import { ownLayoutLog, policy, savedLog } from "../support/fixtures.js";

const replayed = (log, options) => replay(policy("{}"), log, options);
const clean = replayed(savedLog("clean.jsonl")).summary;

test("a log gives one result whoever wrote it, in one file or several", () => {
  assert.equal(clean.requests, 9);
  const rotated = [savedLog("rotated-2.jsonl"), savedLog("rotated-1.jsonl")];
  for (const log of [savedLog("kong.jsonl"), savedLog("clean.jsonl.zst"), rotated]) assert.deepEqual(replayed(log).summary, clean);
  assert.deepEqual(replayed(shareTrace(rotated).trace).summary.inputTokens, clean.inputTokens);
});

test("a log that fits no layout is read by its fields", () => {
  assert.equal(replayed(ownLayoutLog).diagnostics[0].code, "unknown-layout");
  const fields = { request: "call.sent", time: "call.received", outputTokens: "meter.out" };
  assert.deepEqual(replayed(ownLayoutLog, { fields }).summary, clean);
  assert.equal(prompts(ownLayoutLog, { fields }).prompts.length, 9);
  assert.throws(() => replayed(ownLayoutLog, { fields: { tiem: "call.received" } }), /tiem/);
});

test("a fleet takes the busiest model, or the ones that are named", () => {
  const requests = (options) => replayed(savedLog("three-models.jsonl"), options).summary.requests;
  assert.deepEqual([{}, { models: ["small"] }, { models: ["house"], adapters: ["house-legal"] }].map(requests), [5, 2, 7]);
});

test("a result holds text only with excerpts, and never the rest of a row", () => {
  const log = savedLog("private-fields.jsonl");
  for (const result of [replayed(log), sweep(policy("{}"), log, "minimumMatchedTokens", [16])]) {
    assert.ok(result.ok);
    assert.doesNotMatch(JSON.stringify(result), /near the|not-for-output/);
  }
  for (const result of [replayed(log, { excerpts: true }), prompts(log)]) {
    assert.match(result.breakers[0].example.later, /near the/);
    assert.doesNotMatch(JSON.stringify(result), /not-for-output/);
  }
});

test("a log may be fed in pieces, and its texts left out", () => {
  const log = savedLog("anthropic-tool-loop.jsonl.gz");
  const reader = new PromptReader({ texts: false });
  reader.nextFile("agent.log");
  for (let at = 0; at < log.length; at += 7) assert.ok(reader.push(log.subarray(at, at + 7)));
  const [lean, whole] = [reader.finish(), prompts(log)].map((result) => result.prompts);
  assert.ok(whole.length > 1 && whole.every(({ text }) => text));
  assert.deepEqual(lean.map(({ text, tokenIds, closest }) => [text, tokenIds, closest]), whole.map(({ closest }) => ["", [], closest]));
});
