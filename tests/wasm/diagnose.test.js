import assert from "node:assert/strict";
import { test } from "node:test";

import { read } from "../support/fixtures.js";
import { check, diagnose, evaluate } from "../../pkg/node.js";

const names = ["before.txt", "after.txt", "snapshot.json", "manifests.yaml"];
const texts = names.map((name) => read(`tests/exports/${name}`));
const codes = (list) => list.map(({ code }) => code);

test("exports may come as an array, as arguments, with names or in one text", () => {
  const named = texts.map((text, at) => ({ name: names[at], text: Buffer.from(text) }));
  for (const { ok, findings } of [diagnose(texts), diagnose(...texts), diagnose(named), diagnose(texts.join("---\n"))]) {
    assert.deepEqual([ok, codes(findings)], [true, ["ttl-cliff", "starved-replica", "dead-replica"]]);
    assert.equal(findings[0].evidence.ttlEvictions, 86912);
    assert.equal(evaluate(findings[2].reconstruction).lookups[0].response.replicaScores[0].replicaId, "vllm-old");
  }
  assert.match(diagnose(named).findings[0].message, /until `before.txt`.* to `after.txt`/);
});

test("a bad file is a diagnostic, and a value of another type throws", () => {
  const { ok, diagnostics } = diagnose([texts[0], texts[2].slice(0, 99)]);
  assert.deepEqual([ok, diagnostics[0].code, diagnostics[0].file], [false, "cut-off", "file 2"]);
  assert.equal(diagnose([]).ok, false);
  assert.throws(() => diagnose([JSON.parse(texts[2])]), TypeError);
});

test("check warns of values that defeat routing", () => {
  assert.deepEqual(codes(check(texts[3].replace("20m", "2s")).diagnostics), ["short-ttl", "skipped-kind"]);
});
