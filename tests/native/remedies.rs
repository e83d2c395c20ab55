//! Every remedy that names a policy value is applied to the text, and must work.

use cpol_core::report::{Field, Remedy, Value};
use cpol_core::{Stage, check};
use cpol_input::policy::FieldExt;
use cpol_session::edit::Edit;
use cpol_tests::{evaluate, joined, policy, recordings, scenario, source};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::TestRunner;
use serde_json::json;

use crate::generate::{self, seeded};

/// Returns the fields that were tried.
fn try_every_remedy(text: &str) -> Vec<Field> {
    let mut tried: Vec<(Edit, cpol_core::report::Evaluation)> = Vec::new();
    for (at, lookup) in evaluate(text).lookups.iter().enumerate() {
        for (position, candidate) in lookup.candidates.iter().enumerate() {
            assert_eq!(candidate.remedy.is_some(), candidate.dropped_at.is_some());
            let Some(Remedy {
                field: Some(field),
                value: Some(value),
                policy: Some(policy),
                ..
            }) = &candidate.remedy
            else {
                continue;
            };
            let edit = Edit::Policy(
                policy.clone(),
                Field::find(field).unwrap(),
                value.to_string(),
            );
            if !tried.iter().any(|(earlier, _)| *earlier == edit) {
                tried.push((edit.clone(), evaluate(&edit.apply(text).unwrap())));
            }
            let after = &tried
                .iter()
                .find(|(earlier, _)| *earlier == edit)
                .unwrap()
                .1
                .lookups[at];
            let (was, now) = (
                candidate.dropped_at.unwrap(),
                after.candidates[position].dropped_at,
            );
            let has_passed = if was < Stage::Scope {
                now != Some(was)
            } else {
                now.is_none_or(|now| now > was || (was == Stage::Freshness && now == Stage::Match))
            };
            assert!(
                has_passed,
                "{edit:?} left {} at {now:?} in lookup {at} of\n{text}",
                candidate.replica_id
            );
        }
    }
    tried
        .into_iter()
        .filter_map(|(edit, _)| {
            if let Edit::Policy(_, field, _) = edit {
                Some(field)
            } else {
                None
            }
        })
        .collect()
}

#[test]
fn every_remedy_in_the_recordings_works() {
    let mut fields: Vec<Field> = recordings("lookups.jsonl")
        .iter()
        .flat_map(|case| try_every_remedy(&joined(case)))
        .collect();
    fields.sort();
    fields.dedup();
    assert_eq!(
        fields,
        [
            Field::MinimumPrefixTokens,
            Field::MinimumMatchedTokens,
            Field::RoutingFloorScore,
            Field::EvictionTtl,
            Field::Eviction,
            Field::LookupTimeoutMs,
            Field::EnableChainMatching,
            Field::RequireChain
        ]
    );
}

pub(crate) fn floors() -> BoxedStrategy<serde_json::Value> {
    let choices = (
        select(&[0, 32, 64, 200][..]),
        select(&["0", "0.1", "30", "500"][..]),
        select(&[0, 0, 64][..]),
    );
    choices
        .prop_map(|(matched, score, prefix)| {
            json!({
                "minimumMatchedTokens": matched,
                "routingFloorScore": score,
                "minimumPrefixTokens": prefix,
            })
        })
        .boxed()
}

#[test]
fn every_remedy_in_a_random_scenario_works() {
    let tried = std::cell::Cell::new(0);
    let outcome =
        TestRunner::new(seeded(120)).run(&generate::scenario(floors(), 40), |(cap, steps)| {
            let text = generate::document(cap, &steps).to_string();
            tried.set(tried.get() + try_every_remedy(&text).len());
            Ok(())
        });
    outcome.unwrap();
    assert!(tried.get() >= 50, "only {} remedies came up", tried.get());
}

fn first_remedy(text: &str) -> Remedy {
    evaluate(text).lookups[0].candidates[0]
        .remedy
        .clone()
        .unwrap()
}

#[test]
fn the_score_floor_is_the_top_score_rounded_down() {
    let fleet =
        "replicas: [{id: x, holds: [{prompt: [a], age: 10m}]}]\nsteps: [{lookup: {prompt: [a]}}]";
    let remedy = first_remedy(&(policy("{routingFloorScore: '50'}") + &scenario(fleet)));
    assert_eq!(remedy.value, Some(Value::Text("42.666667".into())));
    assert!(
        check(&source(&policy(&format!(
            "{{routingFloorScore: '{}'}}",
            remedy.value.unwrap()
        ))))
        .ok
    );
}

#[test]
fn a_value_that_passes_but_does_not_help_says_so() {
    let remedy = first_remedy(&scenario(
        "replicas: [{id: x, holds: [{prompt: [a]}]}, {id: y, holds: [{prompt: [a]}]}]\nsteps: \
         [{lookup: {prompt: [a]}}]",
    ));
    assert_eq!(remedy.value, Some(Value::Text("0".into())));
    assert!(remedy.text.contains("does not help"), "{}", remedy.text);
    assert!(!remedy.policy.unwrap().exists);
}

#[test]
fn a_tenant_that_cannot_be_a_namespace_gets_only_text() {
    let text = scenario(
        "replicas: [{id: x, holds: [{prompt: [a], age: 1h}]}]\nsteps: [{lookup: {prompt: [a]}}]",
    )
    .replace("tenantId: t", "tenantId: Team A");
    let remedy = first_remedy(&text);
    assert_eq!(
        (remedy.field, remedy.value, remedy.policy),
        (None, None, None)
    );
}

#[test]
fn a_longer_ttl_is_not_promised_for_a_block_that_an_event_would_have_removed() {
    let with = |event: &str| {
        scenario(&format!(
            "replicas: [{{id: x, holds: [{{prompt: [a]}}]}}]\nsteps: [{{advance: 40m}}, \
             {event}{{lookup: {{prompt: [a]}}}}]"
        ))
    };
    assert_eq!(
        first_remedy(&with("")).value,
        Some(Value::Text("40m1s".into()))
    );
    assert_eq!(
        first_remedy(&with("{event: {type: ALL_CLEARED, replicaId: x}}, ")).value,
        None
    );
}
