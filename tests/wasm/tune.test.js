import assert from "node:assert/strict";
import { test } from "node:test";

import { check, replay, size, tune } from "../../pkg/node.js";
import { policy } from "../support/fixtures.js";
import { conversations, slowFleet } from "../support/traffic.js";

const text = `# Ours.\n${policy("{evictionTTL: 1m}")}---\n${slowFleet}`;

test("the recommended manifest is the user's, passes, and replays as promised", () => {
  const { ok, advice, objective, recommended, trials, drills } = tune(text, conversations, { objective: "p90", keep: ["eviction"], horizon: "2h" });
  assert.deepEqual([ok, advice, objective, drills.length], [true, "change", "p90", 5]);
  assert.ok(recommended.manifest.startsWith("# Ours.\n") && check(recommended.manifest).ok);
  assert.deepEqual(replay(`${recommended.manifest}---\n${slowFleet}`, conversations).summary, recommended.summary);
  assert.ok(trials.length > 10 && trials.every(({ changes }) => changes.every(({ field }) => field !== "eviction")));
});

test("more users take more replicas, and a replay of that many settles within the target", () => {
  const [once, thrice] = [1, 3].map((scale) => size(text, conversations, { maxTtft: "20s", horizon: "1h", scale }).replicas.policy);
  assert.ok(once < thrice);
  const { settled } = replay(text.replace("replicas: 4", `replicas: ${thrice}`), conversations, { horizon: "1h", scale: 3 });
  assert.ok(settled.ttftMicros.p90 <= 20e6);
});

test("a wrong option is named", () => {
  assert.throws(() => tune(text, conversations, { objective: "fast" }), { name: "TypeError", message: /mean, p90, reuse/ });
  assert.throws(() => tune(text, conversations, { keep: "eviction" }), { name: "TypeError", message: /array/ });
  assert.throws(() => tune(text, conversations, { horizon: "7d" }), { name: "TypeError", message: /168h/ });
  assert.throws(() => size(text, conversations), { name: "TypeError", message: /maxTtft/ });
  assert.equal(replay(text, conversations, { scale: -1 }).diagnostics[0].code, "invalid-value");
  assert.equal(tune(text, conversations, { keep: ["ttl"] }).diagnostics[0].code, "unknown-field");
});
