//! Files are told apart by content, and several are one input.

use cpol_model::{Message, Screen};
use cpol_syntax::door::FileKind;
use cpol_tests::{policy, scenario};

use super::browser::Tab;
use super::replays::TRACE;
use crate::door::{gzip, samples};

#[test]
fn a_trace_under_any_name_leaves_the_policy_alone() {
    let gzipped = gzip(TRACE.as_bytes());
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

#[test]
fn what_cannot_be_opened_is_named_and_changes_nothing() {
    use FileKind::{
        Empty, LfsPointer, Message as Grpc, ModelConfig, OtherObjects, Unknown, WebPage,
    };
    let refused = [
        Empty,
        WebPage,
        LfsPointer,
        ModelConfig,
        OtherObjects,
        Grpc,
        Unknown,
    ];
    for (kind, text) in samples()
        .into_iter()
        .filter(|(kind, _)| refused.contains(kind))
    {
        let ways: [&dyn Fn(&mut Tab) -> &mut Tab; 3] = [
            &|tab| tab.open(&[("policy.yaml", text.as_bytes())]),
            &|tab| tab.open(&[("t", TRACE.as_bytes()), ("policy.yaml", text.as_bytes())]),
            &|tab| tab.send(Message::Pasted(text.clone())),
        ];
        for way in ways {
            let mut tab = Tab::new();
            let mine = tab.add("# mine").text();
            let notice = way(&mut tab).wait().notice();
            assert!(
                notice.contains(&format!("was not opened: it is {}", kind.words().0)),
                "{notice}"
            );
            assert_eq!((tab.text(), tab.model.screen()), (mine, Screen::Lookup));
        }
    }
}

#[test]
fn a_manifest_with_a_mistake_opens_whether_it_is_pasted_dropped_or_gzipped() {
    for (_, text) in samples()
        .into_iter()
        .filter(|(kind, _)| *kind == FileKind::Manifest)
    {
        assert_eq!(Tab::new().send(Message::Pasted(text.clone())).text(), text);
        assert_eq!(Tab::new().open(&[("a", text.as_bytes())]).text(), text);
        assert_eq!(
            Tab::new().open(&[("a", &gzip(text.as_bytes()))]).text(),
            text
        );
    }
}
