//! `cpol tune`.

use std::fmt::Write;

use crate::{command, run};

const TEXT: &str = "\
# Ours.
apiVersion: inferencecache.io/v1alpha1
kind: CachePolicy
metadata: {name: p, namespace: t}
spec: {evictionTTL: 90m}
---
apiVersion: cpol/v2
kind: Replay
server: {blockSize: 512}
fleet: {replicas: 3, prefillTokensPerSecond: 500}
";

#[test]
fn it_prints_the_same_advice_on_any_number_of_threads() {
    let mut rows = String::new();
    for at in 0..200 {
        let lengths = r#""input_length": 512, "output_length": 2"#;
        writeln!(
            rows,
            r#"{{"timestamp": {}, {lengths}, "hash_ids": [{at}]}}"#,
            500 * at
        )
        .unwrap();
    }
    let trace = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&trace, rows).unwrap();
    let tune_text = |text: &str, flags: &[&str], threads| {
        let arguments = [
            &["tune", "--trace", trace.path().to_str().unwrap(), "-"],
            flags,
        ]
        .concat();
        run(command(&arguments).env("RAYON_NUM_THREADS", threads), text)
    };
    let tune = |flags: &[&str], threads| tune_text(TEXT, flags, threads);
    let json = tune(&["--json"], "1").json();
    assert_eq!(tune(&["--json"], "5").json(), json);
    let manifest = json["recommended"]["manifest"].as_str().unwrap();
    assert!(manifest.starts_with("# Ours.\n") && manifest.ends_with("Routing: Disabled}\n"));
    assert_eq!(tune(&["--manifest"], "2").out, manifest);
    let bare = |text: &str| text.replace(", namespace: t", "");
    let stood_in = tune_text(&bare(TEXT), &["--manifest", "--namespace", "t"], "2");
    assert_eq!(stood_in.out, bare(manifest), "{}", stood_in.err);

    let report = tune(&[], "2");
    assert!(
        report.out.contains("affinityRouting: Enabled → Disabled"),
        "{}",
        report.out
    );
    assert!(report.out.contains("A cold start") && report.err.contains("short-trace"));
    let kept = tune(&["--keep", "affinityRouting", "--objective", "p90"], "2");
    assert!(
        kept.out.contains("Keep your policy: its 90th percentile"),
        "{}",
        kept.out
    );
    assert_eq!(tune(&["--keep", "nonsense"], "2").status, 1);
    assert_eq!(tune(&["--objective", "fast"], "2").status, 2);
}

/// Ten minutes of chats with one first block, at a pace that one pod cannot keep.
fn chats() -> tempfile::NamedTempFile {
    let mut rows = String::new();
    for at in 0..300 {
        let lengths = r#""input_length": 2048, "output_length": 2"#;
        let (millis, ids) = (2_000 * at, [0, 1 + at / 3, 1_000 + at, 2_000 + at]);
        writeln!(
            rows,
            r#"{{"timestamp": {millis}, {lengths}, "hash_ids": {ids:?}}}"#
        )
        .unwrap();
    }
    let trace = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&trace, rows).unwrap();
    trace
}

#[test]
fn a_gate_holds_its_targets_in_each_drill_and_lets_named_warnings_pass() {
    let trace = chats();
    let replay = |spec: &str, flags: &[&str]| {
        let arguments = [
            &[
                "replay",
                "--trace",
                trace.path().to_str().unwrap(),
                "--max-ttft",
                "60s",
                "-",
            ],
            flags,
        ]
        .concat();
        run(
            &mut command(&arguments),
            &TEXT.replace("90m", &format!("90m, affinityRouting: Disabled{spec}")),
        )
    };
    assert_eq!(replay("", &[]).status, 0);
    let drilled = replay("", &["--drills"]);
    assert!(
        drilled.status == 1 && drilled.err.contains("with a cold start"),
        "{}",
        drilled.err
    );
    let guarded = |flags| replay(", minimumMatchedTokens: 2048", flags).status;
    assert_eq!(guarded(&["--drills"]), 0);
    assert_eq!(guarded(&["--strict"]), 1);
    assert_eq!(guarded(&["--strict", "--allow", "untested-ttl"]), 0);
    assert_eq!(guarded(&["--strict", "--allow", "index-at-cap"]), 1);
    assert_eq!(guarded(&["--strict", "--allow", "untested-tll"]), 2);
    assert_eq!(guarded(&["--strict", "--horizon", "2h"]), 0);
}

#[test]
fn a_size_is_json_or_markdown_that_ends_with_its_command() {
    let trace = chats();
    let path = trace.path().to_str().unwrap();
    let size = |flags: &[&str]| {
        let arguments = [
            &[
                "size",
                "--trace",
                path,
                "--horizon",
                "1h",
                "--max-ttft",
                "9s",
                "-",
            ],
            flags,
        ]
        .concat();
        run(&mut command(&arguments), TEXT)
    };
    let (once, twice) = (
        size(&["--json"]).json(),
        size(&["--json", "--scale", "4"]).json(),
    );
    for key in ["policy", "roundRobin", "leastLoaded"] {
        assert!(once["replicas"][key].as_u64().unwrap() < twice["replicas"][key].as_u64().unwrap());
    }
    let text = size(&["--format", "markdown"]).out;
    assert!(
        text.starts_with("## How many replicas?\n\nUnder this policy, "),
        "{text}"
    );
    assert!(text.ends_with(&format!(
        "cpol size --trace {path} --horizon 1h --max-ttft 9s - --format markdown\n```\n"
    )));
    assert_eq!(size(&["--scale", "0"]).status, 2);
}
