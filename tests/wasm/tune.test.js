import assert from "node:assert/strict";
import { test } from "node:test";

import { check, replay, tune } from "../../pkg/node.js";
import { policy } from "../support/fixtures.js";
import { conversations, slowFleet } from "../support/traffic.js";

const text = `# Ours.\n${policy("{evictionTTL: 1m}")}---\n${slowFleet}`;

test("the recommended manifest is the user's, passes, and replays as promised", () => {
  const { ok, advice, objective, recommended, trials, drills } = tune(text, conversations, { objective: "p90", keep: ["eviction"] });
  assert.deepEqual([ok, advice, objective, drills.length], [true, "change", "p90", 5]);
  assert.ok(recommended.manifest.startsWith("# Ours.\n") && check(recommended.manifest).ok);
  assert.deepEqual(replay(`${recommended.manifest}---\n${slowFleet}`, conversations).summary, recommended.summary);
  assert.ok(trials.length > 10 && trials.every(({ changes }) => changes.every(({ field }) => field !== "eviction")));
});

test("a wrong option is named", () => {
  assert.throws(() => tune(text, conversations, { objective: "fast" }), { name: "TypeError", message: /mean, p90, reuse/ });
  assert.throws(() => tune(text, conversations, { keep: "eviction" }), { name: "TypeError", message: /array/ });
  assert.equal(tune(text, conversations, { keep: ["ttl"] }).diagnostics[0].code, "unknown-field");
});
