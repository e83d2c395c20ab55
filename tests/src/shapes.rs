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

/// Replicas `ids` each hold, all of one age, so many prompts that have no block in common.
pub fn tied_prompts(ids: &[&str], prompts: usize, blocks: usize, cap: usize) -> String {
    let list =
        |item: &dyn Fn(usize) -> String| (0..prompts).map(item).collect::<Vec<_>>().join(", ");
    let segments = list(&|at| format!("s{at}: {blocks}"));
    let holds = list(&|at| format!("{{prompt: [s{at}]}}"));
    let replica = |id| format!("{{id: {id}, holds: [{holds}]}}");
    let fleet = ids.iter().map(replica).collect::<Vec<_>>().join(", ");
    with_blocks(
        1,
        &format!("maxEntries: {cap}"),
        &format!("replicas: [{fleet}]\n"),
    )
    .replace("c: 1", &format!("c: 1, {segments}"))
}

/// One replica has a prompt under each adapter, and its evictions of another name none.
pub fn evictions_from_any_adapter(adapters: usize, events: usize) -> String {
    let hold = |at| format!("{{prompt: [a], adapterId: x{at}}}");
    let holds = (0..adapters).map(hold).collect::<Vec<_>>().join(", ");
    let events = "- event: {type: PREFIX_EVICTED, replicaId: x, prompt: [b]}\n".repeat(events);
    scenario(&format!(
        "replicas: [{{id: x, holds: [{holds}]}}]\nsteps:\n{events}"
    ))
}

/// Each replica has a block size of its own, just short of the prompt that is looked up.
pub fn many_block_sizes(replicas: usize, tokens: usize, lookups: usize) -> String {
    let replica = |at| {
        format!(
            "{{id: r{at}, holds: [{{prefixHash: AQ, tokenCount: {}}}]}}",
            tokens - at
        )
    };
    let fleet = (1..=replicas).map(replica).collect::<Vec<_>>().join(", ");
    scenario(&format!(
        "server: {{blockSize: {tokens}}}\nreplicas: [{fleet}]\nsteps:\n{}",
        ASK.repeat(lookups)
    ))
    .replace("c: 160", &format!("c: {tokens}"))
}
