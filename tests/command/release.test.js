// Scripts written against the released command still work. See ../release/README.md.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";

import { parseAllDocuments } from "yaml";

import { CPOL, root } from "../support/fixtures.js";
import { assertKept, csvColumns, jsonLines, pinned, withoutNewNotes } from "../support/release.js";

const RELEASE = "6335e94";
/** What a script can take from standard output, by its format. */
const READERS = {
  json: JSON.parse,
  jsonl: jsonLines,
  csv: csvColumns,
  yaml: (text) => parseAllDocuments(text).map((document) => document.toJS()),
  annotations: (text) => text.match(/^::\w+ file=[^,]+,line=\d+/gm),
};

/** The changelog's steps: for a replay that had no Replay, and for advice on the trace as it is. */
const upgraded = (line) => (/^replay --json/.test(line) && !line.includes(".yaml") ? `${line} defaults.yaml` : line);
const asItIs = (line) => (/^(tune|sweep) /.test(line) ? `${line} --horizon 0` : line);

for (const { line, stdin, status, ...printed } of jsonLines(pinned(RELEASE, "command.jsonl"))) {
  test(`cpol ${line}`, () => {
    const [cwd, input] = [join(root, "tests/release", RELEASE, "inputs"), stdin && pinned(RELEASE, `inputs/${stdin}`)];
    const run = (words) => spawnSync(CPOL, words.split(" "), { cwd, input, encoding: "utf8" });
    const ran = run(asItIs(line));
    assert.equal(ran.status, status, ran.stderr);
    for (const [format, released] of Object.entries(printed)) {
      let now = READERS[format](ran.stdout);
      // The step brings the figures back. The diagnostics are held as they are without it.
      if (upgraded(line) !== line) now = { ...JSON.parse(run(upgraded(line)).stdout), diagnostics: now.diagnostics };
      assertKept(released, withoutNewNotes(released, now));
    }
  });
}
