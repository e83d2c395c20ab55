// Reads the pins in ../release, and holds today's answers to them.
import assert from "node:assert/strict";

import { read } from "./fixtures.js";

export const RELEASES = ["de15983", "6335e94"];
const SENTENCES = JSON.parse(read("tests/release/sentences.json"));

export const pinned = (release, file) => read(`tests/release/${release}/${file}`);
export const jsonLines = (text) => text.trim().split("\n").map((line) => JSON.parse(line));

/** Each column's cells, by its name. */
export function csvColumns(text) {
  const [names, ...rows] = text.trim().split("\n").map((line) => line.split(","));
  return Object.fromEntries(names.map((name, at) => [name, rows.map((row) => row[at])]));
}

/** Throws where `now` has lost or changed something that `released` had. */
export function assertKept(released, now, path = "", key = "") {
  if (key === "breakers" && Array.isArray(released)) {
    assertKept(released, now.filter(({ cause }) => released.some((old) => old.cause === cause)), path, "breaker");
  } else if (Array.isArray(released)) {
    assert.ok(Array.isArray(now), `${path} is no longer a list`);
    assert.equal(now.length, released.length, `${path} had ${released.length} items, and has ${now.length}`);
    for (const [at, item] of released.entries()) assertKept(item, now[at], `${path}[${at}]`, key);
  } else if (released instanceof Object) {
    assert.ok(now instanceof Object, `${path} is gone`);
    for (const [name, value] of Object.entries(released)) assertKept(value, now[name], `${path}.${name}`, name);
  } else if (key === "trace" && typeof released === "string") {
    assertKept(jsonLines(released), jsonLines(now), path);
  } else if (key === "replays" || /breakers\[\d+\]\.recoverableTokens$/.test(path)) {
    assert.equal(typeof now, "number", `${path} is gone`);
  } else if (typeof released !== "string" || typeof now !== "string" || !SENTENCES.includes(key)) {
    assert.equal(now, released, `${path} was ${released}, and is ${now}`);
  }
}

export function withoutNewNotes(released, now) {
  const isKnown = ({ severity, code }) => severity !== "note" || released.diagnostics.some((old) => old.code === code);
  return released.diagnostics ? { ...now, diagnostics: now.diagnostics.filter(isKnown) } : now;
}
