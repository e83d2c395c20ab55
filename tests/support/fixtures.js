import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));

export const read = (path) => readFileSync(join(root, path), "utf8");
export const example = (name) => read(`scenarios/${name}.yaml`);
export const exampleNames = readdirSync(join(root, "scenarios")).map((file) => file.replace(".yaml", ""));

export const recordings = (file) => read(`tests/conformance/${file}`).trim().split("\n").map((line) => JSON.parse(line));
export const joined = ({ documents }) => documents.map((document) => JSON.stringify(document)).join("\n---\n");

export const policy = (spec, namespace = "serving") =>
  `apiVersion: inferencecache.io/v1alpha1\nkind: CachePolicy\nmetadata: {name: default, namespace: ${namespace}}\nspec: ${spec}\n`;

/** A fleet in which every third replica holds a prompt of `tokens`, and the others its first 48. */
export function fleet(replicas, tokens) {
  const replica = (at) => `  - {id: r${at}, holds: [{prompt: [${at % 3 ? "system" : "system, long"}], age: ${at % 600}s}]}\n`;
  return `${policy("{minimumMatchedTokens: 64}")}---
apiVersion: cpol/v1
kind: Scenario
defaults: {tenantId: serving, modelId: m, hashScheme: s}
segments: {system: 48, long: ${tokens}}
replicas:
${Array.from({ length: replicas }, (_, at) => replica(at)).join("")}steps:
  - lookup: {prompt: [system, long]}
`;
}

/** Two conversations that each come back once, the second after the default TTL. */
export const smallTrace = [[0, [1, 2]], [1000, [3, 4]], [60_000, [1, 2, 5]], [2_400_000, [3, 4, 6]]]
  .map(([timestamp, ids]) => JSON.stringify({ timestamp, input_length: 512 * ids.length, output_length: 10, hash_ids: ids }))
  .join("\n");

/** Half an hour of 50 conversations that share their first block, with a turn every two seconds. */
export const busyTrace = Array.from({ length: 900 }, (_, at) => {
  const ids = [0, ...Array.from({ length: 2 + Math.floor(at / 50) }, (__, block) => 1 + (at % 50) * 100 + block)];
  return JSON.stringify({ timestamp: 2000 * at, input_length: 512 * ids.length - (at % 7), output_length: 100, hash_ids: ids });
}).join("\n");

export const savedLog = (name) => readFileSync(join(root, "tests/logs", name));

/** The clean log, in a layout that is not built in. */
export const ownLayoutLog = read("tests/logs/clean.jsonl").trim().split("\n").map((line) => {
  const { timestamp, body, usage } = JSON.parse(line);
  return JSON.stringify({ call: { received: timestamp, sent: body }, meter: { out: usage.completion_tokens } });
}).join("\n");

export const chromium = {
  executablePath: process.env.CPOL_CHROMIUM,
  args: ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"],
};

/** The command: the one that `./dev test` names, or else the one that `./dev build` leaves. */
export const CPOL = process.env.CPOL_COMMAND ?? join(root, "target/release/cpol");
