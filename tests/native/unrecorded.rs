//! The rules that no recording covers.

use cpol_core::ReasonCode::{self, *};
use cpol_core::Stage;
use cpol_tests::{evaluate, policy, scenario};

fn codes(text: &str) -> Vec<ReasonCode> {
    evaluate(text)
        .lookups
        .iter()
        .map(|lookup| lookup.response.reason_code)
        .collect()
}

const HOLDER: &str = "replicas: [{id: x, holds: [{prompt: [a]}]}]";

#[test]
fn a_latency_exactly_at_its_limit_times_out() {
    let steps = "steps:
- {lookup: {prompt: [a]}, latency: 4999999ns}
- {lookup: {prompt: [a]}, latency: 5ms}
- {lookup: {prompt: [a]}, latency: 2999999ns, deadline: 3ms}
- {lookup: {prompt: [a]}, latency: 3ms, deadline: 3ms}";
    assert_eq!(
        codes(&(policy("{lookupTimeoutMs: 5}") + &scenario(&format!("{HOLDER}\n{steps}")))),
        [PrefixMatch, Timeout, PrefixMatch, Timeout]
    );
}

#[test]
fn the_server_takes_two_to_the_twentieth_tokens_and_no_more() {
    let text = scenario(&format!(
        "{HOLDER}\nsteps: [{{lookup: {{prompt: [a, rest], as: tokens}}}}, {{lookup: {{prompt: \
         [a, rest, one], as: tokens}}}}]"
    ));
    let result = evaluate(&text.replace("c: 160", "rest: 1048512, one: 1"));
    assert_eq!(result.lookups[0].response.reason_code, PrefixMatch);
    assert_eq!(
        (
            result.lookups[1].response.reason_code,
            result.lookups[1].candidates[0].dropped_at
        ),
        (NoHint, Some(Stage::Input))
    );
}

#[test]
fn start_sets_the_clock_and_the_sweeps() {
    // Stamped 2030-06-01T10:00:00Z, so it expires at the start, and the first sweep is a minute
    // later.
    let steps = "steps:
- report: {replicaId: x, timestampUs: 1906538400000000, prefixes: [{prompt: [a]}]}
- advance: 59s
- lookup: {prompt: [a]}
- advance: 1s
- lookup: {prompt: [a]}";
    let result = evaluate(&scenario(&format!(
        "start: 2030-06-01T12:30:20+02:00\n{steps}"
    )));
    let drops: Vec<_> = result
        .lookups
        .iter()
        .map(|lookup| lookup.candidates[0].dropped_at)
        .collect();
    assert_eq!(drops, [Some(Stage::Freshness), Some(Stage::Scope)]);
    assert_eq!(result.lookups[0].candidates[0].brief, "31m19s old");
}

#[test]
fn replica_updated_keeps_stats_alive_until_its_own_time() {
    let after_event_at = |seconds: i64| {
        let steps = format!(
            "replicas: [{{id: x, hitRate: 0.5}}]\nsteps:
- advance: 50s
- event: {{type: REPLICA_UPDATED, replicaId: x, timestampUs: {}}}
- advance: 20s
- report: {{replicaId: x, prefixes: [{{prompt: [a]}}]}}
- lookup: {{prompt: [b], as: exact}}",
            (1_767_225_600 + seconds) * 1_000_000
        );
        codes(&(policy("{evictionTTL: 40s}") + &scenario(&steps)))
    };
    // The sweep at 60s removes stats that were last alive at 20s or before.
    assert_eq!(after_event_at(21), [TenantHot]);
    assert_eq!(after_event_at(20), [AffinityHint]);
}

#[test]
fn an_event_hashes_its_prompt_at_the_replicas_block_size() {
    let text = scenario(
        "replicas: [{id: x, blockSize: 32, holds: [{prompt: [a]}]}]\nsteps: [{event: {type: \
         PREFIX_EVICTED, replicaId: x, prompt: [a]}}]",
    );
    assert_eq!(evaluate(&text).index.entries, 1);
}

#[test]
fn lfu_credits_a_repeated_hash_once_for_each_position() {
    // AQ is older, and used in one lookup to Ag's two, so it goes last only if that lookup counts
    // three times.
    let steps = "replicas: [{id: x, holds: [
  {blockHashes: [AQ], blockTokenCounts: [64], age: 1m},
  {blockHashes: [Ag], blockTokenCounts: [64]}]}]
steps:
- lookup: {blockHashes: [AQ, AQ, AQ], blockTokenCounts: [64, 64, 64]}
- lookup: {prefixHash: Ag}
- lookup: {prefixHash: Ag}";
    let ask = |text: &str| {
        cpol_tests::view(&cpol_session::Query {
            text: text.to_owned(),
            viewpoint: cpol_session::Viewpoint {
                step: Some(2),
                ..Default::default()
            },
            wants_index: true,
            ..Default::default()
        })
    };
    let index = ask(&(policy("{eviction: LFU}") + &scenario(steps)))
        .outcome
        .unwrap()
        .index
        .unwrap();
    let order: Vec<_> = index
        .next_lfu
        .iter()
        .map(|victim| (&*victim.block, victim.uses))
        .collect();
    assert_eq!(order, [("0x02", 2), ("0x01", 3)]);
}
