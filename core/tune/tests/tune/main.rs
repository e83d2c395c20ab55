//! Tunings of small fleets, held to plain replays.
#![cfg(test)]

mod advice;
mod drills;
mod manifests;
mod settling;
mod sizing;

use std::fmt::Write;
use std::time::Duration;

use cpol_fleet::report::Summary;
use cpol_server::hash::hash_pair;
use cpol_syntax::diagnostic::Code;
use cpol_syntax::source::Source;
use cpol_traffic::{Trace, TraceReader};
use cpol_tune::report::{Recommended, Tuned};
use cpol_tune::{TuneOptions, tuned_fields};

/// `sessions` conversations of `turns` turns in twenty minutes. All start with one id, if `shared`.
fn chat(sessions: u64, turns: u64, shared: bool) -> Trace {
    stretched_chat(sessions, turns, shared, 1)
}

/// A request's time in milliseconds, and its ids.
type Row = (u64, Vec<u64>);

fn rows(sessions: u64, turns: u64, shared: bool, factor: u64) -> Vec<Row> {
    let mut rows = Vec::new();
    for session in 0..sessions {
        let dice = |roll: u64, sides: u64| hash_pair(session, roll) % sides;
        let mut ids: Vec<u64> = shared.then_some(0).into_iter().collect();
        for turn in 0..turns {
            ids.extend((0..3 + dice(turn, 6)).map(|at| 1 + 100 * session + 10 * turn + at));
            let millis = factor * (dice(99, 1_000_000) + turn * 50_000 + dice(50 + turn, 20_000));
            rows.push((millis, ids.clone()));
        }
    }
    rows
}

fn trace_of(rows: &[Row]) -> Trace {
    let mut text = String::new();
    for (millis, ids) in rows {
        let lengths = format!(r#""input_length": {}, "output_length": 9"#, 512 * ids.len());
        writeln!(
            text,
            r#"{{"timestamp": {millis}, {lengths}, "hash_ids": {ids:?}}}"#
        )
        .unwrap();
    }
    let mut reader = TraceReader::new("chat");
    reader.push(text.as_bytes());
    reader.finish()
}

/// It has no horizon to speak of, so it is judged as it is.
fn stretched_chat(sessions: u64, turns: u64, shared: bool, factor: u64) -> Trace {
    trace_of(&rows(sessions, turns, shared, factor)).with_horizon(Duration::ZERO)
}

fn going_on(hours: u64) -> Trace {
    usual_chat().with_horizon(Duration::from_hours(hours))
}

fn usual_chat() -> Trace {
    chat(100, 4, true)
}

fn policy(spec: &str) -> String {
    format!(
        "apiVersion: inferencecache.io/v1alpha1\nkind: CachePolicy\nmetadata: {{name: p, \
         namespace: t}}\nspec: {spec}\n"
    )
}

/// Four replicas that this traffic keeps busy. `server` goes inside the braces.
fn fleet(server: &str, rest: &str) -> String {
    format!(
        "apiVersion: cpol/v2\nkind: Replay\ntenantId: t\nserver: {{{server}}}\n\
         fleet: {{replicas: 4, prefillTokensPerSecond: 1500}}\n{rest}\n"
    )
}

fn usual_fleet() -> String {
    fleet("blockSize: 512", "")
}

fn sources(policy: &str, fleet: &str) -> [Source; 2] {
    [Source::new("policy", policy), Source::new("fleet", fleet)]
}

fn tune_with(policy: &str, fleet: &str, trace: &Trace, options: &TuneOptions) -> Tuned {
    let tuned = cpol_tune::tune(&sources(policy, fleet), trace, options, &mut |_| {});
    assert!(tuned.ok, "{:#?}", tuned.diagnostics);
    tuned
}

fn tune(policy: &str, fleet: &str, trace: &Trace) -> Tuned {
    tune_with(policy, fleet, trace, &TuneOptions::default())
}

/// Keeps all fields but these.
fn only(free: &[&str]) -> TuneOptions {
    let kept = tuned_fields().filter(|field| !free.contains(&field.as_str()));
    kept.fold(TuneOptions::default(), |all, field| {
        all.keep(field.as_str())
    })
}

fn replay(policy: &str, fleet: &str, trace: &Trace) -> Summary {
    let replayed = cpol_fleet::replay(&sources(policy, fleet), trace, &mut |_| {});
    replayed.summary.unwrap()
}

fn mean(summary: &Summary) -> u64 {
    summary.ttft_micros.unwrap().mean
}

fn recommended(tuned: &Tuned) -> &Recommended {
    tuned.recommended.as_ref().unwrap()
}

fn changed(tuned: &Tuned) -> Vec<&'static str> {
    let changes = recommended(tuned).changes.iter();
    changes.map(|it| it.field.as_str()).collect()
}

fn has(tuned: &Tuned, code: Code) -> bool {
    tuned.diagnostics.iter().any(|it| it.code == code)
}
