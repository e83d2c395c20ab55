//! The fewest replicas, held to replays of that many and of one fewer.

use std::time::Duration;

use cpol_syntax::diagnostic::Code;
use cpol_traffic::Trace;
use cpol_tune::report::FleetSize;

use crate::{going_on, policy, sources, usual_fleet};

const SPEC: &str = "{affinityRouting: Disabled, minimumMatchedTokens: 1024}";

fn reporting() -> String {
    usual_fleet().replace("replicas: 4", "replicas: 4, reportReuse: true")
}

fn size(trace: &Trace, seconds: u64) -> FleetSize {
    let target = Duration::from_secs(seconds);
    cpol_tune::size(
        &sources(&policy(SPEC), &reporting()),
        trace,
        target,
        &mut |_| {},
    )
}

#[test]
fn the_answer_meets_the_target_and_one_fewer_does_not() {
    let trace = going_on(2).with_scale(3.0);
    let sized = size(&trace, 12);
    let p90s = |count: usize| {
        let fleet = reporting().replace("replicas: 4", &format!("replicas: {count}"));
        let result = cpol_fleet::replay(&sources(&policy(SPEC), &fleet), &trace, &mut |_| {});
        let settled = result.settled.unwrap();
        let baseline = |at: usize| settled.baselines[at].totals.ttft_micros.p90;
        [settled.ttft_micros.p90, baseline(0), baseline(1)]
    };
    let found = sized.replicas;
    let counts = [found.policy, found.round_robin, found.least_loaded].map(Option::unwrap);
    for (at, count) in counts.into_iter().enumerate() {
        assert!(p90s(count)[at] <= 12_000_000 && p90s(count - 1)[at] > 12_000_000);
    }
    assert!(counts[0] < counts[2] && sized.conclusion.unwrap().contains("routing saves"));
    let policy = &sized.routings[0];
    assert!(policy.least <= policy.replicas && policy.least < policy.most);
}

#[test]
fn a_target_under_a_long_prompts_prefill_has_no_number_and_says_why() {
    let sized = size(&going_on(2), 1);
    assert_eq!((sized.ok, sized.replicas), (true, <_>::default()));
    assert_eq!(sized.diagnostics[0].code, Code::TargetOutOfReach);
    assert!(
        sized
            .conclusion
            .unwrap()
            .contains("to prefill on an idle pod")
    );

    // Only routing can reuse enough for this one.
    let sized = size(&going_on(2), 6);
    assert!(sized.replicas.policy.is_some() && sized.replicas.round_robin.is_none());
}
