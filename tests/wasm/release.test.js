// A TypeScript program written against the release still compiles. See ../release/README.md.
import assert from "node:assert/strict";
import { test } from "node:test";

import * as cpol from "../../pkg/node.js";
import { read } from "../support/fixtures.js";
import { install } from "../support/package.js";

const { compile, write } = install();

test("every released type is exported, and each result still fits it", () => {
  const released = read("tests/release/types.d.mts");
  const names = [...released.matchAll(/^export (?:type|interface) (\w+)/gm)].map(([, name]) => name);
  assert.equal(names.length, 32);
  write("released.d.mts", released);
  // An input may widen; a result may only gain fields.
  const fits = (name) => (name === "Input" ? "(it: old.Input): now.Input => it" : `(it: now.${name}): old.${name} => it`);
  const lines = names.map((name) => `export const fits${name} = ${fits(name)};`);
  compile("fits.mts", `import type * as now from "cpol";\nimport type * as old from "./released.mjs";\n${lines.join("\n")}`);
});

test("the released functions give the released answers", () => {
  const cases = read("tests/release/results.jsonl").trim().split("\n").map((line) => JSON.parse(line));
  const calls = {
    check: [({ text }) => cpol.check(text), ({ objects }) => objects],
    evaluate: [({ text }) => cpol.evaluate(text), ({ lookups }) => lookups.map(({ response }) => response)],
    diff: [(given) => cpol.diff(given.old, given.new, given.text), ({ lookups }) => lookups],
    replay: [({ text, trace }) => cpol.replay(text, trace), ({ summary }) => summary?.reusedTokens],
    sweep: [({ text, trace, field }) => cpol.sweep(text, trace, field), ({ points }) => points.map(({ reuse }) => reuse)],
  };
  for (const [name, [call, answer]] of Object.entries(calls)) {
    const ofIt = cases.filter((one) => one.function === name);
    assert.notEqual(ofIt.length, 0);
    for (const one of ofIt) assert.deepEqual(answer(call(one)), answer(one.result), one.name);
  }
  assert.equal(cpol.default, cpol.init);
});
