// What the package takes, and that no input leaves it broken.
import assert from "node:assert/strict";
import { test } from "node:test";
import { runInNewContext } from "node:vm";

import { check, evaluate, replay, sweep } from "../../pkg/node.js";
import { example, policy, smallTrace } from "../support/fixtures.js";

const text = example("four-fates");
const scenario = (model, rest) => `apiVersion: cpol/v1
kind: Scenario
defaults: {tenantId: t, modelId: ${model}, hashScheme: s}
segments: {a: 64}
${rest}`;

test("bytes may be an ArrayBuffer, or come from another realm", () => {
  const bytes = new TextEncoder().encode(text);
  for (const input of [bytes.buffer, runInNewContext("Uint8Array.from(bytes)", { bytes })]) {
    assert.deepEqual(evaluate(input), evaluate(text));
  }
  assert.ok(replay(policy("{}"), new TextEncoder().encode(smallTrace).buffer).ok);
});

test("a value of another type is named", () => {
  for (const [value, name] of [[undefined, "Undefined"], [7, "Number"], [{}, "Object"], [new Blob([text]), "Blob"]]) {
    const error = { name: "TypeError", message: new RegExp(`given ${name}`) };
    assert.throws(() => check(value), error);
    assert.throws(() => replay(text, value), error);
  }
  assert.throws(() => sweep(text, smallTrace, 7), { name: "TypeError", message: /field's name/ });
});

test("a result that would not fit is refused, and the module still works", () => {
  const { ok, diagnostics } = evaluate(scenario("m".repeat(1 << 20), `steps:\n${"- lookup: {}\n".repeat(3000)}`));
  assert.deepEqual([ok, diagnostics[0].code], [false, "limit"]);
  assert.ok(evaluate(text).ok);
});

test("a score that overflows is Infinity, and null in JSON", () => {
  const [{ response }] = evaluate(
    scenario(
      "m",
      `server: {ranker: {sloTightBias: 1e38}}
replicas: [{id: x, holds: [{prompt: [a]}]}]
steps: [{lookup: {prompt: [a], slo: {ttftMs: 1}}}]`,
    ),
  ).lookups;
  assert.equal(response.replicaScores[0].score, Infinity);
  assert.match(JSON.stringify(response), /"score":null/);
});
