import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";

import { root } from "../support/fixtures.js";

const row = (measured) => ({ what: "a lookup", measured, against: 10, unit: "ns", guard: 2, goal: 1 });

function judge(...lines) {
  const input = lines.map((line) => JSON.stringify(line)).join("\n");
  const { status, stdout } = spawnSync(process.execPath, [join(root, "tests/bench/judge.js")], { input, encoding: "utf8" });
  const [rows, summary] = stdout.split("\nsummary\n");
  return { status, rows, summary };
}

test("a missed goal is shown, and passes while the guard holds", () => {
  const { status, rows, summary } = judge({ group: "peer" }, row(10), row(20));
  assert.equal(status, 0);
  assert.match(rows, /guard 2× holds +goal 1× met\n.*guard 2× holds +goal 1× missed/);
  assert.match(summary, /^peer +guards held: 2 of 2, goals missed: 1\n$/);
});

test("a ratio over its guard, or one that is no number, fails and is named", () => {
  for (const measured of [21, null]) {
    const { status, summary } = judge({ group: "peer" }, row(measured), { group: "size" }, row(5));
    assert.equal(status, 1);
    assert.match(summary, /^peer .*FAILED: a lookup\nsize +guards held: 1 of 1/);
  }
});

test("a skipped group passes, and the summary says so", () => {
  const { status, summary } = judge({ group: "tune" }, { skipped: "no traces" });
  assert.equal(status, 0);
  assert.match(summary, /^tune +SKIPPED: no traces/);
});

test("a group that breaks or measures nothing fails", () => {
  for (const lines of [[], [{ broke: true }], [{ group: "peer" }], [{ group: "peer" }, row(5), { broke: true }]]) {
    assert.equal(judge(...lines).status, 1, JSON.stringify(lines));
  }
});
