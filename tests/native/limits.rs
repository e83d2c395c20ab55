//! Each limit refuses by name, and what is just inside it is answered.

use cpol_core::{Code, check};
use cpol_tests::{evaluate, policy, scenario, source};

#[track_caller]
fn assert_refused(text: &str, limit: &str) {
    let result = cpol_core::evaluate(&source(text));
    let error = &result.diagnostics[0];
    assert_eq!(
        (result.ok, error.code),
        (false, Code::Limit),
        "{}",
        error.message
    );
    assert!(error.message.contains(limit), "{}", error.message);
}

fn replicas(count: usize, holds: &str) -> String {
    format!(
        "replicas:\n{}",
        (0..count)
            .map(|at| format!("- {{id: r{at}, holds: [{holds}]}}\n"))
            .collect::<String>()
    )
}

#[test]
fn text_nesting_and_aliases() {
    assert_refused(&"#".repeat((32 << 20) + 1), "32 MiB");
    let nested = |depth: usize| {
        policy(&format!(
            "{{}}\nstatus: {}{}",
            "[".repeat(depth - 1),
            "]".repeat(depth - 1)
        ))
    };
    assert!(check(&source(&nested(64))).ok);
    assert_refused(&nested(65), "64 levels");
    assert_refused(&"[".repeat(100_000), "64 levels");
    assert_refused(
        &format!("{}{}", "[".repeat(100_000), "]".repeat(100_000)),
        "64 levels",
    );
    let laughs: String = (1..30)
        .map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}, *a{0}]\n", level - 1))
        .collect();
    assert_refused(&format!("a0: &a0 x\n{laughs}"), "1,000,000 nodes");
    assert_refused(
        &format!("a: &a {}\nb: [{}]", "x".repeat(1 << 20), "*a, ".repeat(200)),
        "128 MiB",
    );
    assert_refused(
        &format!("{{a: [{}", "x,".repeat(1_300_000)),
        "1,250,000 punctuation",
    );
}

#[test]
fn prompts_blocks_replicas_candidates_and_the_clock() {
    let with_length =
        |tokens: u64, rest: &str| scenario(rest).replace("c: 160", &format!("c: {tokens}"));
    let lookup = "steps: [{lookup: {prompt: [c]}}]";
    assert!(check(&source(&with_length(1 << 21, lookup))).ok);
    assert_refused(&with_length((1 << 21) + 1, lookup), "2,097,152");
    assert_refused(&with_length(i64::MAX as u64, lookup), "2,097,152");
    assert_refused(
        &with_length(1 << 21, &replicas(153, "{prompt: [c]}")),
        "20,000,000 blocks",
    );
    assert_refused(&scenario(&replicas(10_001, "")), "10,000 replicas");
    assert_refused(
        &scenario(&format!(
            "{}steps:\n{}",
            replicas(2_000, ""),
            "- lookup: {}\n".repeat(1_001)
        )),
        "2,000,000 candidates",
    );
    assert_refused(
        &scenario("steps: [{advance: 1000000h}, {advance: 1000000h}]"),
        "2200",
    );
    assert_refused(&scenario("start: 2201-01-01T00:00:00Z"), "2200");
    assert_refused(
        "{apiVersion: cpol/v1, kind: Replay, fleet: {replicas: 10001}}",
        "10,000 replicas",
    );
}

#[test]
fn five_thousand_replicas_and_a_century_are_answered() {
    let steps = "server: {sweepInterval: 1ns}\nsteps: [{lookup: {prompt: [a]}}, {advance: \
         876000h}, {lookup: {prompt: [a]}}]";
    let result = evaluate(&scenario(&format!(
        "{}{steps}",
        replicas(5_000, "{prompt: [a]}")
    )));
    assert_eq!(
        (
            result.lookups[0].candidates.len(),
            result.index.evictions.ttl
        ),
        (5_000, 20_000)
    );
    assert!(result.lookups[1].candidates[0].why.contains("at +30m,"));
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    let found = check(&source(&scenario(&format!(
        "steps: [{}]",
        "{x: 1}, ".repeat(5_000)
    ))))
    .diagnostics;
    assert_eq!((found.len(), found[200].code), (201, Code::MoreDiagnostics));
}
