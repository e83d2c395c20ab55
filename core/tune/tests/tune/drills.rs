//! The drills, and what else must be known before deploying.

use cpol_syntax::diagnostic::Code;
use cpol_tune::report::{Advice, Drill, DrillKind, Tuned};

use crate::{
    changed, chat, fleet, has, mean, only, policy, recommended, replay, stretched_chat, tune,
    tune_with, usual_chat, usual_fleet,
};

const WITHOUT_AFFINITY: &str = "{affinityRouting: Disabled, evictionTTL: 1h}";

/// One of its pods cannot serve the traffic, whatever it reuses.
fn slow_fleet() -> String {
    usual_fleet().replace("1500", "800")
}

fn drill(tuned: &Tuned, kind: DrillKind) -> &Drill {
    tuned.drills.iter().find(|it| it.kind == kind).unwrap()
}

#[test]
fn a_drill_is_the_replay_that_its_label_describes() {
    let (current, trace) = (policy("{}"), stretched_chat(100, 4, true, 3));
    let tuned = tune_with(&current, &usual_fleet(), &trace, &only(&[]));
    let with = |kind, rest: &str| {
        let drill = drill(&tuned, kind);
        let rest = rest.replace("AT", drill.label.rsplit(' ').next().unwrap());
        let replayed = replay(&current, &fleet("blockSize: 512", &rest), &trace);
        assert_eq!(
            drill.current.ttft_micros.mean,
            mean(&replayed),
            "{}",
            drill.label
        );
    };
    with(DrillKind::ScaleOut, "events: [{at: AT, scaleTo: 6}]");
    with(
        DrillKind::ReplacedPod,
        "events: [{at: AT, replace: replica-0}]",
    );
    with(
        DrillKind::ServerRestart,
        "events: [{at: AT, restart: server}]",
    );
    let faster = replay(&current, &usual_fleet(), &stretched_chat(100, 4, true, 2));
    assert_eq!(
        drill(&tuned, DrillKind::MoreTraffic)
            .current
            .ttft_micros
            .mean,
        mean(&faster)
    );
}

#[test]
fn drills_run_beside_the_replays_own_events() {
    let events = "events: [{at: 1m, replace: replica-0}, {at: 2m, scaleTo: 6}, \
         {at: 15m, restart: replica-1}]";
    let fleet = fleet("blockSize: 512", events);
    let tuned = tune_with(&policy("{}"), &fleet, &usual_chat(), &only(&[]));
    assert_eq!(tuned.drills.len(), DrillKind::ALL.len());
    assert!(
        drill(&tuned, DrillKind::ScaleOut)
            .label
            .contains("from 6 to 9")
    );
}

#[test]
fn a_policy_that_collapses_in_a_cold_start_gives_way_to_an_equal_that_does_not() {
    let tuned = tune(&policy(WITHOUT_AFFINITY), &slow_fleet(), &usual_chat());
    let cold = drill(&tuned, DrillKind::ColdStart);
    assert!(cold.current.ttft_micros.mean > 5 * cold.recommended.ttft_micros.mean);
    assert_eq!(
        tuned.advice,
        Some(Advice::Safeguard),
        "{:?}",
        tuned.conclusion
    );
    assert_eq!(
        recommended(&tuned).changes[0].drill,
        Some(DrillKind::ColdStart)
    );
    assert!(!has(&tuned, Code::FailedDrill));
    let current = tuned.current.as_ref().unwrap().ttft_micros.mean;
    assert!(recommended(&tuned).ttft_micros.mean <= current * 103 / 100);
}

#[test]
fn if_safety_costs_too_much_the_faster_policy_comes_with_a_warning() {
    // Only a TTL too short to match anything keeps the first pod from taking every request.
    let options = only(&["evictionTTL"]);
    let current = policy("{affinityRouting: Disabled, evictionTTL: 10s}");
    let tuned = tune_with(&current, &slow_fleet(), &usual_chat(), &options);
    assert_eq!(
        (tuned.advice, changed(&tuned)),
        (Some(Advice::Change), vec!["evictionTTL"])
    );
    assert!(drill(&tuned, DrillKind::ColdStart).failed && has(&tuned, Code::FailedDrill));
    assert!(has(&tuned, Code::UntestedTtl));
}

#[test]
fn a_neighbour_that_pays_for_the_change_is_named() {
    let trace = usual_chat().with_tenant("batch", chat(100, 4, false));
    let fleet = fleet("blockSize: 512, maxEntries: 1500", "");
    let tuned = tune_with(
        &policy(WITHOUT_AFFINITY),
        &fleet,
        &trace,
        &only(&["eviction"]),
    );
    let after = replay(&recommended(&tuned).manifest, &fleet, &trace)
        .tenants
        .unwrap();
    let [effect] = &tuned.tenants[..] else {
        panic!()
    };
    assert_eq!(changed(&tuned), ["eviction"]);
    assert_eq!(effect.recommended.ttft_micros, after["batch"].ttft_micros);
    assert_eq!(recommended(&tuned).ttft_micros, after["t"].ttft_micros);
    assert!(
        effect.recommended.reuse < effect.current.reuse && has(&tuned, Code::HurtTenant),
        "{effect:?}"
    );
}
