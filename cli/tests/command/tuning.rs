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
    assert!(report.out.contains("A cold start") && report.err.contains("untested-ttl"));
    let kept = tune(&["--keep", "affinityRouting", "--objective", "p90"], "2");
    assert!(
        kept.out.contains("Keep your policy: its 90th percentile"),
        "{}",
        kept.out
    );
    assert_eq!(tune(&["--keep", "nonsense"], "2").status, 1);
    assert_eq!(tune(&["--objective", "fast"], "2").status, 2);
}
