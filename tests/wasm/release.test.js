// Programs written against each release still compile, and get its answers. See ../release/README.md.
import assert from "node:assert/strict";
import { test } from "node:test";

import * as cpol from "../../pkg/node.js";
import { install } from "../support/package.js";
import { assertKept, jsonLines, pinned, RELEASES, withoutNewNotes } from "../support/release.js";

const { compile, write } = install();
/** Inputs and unions of names may widen. Any other type is a result, which may only gain fields. */
const INPUTS = /^(Input|Export|RequestInput|TokenizerFiles|\w+Options?)$/;
const NAMES = /^export type (\w+) =[\w\s|]+"[^;]*/gm;

function call(release, given) {
  const content = (text) => (text?.startsWith("@") ? pinned(release, `inputs/${text.slice(1)}`) : text);
  const [text, trace, old, next, neighbour] = ["text", "trace", "old", "new", "neighbour"].map((key) => content(given[key]));
  const [tokenizer, config, template] = given.tokenizer?.map(content) ?? [];
  const { objective, keep, blockSize } = given;
  const options = { objective, keep, blockSize, tenantTraces: neighbour && { neighbour }, tokenizer: tokenizer && new cpol.Tokenizer({ tokenizer, config, template }) };
  const parameters = {
    check: [text],
    evaluate: [text, options],
    diff: [old, next, text, options],
    replay: [text, trace, options],
    sweep: [text, trace, given.field, given.values, { ...options, horizon: "0" }],
    tune: [text, trace, { ...options, horizon: "0" }],
    diagnose: [given.files?.map((name) => ({ name, text: content(name) }))],
    prompts: [text, options],
    part: [old, next, options],
    shareTrace: [trace, options],
  };
  return cpol[given.function](...parameters[given.function]);
}

/** The command names a file in each diagnostic, and the package has only a text. */
const unnamed = ({ diagnostics, ...result }) => ({ ...result, diagnostics: diagnostics.map((one) => Object.fromEntries(Object.entries(one).filter(([key]) => key !== "file"))) });

for (const release of RELEASES) {
  test(`every type and function of ${release} is exported, and still fits`, () => {
    const released = pinned(release, "types.d.mts");
    const names = (kinds) => new Set(released.match(new RegExp(`(?<=^export (?:declare )?(?:${kinds}) )\\w+`, "gm")));
    assert.ok(names("type|interface").has("Evaluation"));
    write("released.d.mts", released.replace(NAMES, '$& | import("cpol").$1'));
    const widening = [...released.matchAll(NAMES)].map(([, name]) => name);
    const fits = (name) => (INPUTS.test(name) || widening.includes(name) ? `(it: old.${name}): now.${name} => it` : `(it: now.${name}): old.${name} => it`);
    const lines = [
      ...[...names("type|interface")].map((name) => `export const fits${name} = ${fits(name)};`),
      ...[...names("function|class")].map((name) => `export const ${name}: typeof old.${name} = now.${name};`),
    ];
    compile("fits.mts", `import * as now from "cpol";\nimport type * as old from "./released.mjs";\n${lines.join("\n")}`);
  });

  test(`the functions of ${release} give its answers`, () => {
    const onlyInRust = ["resolve", "test"];
    for (const given of jsonLines(pinned(release, "results.jsonl")).filter((one) => !onlyInRust.includes(one.function))) {
      const now = call(release, given);
      assertKept(unnamed(given.result), given.trace ? withoutNewNotes(given.result, now) : now, given.name);
    }
    assert.equal(cpol.default, cpol.init);
  });
}

test("the comparison forgives only new keys and new words", () => {
  const released = { why: "old", list: [{ code: "a" }] };
  assertKept(released, { why: "new", list: [{ code: "a", more: 2 }] });
  for (const change of [{ why: null }, { list: [{ code: "b" }] }, { list: [{}] }, { list: [{ code: "a" }, {}] }]) {
    assert.throws(() => assertKept(released, { ...released, ...change }), assert.AssertionError);
  }
});
