// Requests and logs through the package.
import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { evaluate, part, prompts, replay, shareTrace, sweep, Tokenizer } from "../../pkg/node.js";
import { policy } from "../support/fixtures.js";

const rules = "name the depot that holds the parcel ".repeat(12);
const request = (day) => ({ messages: [{ role: "system", content: `It is ${day}. ${rules}` }, { role: "user", content: "where" }] });
const log = ["Monday", "Tuesday", "Tuesday"].map((day, at) => JSON.stringify({ ts: 1767225600 + at, body: request(day) })).join("\n");

const words = ["?", "It", "is", "Monday", "Tuesday", ".", "name", "the", "depot", "that", "holds", "parcel", "where"];
const files = {
  name: "words",
  tokenizer: JSON.stringify({
    version: "1.0",
    pre_tokenizer: { type: "Whitespace" },
    model: { type: "WordLevel", unk_token: "?", vocab: Object.fromEntries(words.map((word, id) => [word, id])) },
  }),
  template: "{% for message in messages %}{{ message.content }} {% endfor %}",
};

test("requests are objects, text or bytes, and the estimate says that it is one", () => {
  const result = prompts([request("Monday"), JSON.stringify(request("Tuesday")), gzipSync(log)]);
  assert.deepEqual(result.prompts.map((prompt) => prompt.closest?.cause), [undefined, "date", "none", "none", "none"]);
  assert.ok(result.prompts.every((prompt) => prompt.estimated));
  assert.deepEqual(result.breakers.map(({ cause, path, requests }) => [cause, path, requests]), [["date", "messages[0].content", 1]]);
});

test("a tokenizer that is handed in gives the tokens everywhere", () => {
  const options = { tokenizer: new Tokenizer(files) };
  const [monday, tuesday] = prompts(log, { ...options, blockSize: 2 }).prompts;
  assert.deepEqual([monday.tokenIds.slice(0, 5), monday.tokenIds.length, monday.estimated], [[1, 2, 3, 5, 6], 89, false]);
  assert.deepEqual(tuesday.closest, { prompt: 0, sharedTokens: 2, sharedBlocks: 1, path: "messages[0].content", cause: "date", recoverableTokens: 87 });

  const { fix } = part(request("Monday"), request("Tuesday"), options).parting;
  assert.equal(part(fix.earlier, fix.later, options).parting.sharedTokens, 2 + fix.gainedTokens);

  const replayed = replay(policy("{}"), log, options);
  assert.deepEqual([replayed.summary.inputTokens, replayed.analysis.traces[0].estimated], [3 * 89, false]);
  assert.equal(sweep(policy("{}"), log, "minimumMatchedTokens", [16], options).traces[0].estimated, false);
  assert.deepEqual(JSON.parse(shareTrace(log, options).trace.split("\n")[2]), { timestamp: 2000, input_length: 89, output_length: 256, hash_ids: [6, 7, 8, 9, 10, 11], output_assumed: true });
});

test("bad input is a diagnostic, and a bad tokenizer an error with a way out", () => {
  assert.equal(prompts({ messages: [{ role: "user", content: 7 }] }).diagnostics[0].code, "invalid-request");
  assert.equal(part(request("Monday"), "{").parting, null);
  for (const blockSize of [0, -16, 1.5, "16"]) assert.equal(prompts(log, { blockSize }).diagnostics[0].code, "out-of-range");
  assert.throws(() => new Tokenizer({ tokenizer: "{" }), (error) => error.cause.code === "invalid-tokenizer" && /again/.test(error.message));
  assert.throws(() => prompts(log, { tokenizer: "gpt2" }), /new Tokenizer/);
});

test("a Scenario asks for the tokenizer that it names, and uses the one that is handed in", () => {
  const steps = [{ lookup: { prompt: ["a"] } }];
  const text = JSON.stringify({ apiVersion: "cpol/v1", kind: "Scenario", tokenizer: "some/model", segments: { a: request("Monday") }, steps });
  const [asked] = [text].map(evaluate);
  assert.deepEqual([asked.missingTokenizer, asked.lookups[0].request.estimated], ["some/model", true]);
  const { missingTokenizer, diagnostics, lookups } = evaluate(text, { tokenizer: new Tokenizer(files) });
  assert.deepEqual([missingTokenizer, diagnostics, lookups[0].request.segments[0].tokens], [undefined, [], 89]);
});
