//! cpol against the recordings of the real system.

use base64::Engine;
use cpol_core::{Severity, Source};
use cpol_tests::{joined, real_trace, recordings, source};
use serde_json::{Value, json};

fn assert_all_agree(file: &str, count: usize, disagreement: impl Fn(&Value) -> Option<String>) {
    assert_these_agree(&recordings(file), count, disagreement);
}

/// Of both versions: those that hold their rows, or those that name a trace.
fn fleets(are_whole: bool) -> Vec<Value> {
    let files = ["fleets.jsonl", "whole-fleets.jsonl", "fleets-v3.jsonl"];
    let all = files.into_iter().flat_map(recordings);
    all.filter(|it| it["trace"].is_string() == are_whole)
        .collect()
}

fn assert_these_agree(
    cases: &[Value],
    count: usize,
    disagreement: impl Fn(&Value) -> Option<String>,
) {
    assert_eq!(cases.len(), count);
    let failures: Vec<String> = cases
        .iter()
        .filter_map(|case| Some(format!("{}: {}", case["name"], disagreement(case)?)))
        .collect();
    assert!(
        failures.is_empty(),
        "{} disagree:\n{}",
        failures.len(),
        failures[..failures.len().min(12)].join("\n")
    );
}

fn differs(actual: &Value, expected: &Value) -> Option<String> {
    (actual != expected).then(|| format!("\n  got      {actual}\n  expected {expected}"))
}

/// Puts each float's bits in its place, so that equality is exact.
fn with_float_bits(mut response: Value) -> Value {
    for offer in response["replicaScores"].as_array_mut().unwrap() {
        for key in ["score", "estimatedCacheHitProb"] {
            offer[key] = json!((offer[key].as_f64().unwrap() as f32).to_bits());
        }
    }
    response
}

#[test]
fn lookups_agree_bit_for_bit() {
    assert_all_agree("lookups.jsonl", 594, |case| {
        let result = serde_json::to_value(cpol_core::evaluate(&source(&joined(case)))).unwrap();
        let (actual, expected) = (
            result["lookups"].as_array().unwrap(),
            case["expected"]["lookups"].as_array().unwrap(),
        );
        if result["ok"] != true || actual.len() != expected.len() {
            return Some(result["diagnostics"].to_string());
        }
        let lookup =
            actual
                .iter()
                .zip(expected)
                .enumerate()
                .find_map(|(at, (actual, expected))| {
                    let candidates = actual["candidates"].as_array().unwrap().iter();
                    let drops = candidates.map(|one| {
                        (
                            one["replicaId"].as_str().unwrap().to_owned(),
                            one["droppedAt"].clone(),
                        )
                    });
                    differs(
                        &with_float_bits(actual["response"].clone()),
                        &with_float_bits(expected["response"].clone()),
                    )
                    .or_else(|| differs(&Value::Object(drops.collect()), &expected["droppedAt"]))
                    .map(|difference| format!("lookup {at}{difference}"))
                });
        lookup.or_else(|| differs(&result["index"], &case["expected"]["index"]))
    });
}

/// Whether `path` is the field, is inside it, or is its parent.
fn points_at(path: &str, field: &str) -> bool {
    let is_inside = |inner: &str, outer: &str| {
        inner
            .strip_prefix(outer)
            .is_some_and(|rest| rest.starts_with(['.', '[']))
    };
    path == field || is_inside(path, field) || is_inside(field, path)
}

#[test]
fn admission_agrees_on_verdict_objects_and_blame() {
    assert_all_agree("admission.jsonl", 297, |case| {
        let bytes = match case["text"].as_str() {
            Some(text) => text.into(),
            None => base64::prelude::BASE64_STANDARD
                .decode(case["base64"].as_str().unwrap())
                .unwrap(),
        };
        let checked = cpol_core::check(&[Source::from_bytes("", &bytes)]);
        assert!(
            checked
                .diagnostics
                .iter()
                .all(|found| !found.help.is_empty() && found.line > 0 && found.column > 0)
        );
        let fields = case["fields"].as_array().map_or(&[][..], Vec::as_slice);
        let mut errors = checked
            .diagnostics
            .iter()
            .filter(|found| found.severity == Severity::Error);
        if case["oddity"] == true {
            None
        } else if case["admitted"] != checked.ok {
            Some(format!("ok is {}: {:?}", checked.ok, checked.diagnostics))
        } else if checked.ok {
            differs(&json!(checked.objects), &case["objects"])
        } else if fields.is_empty()
            || errors.any(|error| {
                fields
                    .iter()
                    .any(|field| points_at(&error.path, field.as_str().unwrap()))
            })
        {
            None
        } else {
            Some(format!(
                "nothing points at {fields:?}: {:?}",
                checked.diagnostics
            ))
        }
    });
}

#[test]
#[ignore = "needs the Mooncake traces: set CPOL_TRACES, and pass --include-ignored"]
fn replays_agree_exactly() {
    assert_all_agree("replays.jsonl", 13, |case| {
        differs(&crate::plain_replay::summary(case), &case["expected"])
    });
}

#[test]
fn small_fleets_agree_exactly() {
    assert_these_agree(&fleets(false), 360, |case| {
        let trace = cpol_tests::trace(case["trace"].to_string().as_bytes());
        let (plan, diagnostics) = cpol_fleet::Plan::read(&source(&joined(case)), &trace);
        let Some(plan) = plan else {
            return Some(format!("{diagnostics:?}"));
        };
        let outcome = plan.run(&plan.spec.resolve(), &mut |_| {}).unwrap();
        let rows = case["trace"].as_array().unwrap().iter();
        let mut recorded: Vec<_> = rows.zip(case["requests"].as_array().unwrap()).collect();
        recorded.sort_by_key(|(row, _)| row["timestamp"].as_i64());
        let mut requests = outcome.fates.iter().zip(recorded).enumerate();
        let request = requests.find_map(|(at, (fate, (_, expected)))| {
            let replica = format!("replica-{}", fate.replica);
            let actual =
                json!(
                    fate.code
                        .map(|code| (replica, code, fate.reused_tokens, fate.ttft_micros))
                );
            Some(format!("request {at}{}", differs(&actual, expected)?))
        });
        request.or_else(|| differs(&json!(plan.summary(&outcome)), &case["expected"]))
    });
}

#[test]
#[ignore = "needs the Mooncake traces: set CPOL_TRACES, and pass --include-ignored"]
fn whole_fleets_agree_exactly() {
    assert_these_agree(&fleets(true), 8, |case| {
        let trace = real_trace(case["trace"].as_str().unwrap(), None);
        let result = cpol_core::replay(&source(&joined(case)), &trace, &mut |_| {});
        differs(&json!(result.summary), &case["expected"])
    });
}
