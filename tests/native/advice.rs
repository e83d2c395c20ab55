//! Advice is true, says what it costs, and names only what an operator can set.

use cpol_core::Stage;
use cpol_core::report::{Candidate, Field, Remedy, Value};
use cpol_input::policy::FieldExt;
use cpol_session::edit::Edit;
use cpol_tests::{evaluate, examples, joined, policy, recordings, scenario, source};
use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use serde_json::json;

use crate::generate::{self, seeded};
use crate::remedies::floors;

const CLAIM: &str = "No policy value helps";

/// Both ends of each field's range.
fn values(field: Field) -> &'static [&'static str] {
    match field {
        Field::MinimumPrefixTokens | Field::MinimumMatchedTokens => &["0", "2147483647"],
        Field::RoutingFloorScore => &["0", "99999999"],
        Field::EvictionTtl => &["1s", "5m", "2000000h"],
        Field::Eviction => &["LRU", "LFU"],
        Field::LookupTimeoutMs => &["0", "1"],
        Field::AffinityRouting => &["Enabled", "Disabled"],
        _ => &["true", "false"],
    }
}

fn is_said_to_be_beyond_help(candidate: &Candidate) -> bool {
    (candidate.remedy.as_ref()).is_some_and(|remedy| remedy.text.contains(CLAIM))
}

/// Tries every field against each claim that no value helps. Returns how many claims there were.
fn try_to_refute(text: &str) -> usize {
    let lookups = evaluate(text).lookups;
    let (mut policies, mut claims) = (Vec::new(), Vec::new());
    for (at, lookup) in lookups.iter().enumerate() {
        let candidates = lookup.candidates.iter().enumerate();
        for (position, candidate) in candidates.filter(|(_, it)| is_said_to_be_beyond_help(it)) {
            claims.push((at, position, candidate.dropped_at.unwrap()));
            policies.extend(lookup.policy.clone().filter(|it| !policies.contains(it)));
        }
    }
    let settings = Field::ALL
        .iter()
        .flat_map(|field| values(*field).iter().map(|value| (*field, *value)));
    for (field, value) in settings {
        for policy in &policies {
            let edit = Edit::Policy(policy.clone(), field, value.to_owned());
            // Admission refuses some pairs of values.
            let edited = edit
                .apply(text)
                .map(|text| cpol_core::evaluate(&source(&text)));
            let Some(after) = edited.ok().filter(|after| after.ok) else {
                assert!(field.is_strategy(), "{edit:?} is refused in\n{text}");
                continue;
            };
            for &(at, position, was) in &claims {
                let now = after.lookups[at].candidates[position].dropped_at;
                // The gates come in no one order, but all come before the replica's own stages.
                assert!(
                    now.is_some_and(|now| now <= was || now < Stage::Scope),
                    "{edit:?} takes candidate {position} of lookup {at} to {now:?} in\n{text}"
                );
            }
        }
    }
    claims.len()
}

#[test]
fn no_value_helps_where_that_is_said_of_a_recording_or_an_example() {
    let recorded = recordings("lookups.jsonl");
    let examples = examples();
    // Each case is run some twenty times, so all are tried only when more cases are asked for.
    let stride = std::env::var_os("PROPTEST_CASES").map_or(13, |_| 1);
    let texts = (recorded.iter().step_by(stride).map(joined))
        .chain(examples.iter().map(|it| it.text().to_owned()));
    let claims: usize = texts.map(|text| try_to_refute(&text)).sum();
    assert!(claims >= 100, "only {claims} claims came up");
}

#[test]
fn no_value_helps_where_that_is_said_of_a_random_scenario() {
    let specs = (floors(), any::<bool>()).prop_map(|(mut spec, is_on)| {
        spec["strategy"] = json!({"enableChainMatching": is_on});
        spec
    });
    let claims = std::cell::Cell::new(0);
    let scenarios = generate::scenario(specs.boxed(), 30);
    let outcome = TestRunner::new(seeded(40)).run(&scenarios, |(cap, steps)| {
        let mut document = generate::document(cap, &steps);
        // With an exact key beside its chain, a lookup has something to match either way.
        for step in document["steps"].as_array_mut().unwrap() {
            if let Some(lookup) = step.get_mut("lookup") {
                let last = lookup["blockHashes"].as_array().unwrap().last().cloned();
                lookup["prefixHash"] = json!(last);
            }
        }
        claims.set(claims.get() + try_to_refute(&document.to_string()));
        Ok(())
    });
    outcome.unwrap();
    assert!(claims.get() >= 100, "only {} claims came up", claims.get());
}

fn remedy_in(text: &str, lookup: usize, replica: &str) -> Remedy {
    let candidates = evaluate(text).lookups.remove(lookup).candidates;
    let candidate = candidates.into_iter().find(|it| it.replica_id == replica);
    candidate.unwrap().remedy.unwrap()
}

#[test]
fn the_examples_are_given_the_values_that_help_them() {
    for (name, field, value) in [
        (
            "chain-matching-off",
            Field::EnableChainMatching,
            Value::Bool(true),
        ),
        (
            "hot-entries-evicted-first",
            Field::Eviction,
            Value::Text("LFU".into()),
        ),
    ] {
        let example = examples().into_iter().find(|it| it.name() == name).unwrap();
        let remedy = remedy_in(example.text(), 2, "vllm-0");
        assert_eq!(
            (remedy.field, remedy.value),
            (Some(format!("spec.{field}")), Some(value))
        );
    }
}

#[test]
fn lfu_is_not_promised_for_an_entry_that_was_never_used() {
    let text = scenario(
        "server: {maxEntries: 10}\nreplicas: [{id: x, holds: [{prompt: [a], age: 1s}, {prompt: \
         [c]}]}]\nsteps: [{lookup: {prompt: [a]}}]",
    );
    let remedy = remedy_in(&text, 0, "x");
    assert_eq!(remedy.value, None);
    assert!(remedy.text.contains("constant of the server"), "{remedy:?}");
}

#[test]
fn every_value_has_its_cost_and_no_constant_is_advised() {
    let constants = ["maxEntries", "sweepInterval", "ranker", "Weight"];
    let recorded = recordings("lookups.jsonl");
    let lookups = (recorded.iter()).flat_map(|case| evaluate(&joined(case)).lookups);
    for remedy in lookups
        .flat_map(|it| it.candidates)
        .filter_map(|it| it.remedy)
    {
        let says = |words| remedy.text.contains(words);
        assert!(!constants.into_iter().any(says), "{remedy:?}");
        assert!(remedy.value.is_none() || says("The cost: "), "{remedy:?}");
        let is_new = remedy.policy.as_ref().is_some_and(|policy| !policy.exists);
        assert_eq!(says("adds the CachePolicy"), is_new, "{remedy:?}");
    }
}

#[test]
fn a_longer_ttl_for_a_silent_replica_comes_with_a_warning() {
    let advice = |sign_of_life: &str| {
        let steps = format!("[{{advance: 100m}}, {sign_of_life}{{lookup: {{prompt: [a]}}}}]");
        let fleet = format!("replicas: [{{id: x, holds: [{{prompt: [a]}}]}}]\nsteps: {steps}");
        remedy_in(&(policy("{}") + &scenario(&fleet)), 0, "x").text
    };
    assert!(advice("").contains("silent for 1h40m"));
    assert!(!advice("{report: {replicaId: x, stats: {}}}, ").contains("silent"));
    assert!(!advice("{event: {replicaId: x, type: REPLICA_UPDATED}}, ").contains("silent"));
}
