//! Scenarios that are small to write and could be dear to run, for the tests and the benchmark.

use crate::scenario;

const ASK: &str = "- lookup: {prompt: [c]}\n";

/// With one-token blocks, and a prompt `c` of that many.
fn with_blocks(blocks: usize, server: &str, rest: &str) -> String {
    scenario(&format!("server: {{blockSize: 1, {server}}}\n{rest}"))
        .replace("c: 160", &format!("c: {blocks}"))
}

fn apply(kind: &str, spec: &str) -> String {
    format!(
        "- apply: {{apiVersion: inferencecache.io/v1alpha1, kind: {kind}, metadata: {{name: t, \
         namespace: t}}, spec: {spec}}}\n"
    )
}

fn after_a_long_prompt(server: &str, round: &str, rounds: usize) -> String {
    let fleet = "replicas: [{id: x, holds: [{prompt: [a], age: 1s}, {prompt: [c]}]}]";
    let steps = format!("{fleet}\nsteps:\n{}{ASK}", round.repeat(rounds));
    with_blocks(500_000, server, &steps)
}

pub fn quota_flips(rounds: usize) -> String {
    let on = apply(
        "CacheTenant",
        "{tenantID: t, quota: {maxIndexEntries: 9000000}}",
    );
    let off = "- delete: {kind: CacheTenant, namespace: t, name: t}\n";
    after_a_long_prompt("maxEntries: 0", &(on + off), rounds)
}

pub fn eviction_flips(rounds: usize) -> String {
    let [lfu, lru] = ["{eviction: LFU}", "{eviction: LRU}"].map(|it| apply("CachePolicy", it));
    after_a_long_prompt("maxEntries: 600000", &(lfu + &lru), rounds)
}

pub fn cleared_caches(rounds: usize) -> String {
    let round = "- report: {replicaId: y, prefixes: [{prefixHash: AQ}]}\n\
                 - event: {type: ALL_CLEARED, replicaId: y}\n";
    after_a_long_prompt("maxEntries: 0", round, rounds)
}

/// A million tokens in one block, sent as tokens, to a replica that has a block nearly as long.
pub fn huge_blocks(lookups: usize) -> String {
    let report = "- report: {replicaId: x, prefixes: [{prefixHash: AQ, tokenCount: 999999}]}\n";
    let lookups = "- lookup: {prompt: [c], as: tokens}\n".repeat(lookups);
    scenario(&format!(
        "server: {{blockSize: 1000000}}\nsteps:\n{report}{lookups}"
    ))
    .replace("c: 160", "c: 1000000")
}

/// Four prompts of half a million blocks, all of one age.
pub fn ties(cap: usize) -> String {
    let holds = "[{prompt: [c]}, {prompt: [a, c]}, {prompt: [b, c]}, {prompt: [a, b, c]}]";
    let fleet = format!("replicas: [{{id: x, holds: {holds}}}]");
    with_blocks(500_000, &format!("maxEntries: {cap}"), &fleet)
}

pub fn long_model(bytes: usize, lookups: usize) -> String {
    scenario(&format!("steps:\n{}", ASK.repeat(lookups)))
        .replace("modelId: m", &format!("modelId: {}", "m".repeat(bytes)))
}

/// An affinity pick lists the id three times.
pub fn long_id(bytes: usize, lookups: usize) -> String {
    let replica = format!("{{id: {}, holds: [{{prompt: [a]}}]}}", "x".repeat(bytes));
    scenario(&format!(
        "replicas: [{replica}]\nsteps:\n{}",
        ASK.repeat(lookups)
    ))
}

/// Every replica holds the one hash that the lookup repeats.
pub fn repeated_hash(replicas: usize, blocks: usize) -> String {
    let replica = |at| format!("{{id: r{at}, holds: [{{prefixHash: AQ}}]}}");
    scenario(&format!(
        "replicas: [{}]\nsteps: [{{lookup: {{blockHashes: [{}], blockTokenCounts: [{}]}}}}]",
        (0..replicas).map(replica).collect::<Vec<_>>().join(", "),
        "AQ, ".repeat(blocks),
        "1, ".repeat(blocks)
    ))
}
