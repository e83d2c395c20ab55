//! The command in an incident.

use super::cpol;

const EXPORTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/exports");

fn diagnose(flags: &[&str], names: &[&str]) -> super::Ran {
    let files: Vec<String> = names
        .iter()
        .map(|name| format!("{EXPORTS}/{name}"))
        .collect();
    let files = files.iter().map(String::as_str);
    let arguments = ["diagnose"]
        .into_iter()
        .chain(flags.iter().copied())
        .chain(files);
    cpol(&arguments.collect::<Vec<_>>(), "")
}

const ALL: [&str; 4] = ["before.txt", "after.txt", "snapshot.json", "manifests.yaml"];

#[test]
fn findings_fail_only_a_strict_run() {
    let ran = diagnose(&[], &ALL);
    assert_eq!((ran.status, &*ran.err), (0, ""));
    for words in [
        "1. ttl-cliff: PREFIX_MATCH fell from 82% to",
        "cannot tell: ",
        "3 findings",
    ] {
        assert!(ran.out.contains(words), "{}", ran.out);
    }
    let strict = diagnose(&["--strict", "--json"], &ALL);
    assert_eq!(
        (strict.status, strict.json()["ok"].as_bool()),
        (1, Some(false))
    );
    assert_eq!(strict.json()["findings"][1]["replicas"][0], "vllm-2");
    let annotated = diagnose(&["--format", "github"], &ALL).out;
    assert_eq!(
        annotated
            .lines()
            .filter(|it| it.starts_with("::warning "))
            .count(),
        3
    );

    let healthy = diagnose(
        &["--strict"],
        &["before.txt", "cacheindex.yaml", "manifests.yaml"],
    );
    assert!(healthy.status == 0 && healthy.out.ends_with("no findings\n"));
}

#[test]
fn what_is_printed_runs() {
    let printed = |what| diagnose(&["--print", what], &ALL);
    assert!(
        cpol(&["eval", "-"], &printed("3").out)
            .out
            .contains("PREFIX_MATCH → vllm-old")
    );
    assert!(
        cpol(&["eval", "-"], &printed("replicas").out)
            .out
            .contains("vllm-2")
    );
    assert_eq!(
        cpol(&["check", "--strict", "-"], &printed("replay").out).status,
        0
    );
    let absent = printed("4");
    assert!(absent.status == 2 && absent.err.contains("1, 2, 3, replicas, replay"));
}

#[test]
fn the_namespace_places_a_policy_and_a_backend() {
    let manifests = std::fs::read_to_string(format!("{EXPORTS}/manifests.yaml")).unwrap();
    let (bare, index) = (
        manifests.replace("namespace: serving", ""),
        format!("{EXPORTS}/cacheindex.yaml"),
    );
    let unplaced = cpol(&["diagnose", "--json", &index, "-"], &bare).json();
    assert_eq!(unplaced["findings"][0]["code"], "policy-unused");
    let placed = cpol(
        &[
            "diagnose", "--json", "--strict", "-n", "serving", &index, "-",
        ],
        &bare,
    );
    assert_eq!(
        (
            placed.status,
            placed.json()["replays"][0]["backend"].as_str()
        ),
        (0, Some("serving/llama"))
    );
    assert!(
        cpol(&["check", &index, "-"], &bare)
            .err
            .contains("CacheBackend, CacheIndex")
    );
}

#[test]
fn a_real_answer_of_prometheus_is_dated_drawn_and_noted() {
    let result = diagnose(&["--json"], &["prometheus.json"]).json();
    let findings = result["findings"].as_array().unwrap();
    assert_eq!(
        (findings.len(), &findings[0]["code"]),
        (1, &"hit-rate-fell".into())
    );
    // The exporter's prompts changed at 20:51:45, and the points are a minute apart.
    assert!(
        findings[0]["at"]
            .as_str()
            .unwrap()
            .starts_with("2026-12-31T20:51")
    );
    assert_eq!(
        diagnose(&["--json"], &["prometheus.json.zst"]).json()["findings"],
        result["findings"]
    );
    let text = diagnose(&[], &["prometheus.json"]).out;
    assert!(
        text.starts_with("1. hit-rate-fell: PREFIX_MATCH fell from") && text.contains("▆▆"),
        "{text}"
    );
    let note = diagnose(&["--format", "markdown"], &["prometheus.json"]).out;
    assert!(
        note.starts_with("# Incident note") && note.contains("The pods lost reuse too"),
        "{note}"
    );
}
