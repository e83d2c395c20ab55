//! Files are told apart by content, and several are one input.

use std::io::Write;

use cpol_model::Screen;
use cpol_tests::{policy, scenario};

use super::browser::Tab;
use super::replays::TRACE;

#[test]
fn a_trace_under_any_name_leaves_the_policy_alone() {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(TRACE.as_bytes()).unwrap();
    let gzipped = packer.finish().unwrap();
    for file in [
        ("a.json", TRACE.as_bytes()),
        ("a.txt", TRACE.as_bytes()),
        ("a.yaml", TRACE.as_bytes()),
        ("a.jsonl.gz", &gzipped),
    ] {
        let mut tab = Tab::new();
        let text = tab.add("# mine").text();
        assert_eq!(
            (tab.open(&[file]).wait().text(), tab.model.screen()),
            (text, Screen::Replay)
        );
        assert_eq!(
            tab.model
                .replay
                .run
                .unwrap()
                .current
                .summary
                .as_ref()
                .unwrap()
                .requests,
            3
        );
    }
}

#[test]
fn files_opened_together_are_one_input() {
    let json = r#"{"apiVersion": "inferencecache.io/v1alpha1", "kind": "CachePolicy",
  "metadata": {"name": "p", "namespace": "t"}, "spec": {"minimumMatchedTokens": 65}}"#;
    let long =
        scenario("replicas: [{id: x, holds: [{prompt: [a]}]}]\nsteps: [{lookup: {prompt: [a]}}]")
            + &"# long\n".repeat(20_000);
    let mut tab = Tab::new();
    tab.open(&[
        ("policy.jsonl", json.as_bytes()),
        ("case.yaml", long.as_bytes()),
    ])
    .wait();
    assert!(tab.text().ends_with(&long));
    let lanes = tab.model.session.outcome.unwrap().lanes.unwrap();
    assert_eq!(
        lanes.lookup.candidates[0].dropped_at,
        Some(cpol_core::Stage::MinimumMatchedTokens)
    );
}

#[test]
fn a_policy_and_a_trace_are_replayed_together_but_two_traces_are_refused() {
    let (mut tab, text, trace) = (Tab::new(), policy("{}"), ("t", TRACE.as_bytes()));
    assert!(tab.open(&[trace, trace]).notice().contains("one trace"));
    assert_eq!(
        tab.open(&[trace, ("p", text.as_bytes())]).wait().text(),
        text
    );
    assert!(tab.model.replay.run.unwrap().current.ok);
}
