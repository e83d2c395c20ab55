//! Files are told apart by content, and several are one input.

use cpol_model::{Message, SAMPLES, Screen};
use cpol_session::Action;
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
fn a_policy_and_a_trace_are_replayed_together() {
    let (mut tab, text, trace) = (Tab::new(), policy("{}"), ("t", TRACE.as_bytes()));
    assert_eq!(
        tab.open(&[trace, ("p", text.as_bytes())]).wait().text(),
        text
    );
    assert!(tab.model.replay.run.unwrap().current.ok);
}

#[test]
fn what_cannot_be_opened_is_named_and_changes_nothing() {
    use FileKind::{Empty, LfsPointer, Message as Grpc, OtherObjects, Unknown, WebPage};
    let refused = [Empty, WebPage, LfsPointer, OtherObjects, Grpc, Unknown];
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

/// The contents of the first message of each request in the tab's Scenario.
fn prompts_of(tab: &Tab) -> Vec<String> {
    let scenario: serde_yaml::Value =
        serde_yaml::from_str(tab.text().rsplit("---").next().unwrap()).unwrap();
    let bodies = scenario["segments"].as_mapping().unwrap().values();
    bodies
        .map(|it| it["messages"][0]["content"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn the_page_and_the_command_read_curl_as_a_shell_does() {
    let body = r#"{"messages": [{"role": "user", "content": "It's\n\"5\" o'clock"}]}"#;
    let escaped = body.replace('\\', r"\\");
    let commands = [
        format!("curl $URL -d '{}'", body.replace('\'', r"'\''")),
        format!(
            "$ curl ${{URL}} \\\r\n  --data='{}'\r\nIt's done.",
            body.replace('\'', r#"'"'"'"#)
        ),
        format!("curl $URL --json \"{}\"", escaped.replace('"', "\\\"")),
        format!(
            "curl 'http://x' \\\n  --data-raw $'{}'",
            escaped.replace('\'', r"\'")
        ),
        format!(
            "#!/bin/sh\ncurl $URL -d @- <<EOF\n{}\nEOF",
            body.replace("[{", "[\n{")
        ),
    ];
    let tokens = |text: &str| {
        let result = cpol_core::Tokenizer::estimate().prompts(&[("a", text.as_bytes())], 16);
        result
            .prompts
            .into_iter()
            .map(|it| it.token_ids)
            .collect::<Vec<_>>()
    };
    for command in commands {
        let twice = format!("{command}\n{command}");
        assert_eq!(
            tokens(&twice),
            tokens(&format!("{body}\n{body}")),
            "{command}"
        );
        let tab = &mut Tab::new();
        assert_eq!(
            prompts_of(tab.send(Message::Pasted(twice))),
            ["It's\n\"5\" o'clock"; 2],
            "{command}"
        );
    }
}

fn log_line(time: &str, words: &str) -> String {
    format!(r#"{{{time}"body": {{"messages": [{{"role": "user", "content": "{words}"}}]}}}}"#)
        + "\n"
}

#[test]
fn log_lines_that_cannot_be_replayed_are_compared() {
    let long = "long ".repeat(20_000) + "end";
    let [a, b] = ["a", &long].map(|words| log_line(r#""ts": 1, "#, words));
    let mut tab = Tab::new();
    tab.open(&[("a", a.as_bytes()), ("b", b.as_bytes())]);
    assert_eq!(prompts_of(&tab), ["a", &long]);
    let timeless = |count: usize| {
        ["x", "y", "z"]
            .map(|it| log_line("", it))
            .concat()
            .repeat(count)
    };
    assert_eq!(
        prompts_of(tab.open(&[("log", timeless(1).as_bytes())])),
        ["x", "y", "z"]
    );
    assert!(
        tab.open(&[("log", timeless(999).as_bytes())])
            .notice()
            .contains("Only the first 40")
    );
}

#[test]
fn a_trace_or_a_long_log_that_is_pasted_is_replayed() {
    let log: Vec<_> = (0..50)
        .map(|at| log_line(&format!(r#""ts": {at}, "#), "a"))
        .collect();
    for (text, requests) in [(TRACE.to_owned(), 3), (log.concat(), 50)] {
        let run = Tab::new()
            .send(Message::Pasted(text))
            .wait()
            .model
            .replay
            .run
            .clone()
            .unwrap();
        assert_eq!(run.current.summary.as_ref().unwrap().requests, requests);
    }
}

#[test]
fn a_request_that_lands_in_the_editor_opens_unless_it_is_a_segment() {
    let body = r#"{"messages": [{"role": "user", "content": "Hi"}]}"#;
    let mut tab = Tab::new();
    let text = tab.text();
    tab.act(Action::Typed(
        text.replace("steps:", &format!("{body}steps:")),
    ));
    assert_eq!(prompts_of(&tab), ["Hi"]);
    let asked = tab.add("  other: ").text();
    let filled = asked.replace("other: ", &format!("other: {body}"));
    assert_eq!(tab.act(Action::Typed(filled.clone())).text(), filled);
}

#[test]
fn each_sample_closes_the_panel_and_shows_something() {
    for sample in &SAMPLES {
        let mut tab = Tab::new();
        let model = &tab
            .send(Message::ShowOpen(true))
            .send(Message::OpenSample(sample))
            .wait()
            .model;
        assert!(
            !model.is_opening && model.session.notice.is_none(),
            "{}",
            sample.kind
        );
        match &model.replay.run {
            Some(_) if sample.kind == "your fleet" => {
                assert!(model.replayed_fleet().unwrap().summary.contains("4 × H200"));
            }
            Some(run) => assert_eq!(run.current.breakers[0].label, "a date or time"),
            None => assert!(model.session.outcome.as_ref().unwrap().lanes.is_some()),
        }
        assert_ne!(
            (tab.text(), tab.model.screen()),
            (Tab::new().text(), Screen::Lookup)
        );
    }
}
