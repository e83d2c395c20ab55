// `cpol schema`, under a real validator.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";

import Ajv from "ajv";
import { parseAllDocuments } from "yaml";

import { CPOL, example, exampleNames, policy, recordings } from "../support/fixtures.js";

const validate = new Ajv({ strict: false }).compile(JSON.parse(execFileSync(CPOL, ["schema"])));
const documents = (text) => parseAllDocuments(text).map((document) => document.toJS());

test("it accepts the examples and the recorded documents", () => {
  const hasSlippedPast = (document) => /"(routingFloorScore|lookupTimeoutMs)":"?-/.test(JSON.stringify(document));
  const recorded = ["lookups.jsonl", "replays.jsonl", "fleets.jsonl"].flatMap(recordings).flatMap((one) => one.documents);
  for (const document of [...exampleNames.map(example).flatMap(documents), ...recorded.filter((one) => !hasSlippedPast(one))]) {
    assert.ok(validate(document), JSON.stringify(validate.errors));
  }
});

test("it refuses the usual mistakes", () => {
  const mistakes = ["{routingFloorScore: 0.1}", "{evictionTTL: 1d}", "{evictionTtl: 1h}", "{eviction: lru}", "{minimumPrefixTokens: -1}"].map((spec) => policy(spec));
  for (const text of [...mistakes, "{apiVersion: cpol/v1, kind: Scenario, steps: [{lokup: {}}]}", "{apiVersion: cpol/v1, kind: Replay, fleet: {replicas: 0}}", "{apiVersion: cpol/v1, kind: Replay, events: []}"]) {
    assert.equal(validate(documents(text)[0]), false, text);
  }
});
