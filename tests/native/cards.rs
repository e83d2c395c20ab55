//! Compare and Index say what is true.

use std::rc::Rc;

use cpol_base::clock::Duration;
use cpol_session::cards::{Comparison, IndexView, Limit};
use cpol_session::{Outcome, Query, Viewpoint};
use cpol_tests::{policy, scenario, view};

const HOLDERS: &str = "replicas:
- {id: ra, holds: [{prompt: [a], age: 7m13s}]}
- {id: rb, holds: [{prompt: [b], age: 5m}]}
- {id: rc, holds: [{prompt: [c], age: 1m}]}";
const STEPS: &str = "steps:
- lookup: {prompt: [a]}
- report: {replicaId: rd, prefixes: [{prompt: [d]}]}
- lookup: {prompt: [a]}";

fn case(eviction: &str, rest: &str) -> String {
    let scenario = scenario(&format!("{HOLDERS}\n{rest}\n{STEPS}"))
        .replace("a: 64, b: 64, c: 160", "a: 16, b: 16, c: 16, d: 16");
    policy(&format!(
        "{{eviction: {eviction}, evictionTTL: 10m, minimumMatchedTokens: 16}}"
    )) + &scenario
}

fn quota(most: u32) -> String {
    format!(
        "apiVersion: inferencecache.io/v1alpha1\nkind: CacheTenant\nmetadata: {{name: q, \
         namespace: t}}\nspec: {{tenantID: t, quota: {{maxIndexEntries: {most}}}}}\n---\n"
    )
}

fn outcome(text: &str, viewpoint: Viewpoint) -> Outcome {
    view(&Query {
        text: text.to_owned(),
        viewpoint,
        wants_index: true,
        ..Query::default()
    })
    .outcome
    .unwrap()
}

fn index(text: &str, step: usize, minutes: i64) -> Rc<IndexView> {
    outcome(
        text,
        Viewpoint {
            step: Some(step),
            later: Duration::seconds(60 * minutes),
            ..Viewpoint::default()
        },
    )
    .index
    .unwrap()
}

fn compare(baseline: &str, text: &str, minutes: i64) -> Rc<Comparison> {
    outcome(
        text,
        Viewpoint {
            baseline: Some(baseline.into()),
            later: Duration::seconds(60 * minutes),
            ..Viewpoint::default()
        },
    )
    .comparison
    .unwrap()
}

#[test]
fn the_next_victim_is_the_one_that_then_goes() {
    let (cap, fresh_copy) = (
        "server: {maxEntries: 3}",
        "- {id: re, holds: [{prompt: [a], age: 10s}]}",
    );
    for (text, limit, victim) in [
        (quota(3) + &case("LFU", ""), Limit::Quota, "ra"),
        (quota(3) + &case("LRU", fresh_copy), Limit::Quota, "rb"),
        (case("LFU", cap), Limit::Cap, "rb"),
        (case("LRU", cap), Limit::Cap, "ra"),
        (quota(9) + &case("LFU", cap), Limit::Cap, "rb"),
    ] {
        let (before, after) = (index(&text, 0, 0), index(&text, 1, 0));
        let named = match limit {
            Limit::Quota => &before.next_at_quota,
            Limit::Cap if text.contains("LFU") => &before.next_lfu,
            Limit::Cap => &before.next_lru,
        };
        let gone = before
            .rows
            .iter()
            .filter(|row| after.rows.iter().all(|it| it.replica != row.replica));
        assert_eq!(
            gone.map(|row| &row.replica).collect::<Vec<_>>(),
            [victim],
            "{text}"
        );
        assert_eq!(
            (before.first_limit, &*named[0].replica),
            (Some(limit), victim),
            "{text}"
        );
    }
}

#[test]
fn the_index_and_the_comparison_follow_time() {
    let text = case("LFU", "");
    assert_eq!(
        [0, 4].map(|minutes| index(&text, 0, minutes)
            .rows
            .iter()
            .any(|row| row.replica == "ra")),
        [true, false]
    );
    assert_eq!(index(&text, 0, 4).at, "4m");
    let longer = text.replace("10m", "1h");
    let codes = |minutes| {
        compare(&text, &longer, minutes)
            .lookups
            .shown
            .iter()
            .filter(|(it, _)| it.old.reason_code != it.new.reason_code)
            .count()
    };
    assert_eq!([0, 4].map(codes), [0, 1]);
}

#[test]
fn a_changed_quota_or_apply_step_is_a_difference() {
    let text = case("LFU", "");
    let applied = |floor| {
        text.replace(
            "steps:\n",
            &format!(
                "steps:\n- apply: {{apiVersion: \
             inferencecache.io/v1alpha1, kind: CachePolicy, metadata: {{name: p, namespace: t}}, \
             spec: {{minimumMatchedTokens: {floor}}}}}\n"
            ),
        )
    };
    for (old, new, expected) in [
        (
            quota(9) + &text,
            quota(3) + &text,
            ["quota.maxIndexEntries", "9", "3"],
        ),
        (
            applied(16),
            applied(17),
            ["minimumMatchedTokens", "16", "17"],
        ),
    ] {
        let Comparison {
            inputs, lookups, ..
        } = &*compare(&old, &new, 0);
        assert_eq!(
            inputs
                .shown
                .iter()
                .map(|it| [&it.name, &it.old, &it.new])
                .collect::<Vec<_>>(),
            [expected]
        );
        assert!(!lookups.shown.is_empty());
        assert!(compare(&new, &new, 0).inputs.shown.is_empty());
    }
}

#[test]
fn what_a_comparison_leaves_out_is_counted() {
    let replicas: String = (0..60)
        .map(|at| format!("- {{id: r{at}, holds: [{{prompt: [a]}}]}}\n"))
        .collect();
    let steps = "- lookup: {prompt: [a]}\n".repeat(70);
    let text = |spec| policy(spec) + &scenario(&format!("replicas:\n{replicas}steps:\n{steps}"));
    let Comparison {
        lookups, compared, ..
    } = &*compare(&text("{}"), &text("{minimumMatchedTokens: 65}"), 0);
    let (first, hidden) = &lookups.shown[0];
    assert_eq!(
        (
            *compared,
            lookups.shown.len(),
            lookups.hidden,
            first.replicas.len(),
            *hidden
        ),
        (70, 50, 20, 50, 10)
    );
}
