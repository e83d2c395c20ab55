//! Replays with a known mishap, as histories: each must be named and dated.

use std::collections::BTreeMap;
use std::fmt::Write;

use cpol_core::report::{Period, Replayed};
use cpol_core::{Source, TraceReader};
use serde_json::json;

const MIDNIGHT: f64 = 1_798_588_800.0;
const MINUTES: u64 = 90;

/// A request every second, in chats of three turns behind one system prompt. From `clock_minute`
/// on, each request starts with its own time.
fn replayed(spec: &str, replay: &str, clock_minute: u64) -> Replayed {
    let mut reader = TraceReader::new("trace");
    for second in 0..60 * MINUTES {
        let (chat, turn) = (second / 60 * 20 + second % 20, second / 20 % 3);
        let own = (0..=turn).map(|it| 1 + 3 * chat + it);
        let salt = if second < 60 * clock_minute {
            0
        } else {
            100_000 * second
        };
        let ids: Vec<_> = [0].into_iter().chain(own).map(|it| it + salt).collect();
        let row = json!({"timestamp": 1_000 * second, "input_length": 512 * ids.len(),
            "output_length": 4, "hash_ids": ids});
        reader.push(format!("{row}\n").as_bytes());
    }
    let sources = cpol_tests::source(&format!(
        "{{apiVersion: inferencecache.io/v1alpha1, kind: CachePolicy, metadata: {{name: p, \
         namespace: serving}}, spec: {{{spec}}}}}\n---\n{{apiVersion: cpol/v3, kind: Replay, \
         {replay}}}"
    ));
    let result = cpol_core::replay(&sources, &reader.finish(), &mut |_| {});
    assert!(result.ok, "{:?}", result.diagnostics);
    result
}

/// As Prometheus would have it. A restart sets the counters to 0, and nothing else tells of it.
fn history(periods: &[Period], restart_minute: Option<f64>) -> String {
    let (mut text, mut totals, mut start) = (String::new(), BTreeMap::new(), 0.0);
    for period in periods {
        if restart_minute.is_some_and(|it| (start..period.end_seconds).contains(&(60.0 * it))) {
            totals.clear();
        }
        let lookups = period.reason_codes.iter().map(|(code, count)| {
            (
                format!("lookup_route_calls_total{{model=\"m\",reason_code=\"{code}\"}}"),
                *count,
            )
        });
        let evictions = [("ttl", period.evictions.ttl), ("cap", period.evictions.cap)];
        let evictions = evictions.map(|(reason, count)| {
            (
                format!("index_evictions_total{{reason=\"{reason}\"}}"),
                count,
            )
        });
        for (series, count) in lookups.chain(evictions).filter(|it| it.1 > 0) {
            *totals.entry(series).or_insert(0) += count;
        }
        totals.insert("index_entries{model=\"m\"}".to_owned(), period.entries);
        start = period.end_seconds;
        for (series, total) in &totals {
            writeln!(text, "inferencecache_{series} {total} {}", MIDNIGHT + start).unwrap();
        }
    }
    text + "# EOF\n"
}

#[test]
fn each_mishap_is_named_and_dated() {
    const FLEET: &str = "fleet: {replicas: 4, mode: Offload";
    let (plain, reporting) = (
        format!("{FLEET}}}"),
        format!("{FLEET}, reportReuse: true}}"),
    );
    let capped = format!("{plain}, server: {{maxEntries: 100000}}");
    let restarting = format!("{plain}, events: [{{at: 40m, restart: server}}]");
    for (spec, replay, clock, restart, expected) in [
        ("", &plain, MINUTES, None, Some(("ttl-cliff", 30))),
        (
            "evictionTTL: 4h",
            &capped,
            MINUTES,
            None,
            Some(("at-cap", 52)),
        ),
        (
            "evictionTTL: 4h",
            &restarting,
            MINUTES,
            Some(40.0),
            Some(("server-restarted", 40)),
        ),
        (
            "evictionTTL: 15m",
            &reporting,
            50,
            None,
            Some(("hit-rate-fell", 50)),
        ),
        ("evictionTTL: 15m", &reporting, MINUTES, None, None),
    ] {
        let timeline = replayed(spec, replay, clock).analysis.unwrap().timeline;
        let diagnosis = cpol_core::diagnose(&[Source::new("history", history(&timeline, restart))]);
        assert_eq!(diagnosis.diagnostics, []);
        let codes: Vec<_> = diagnosis
            .findings
            .iter()
            .map(|it| it.code.as_str())
            .collect();
        assert_eq!(
            codes,
            Vec::from_iter(expected.map(|it| it.0)),
            "{:#?}",
            diagnosis.findings
        );
        for (finding, (_, minute)) in diagnosis.findings.iter().zip(expected) {
            let part = |at: usize| {
                finding.at.as_ref().unwrap()[at..at + 2]
                    .parse::<u64>()
                    .unwrap()
            };
            assert!(
                (60 * part(11) + part(14)).abs_diff(minute) <= 2,
                "{}",
                finding.message
            );
            assert!(
                finding.message.starts_with("PREFIX_MATCH fell"),
                "{}",
                finding.message
            );
        }
    }
}
