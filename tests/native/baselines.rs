//! What a policy is judged against.

use cpol_core::report::{Analysis, Baseline, Effect};
use cpol_core::{Code, Trace};
use cpol_tests::fleets::{files, replay};
use cpol_tests::{row, trace};

fn setup(rest: &str) -> String {
    format!(
        "{{apiVersion: cpol/v3, kind: Replay, fleet: {{replicas: 3, mode: EventsOnly}}, {rest}}}"
    )
}

/// Seven conversations whose turns overlap, of unequal length.
fn turns(have_sessions: bool) -> Trace {
    let turn = |at: u64| {
        let ids: Vec<u64> = (0..4 + at % 7 + at / 7)
            .map(|block| 1_000 * (at % 7) + block)
            .collect();
        let line = row(at * 700, 512 * ids.len() as u64, 30 + at % 7 * 40, &ids);
        let session = format!("{{\"session_id\": \"s{}\", ", at % 7);
        line.replacen('{', if have_sessions { &session } else { "{" }, 1)
    };
    trace((0..84).map(turn).collect::<String>().as_bytes())
}

fn analysis(rest: &str, trace: &Trace) -> Analysis {
    replay(&[&setup(rest)], trace).analysis.unwrap()
}

#[test]
fn each_is_the_replay_that_follows_no_hint() {
    let baselines = analysis("", &turns(false)).baselines;
    assert_eq!(baselines.len(), 2);
    assert_ne!(baselines[0].totals, baselines[1].totals);
    for it in baselines {
        let text = setup(&format!(
            "gateway: {{follow: [], fallback: {}}}",
            it.routing
        ));
        let summary = replay(&[&text], &turns(false)).summary.unwrap();
        assert_eq!(
            (summary.reused_tokens, summary.ttft_micros),
            (it.totals.reused_tokens, Some(it.totals.ttft_micros))
        );
    }
}

#[test]
fn sticky_keeps_a_session_on_its_replica_while_that_is_live() {
    let lost = |rest| {
        let analysis = analysis(rest, &turns(true));
        assert_eq!(analysis.baselines[2].routing, Baseline::Sticky);
        analysis.ideal_reused_tokens - analysis.baselines[2].totals.reused_tokens
    };
    assert_eq!(lost(""), 0);
    // Each of its sessions starts again once, with under 20 ids.
    assert!((1..7 * 20 * 512).contains(&lost("events: [{at: 30s, replace: replica-0}]")));
}

#[test]
fn every_verdict_is_against_the_best_of_them() {
    let [plain, sticky] = [false, true].map(|it| analysis("", &turns(it)).verdict);
    assert_eq!(
        (plain.effect, sticky.baseline),
        (Effect::Helped, Some(Baseline::Sticky))
    );
    assert!(
        sticky.effect != Effect::Helped && sticky.summary.contains("for sticky"),
        "{sticky:?}"
    );
    let (sources, trace) = (files(&[&setup("")]), turns(true));
    let swept = cpol_core::sweep(&sources, &trace, "eviction", &[], &mut |_| {});
    assert_eq!(
        (swept.baselines.len(), swept.verdict.unwrap().baseline),
        (3, Some(Baseline::Sticky))
    );
    let tuned = cpol_core::tune(
        &sources,
        &trace,
        &cpol_core::TuneOptions::default(),
        &mut |_| {},
    );
    assert_eq!(tuned.baselines, swept.baselines);
    assert!(tuned.conclusion.unwrap().contains("sticky"));
}

#[test]
fn a_policy_that_the_warmup_leaves_no_request_gets_no_verdict() {
    let verdict = analysis("gateway: {warmup: 84}", &turns(true)).verdict;
    assert!(verdict.effect == Effect::Negligible && verdict.summary.contains("never tried"));
}

#[test]
fn a_warmup_that_covers_most_of_the_trace_is_said_to() {
    for (warmup, is_said) in [(42, false), (43, true)] {
        let result = replay(
            &[&setup(&format!("gateway: {{warmup: {warmup}}}"))],
            &turns(false),
        );
        assert_eq!(
            result
                .diagnostics
                .iter()
                .any(|it| it.code == Code::MostlyWarmup),
            is_said
        );
        assert_eq!(
            result
                .analysis
                .unwrap()
                .verdict
                .summary
                .contains("warm-up covers 43 of the 84"),
            is_said
        );
    }
}
