//! What the core works out for the page.

use cpol_base::clock::Duration;
use cpol_core::ReasonCode::{AffinityHint, NoHint, PrefixMatch};
use cpol_core::Stage;
use cpol_core::report::Field;
use cpol_session::cards::Band;
use cpol_session::{Query, Viewpoint, bands, quick_view};
use cpol_tests::{policy, scenario, view};

const FLEET: &str = "replicas: [{id: x, holds: [{prompt: [a, c], age: 2m}]}, {id: y, holds: \
     [{prompt: [b]}]}]\nsteps: [{lookup: {prompt: [a, c]}}]";

fn query(text: String) -> Query {
    Query {
        text,
        ..Query::default()
    }
}

#[test]
fn bands_find_the_exact_values_at_which_the_verdict_flips() {
    let found = bands(
        &query(policy("{routingFloorScore: '0'}") + &scenario(FLEET)),
        cpol_tests::estimate(),
    );
    let flips = |bands: &[Band]| {
        bands
            .iter()
            .map(|band| (band.from, band.verdict.code))
            .collect::<Vec<_>>()
    };
    let knob = |field| {
        flips(
            &found
                .knobs
                .iter()
                .find(|(known, _)| *known == field)
                .unwrap()
                .1,
        )
    };
    assert_eq!(
        knob(Field::MinimumMatchedTokens),
        [(0, PrefixMatch), (225, AffinityHint)]
    );
    assert_eq!(
        knob(Field::EvictionTtl),
        [(10, AffinityHint), (121, PrefixMatch)]
    );
    assert_eq!(
        flips(&found.time),
        [(0, PrefixMatch), (28 * 60, AffinityHint), (30 * 60, NoHint)]
    );
}

#[test]
fn waiting_ages_the_lookup() {
    let lanes = view(&Query {
        viewpoint: Viewpoint {
            later: Duration::seconds(29 * 60),
            ..Viewpoint::default()
        },
        ..query(scenario(FLEET))
    })
    .outcome
    .unwrap()
    .lanes
    .unwrap();
    let lookup = &lanes.lookup;
    assert_eq!(
        (&*lookup.at, lookup.candidates[0].dropped_at),
        ("29m", Some(Stage::Scope))
    );
}

#[test]
fn a_lone_policy_borrows_the_last_scenario() {
    let text = policy("{minimumMatchedTokens: 999}").replace("namespace: t", "namespace: prod");
    let outcome = view(&Query {
        viewpoint: Viewpoint {
            donor: scenario(FLEET).into(),
            ..Viewpoint::default()
        },
        ..query(text)
    })
    .outcome
    .unwrap();
    let lookup = &outcome.lanes.as_ref().unwrap().lookup;
    assert_eq!(
        (&*lookup.request.tenant_id, lookup.candidates[0].dropped_at),
        ("prod", Some(Stage::MinimumMatchedTokens))
    );
    assert_eq!(
        outcome.introduction.borrowed.as_ref().unwrap().namespace,
        "prod"
    );
}

#[test]
fn many_lanes_are_grouped_and_much_work_is_left_to_a_worker() {
    let replicas: String = (0..400)
        .map(|at| {
            format!(
                "- {{id: r{at}, holds: [{{prompt: [{}]}}]}}\n",
                if at < 100 { "a" } else { "b" }
            )
        })
        .collect();
    let text = scenario(&format!(
        "replicas:\n{replicas}steps: [{{lookup: {{prompt: [a]}}}}]"
    ));
    let lanes = view(&query(text.clone())).outcome.unwrap().lanes.unwrap();
    assert_eq!(
        (lanes.lookup.candidates.len(), lanes.hidden.clone()),
        (16, vec![(None, 92), (Some(Stage::Match), 292)])
    );
    let mut wide = query(text.clone());
    (0..4).for_each(|_| wide.lanes.widen());
    assert_eq!(
        view(&wide)
            .outcome
            .unwrap()
            .lanes
            .unwrap()
            .lookup
            .candidates
            .len(),
        400
    );
    assert!(quick_view(&query(text.replace("a: 64", "a: 64000"))).is_none());
}

#[test]
fn a_run_that_passes_a_limit_shows_the_limit_and_no_result() {
    let shown = view(&query(cpol_tests::shapes::repeated_hash(5_000, 60_000)));
    assert_eq!(shown.diagnostics[0].code, cpol_core::Code::Limit);
    assert!(shown.outcome.is_none());
}
