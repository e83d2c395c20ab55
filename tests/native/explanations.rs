//! `why` names the real cause of a silent miss.

use cpol_core::report::State::{Fired, NotReached, Off, Passed};
use cpol_core::report::{BlockState, Candidate, MissCause, State};
use cpol_tests::{evaluate, scenario};

const ASK: &str = "{lookup: {prompt: [a, b]}}";

fn explained(replica: &str, steps: &str) -> Candidate {
    evaluate(&scenario(&format!(
        "replicas: [{{id: x, {replica}}}]\nsteps: [{steps}{ASK}]"
    )))
    .lookups
    .pop()
    .unwrap()
    .candidates
    .remove(0)
}

#[test]
fn each_cause_is_told_apart() {
    const HOLDS: &str = "holds: [{prompt: [a, b]}]";
    let quota = "{apply: {apiVersion: inferencecache.io/v1alpha1, kind: CacheTenant, metadata: \
         {name: q}, spec: {tenantID: t, quota: {maxIndexEntries: 10}}}}";
    let crowd_out = format!(
        "{{advance: 5s}}, {quota}, {{report: {{replicaId: y, prefixes: [{{prompt: [c]}}]}}}}, "
    );
    for (replica, steps, cause, words) in [
        (
            "holds: [{prompt: [a], age: 90s}]",
            "{advance: 10h}, ",
            MissCause::Sweep,
            "removed it at +29m, when it was 30m30s old",
        ),
        (
            "holds: [{prompt: [a], age: 2h}]",
            "{advance: 10h}, ",
            MissCause::Sweep,
            "removed it at +1m,",
        ),
        (
            HOLDS,
            &*crowd_out,
            MissCause::Quota,
            "quota removed it at +5s (step 3)",
        ),
        (
            HOLDS,
            "{event: {type: ALL_CLEARED, replicaId: x}}, ",
            MissCause::AllCleared,
            "ALL_CLEARED event removed it",
        ),
        (
            HOLDS,
            "{event: {type: PREFIX_EVICTED, replicaId: x, prompt: [a]}}, ",
            MissCause::PrefixEvicted,
            "breaks at block 4, in `a`",
        ),
        (
            "holds: [{prompt: [a], adapterId: sql}]",
            "",
            MissCause::OtherAdapter,
            "under the adapter `sql`, and the request has no adapter",
        ),
        (
            "hashScheme: sglang, holds: [{prompt: [a]}]",
            "",
            MissCause::OtherScheme,
            "holds this prompt under the scheme `sglang`",
        ),
        (
            "tenantId: u, holds: [{prompt: [a]}]",
            "",
            MissCause::OtherTenant,
            "holds this prompt under the tenant `u`",
        ),
        (
            "modelId: n, holds: [{prompt: [c]}]",
            "",
            MissCause::OtherModel,
            "has reported only under the model `n`",
        ),
        (
            "blockSize: 32, holds: [{prompt: [a]}]",
            "",
            MissCause::OtherBlockSize,
            "blocks of 32 tokens",
        ),
        (
            "blockSize: 32, holds: [{prompt: [c]}]",
            "",
            MissCause::NotReported,
            "never reported that block",
        ),
        (
            "pressure: 0",
            "",
            MissCause::NotReported,
            "never reported an entry",
        ),
    ] {
        let candidate = explained(replica, steps);
        assert!(
            candidate.cause == Some(cause) && candidate.why.contains(words),
            "{cause}: {candidate:#?}"
        );
    }
}

#[test]
fn the_cap_is_named_with_its_size() {
    let text = scenario(&format!(
        "server: {{maxEntries: 10}}\nreplicas: [{{id: x, holds: [{{prompt: [a], age: 1s}}, \
         {{prompt: [c]}}]}}]\nsteps: [{ASK}]"
    ));
    assert!(
        evaluate(&text).lookups[0].candidates[0]
            .why
            .contains("the cap of 10 entries removed it before the first step")
    );
}

#[test]
fn the_strip_shows_what_lies_behind_a_break() {
    let stale_start = "{report: {replicaId: x, timestampUs: 1, prefixes: [{prompt: [a]}]}}, ";
    let strip = |candidate: Candidate| {
        candidate
            .strip
            .iter()
            .map(|stretch| (stretch.state, stretch.blocks))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        strip(explained("holds: [{prompt: [a, b]}]", stale_start)),
        [(BlockState::Stale, 4), (BlockState::Stranded, 4)]
    );
    assert_eq!(
        strip(explained("holds: [{prompt: [a, c]}]", "")),
        [(BlockState::Matched, 4), (BlockState::Missing, 4)]
    );
}

#[test]
fn the_factors_multiply_to_the_score_and_the_stages_give_their_values() {
    let lookup = evaluate(
        cpol_tests::examples()
            .iter()
            .find(|example| example.name() == "four-fates")
            .unwrap()
            .text(),
    )
    .lookups
    .remove(0);
    let factors = lookup.candidates[0].factors.as_ref().unwrap();
    let product = factors.matched_tokens as f32
        * factors.freshness
        * factors.pressure_factor
        * factors.slo_bias
        * factors.distinguishing;
    assert_eq!(
        product.to_bits(),
        lookup.response.replica_scores[0].score.to_bits()
    );
    let states: Vec<State> = lookup.stages.iter().map(|stage| stage.state).collect();
    assert_eq!(
        states,
        [
            Passed, Off, Off, Passed, Off, Off, Passed, Fired, Passed, Fired, Fired, Passed,
            NotReached, NotReached, NotReached
        ]
    );
    assert_eq!(
        serde_json::json!(lookup.stages[11])["values"]["routingFloorScore"],
        0.1
    );
}

#[test]
fn the_affinity_pick_shows_its_arithmetic() {
    let lookup = evaluate(&scenario(&format!(
        "replicas: [{{id: x, holds: [{{prompt: [c]}}]}}, {{id: y, holds: [{{prompt: [c]}}]}}]\n\
         steps: [{ASK}]"
    )))
    .lookups
    .remove(0);
    let pick = lookup.affinity.unwrap();
    assert_eq!(
        u64::from_str_radix(&pick.digest, 16).unwrap() % 2,
        pick.position as u64
    );
    assert_eq!(
        ["x", "y"][pick.position],
        lookup.response.replica_scores[0].replica_id
    );
}
