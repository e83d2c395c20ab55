import assert from "node:assert/strict";
import { test } from "node:test";

import { example, exampleNames, read } from "../support/fixtures.js";
import { picture } from "../../pkg/node.js";

test("a picture is the one that the command draws", async () => {
  for (const name of exampleNames) assert.equal(`${(await picture(example(name))).html}\n`, read(`dist/pictures/${name}.html`));
  assert.equal(`${(await picture(example("unknown-keys"), { lookup: 3 })).html}\n`, read("dist/pictures/unknown-keys.3.html"));
});

test("bad input or a lookup that is not there gives no picture", async () => {
  const calls = [picture("a: ["), ...[0, 2, 1.5, "1"].map((lookup) => picture(example("four-fates"), { lookup }))];
  for (const { ok, html, diagnostics } of await Promise.all(calls)) assert.deepEqual([ok, html, diagnostics[0].severity], [false, null, "error"]);
});
