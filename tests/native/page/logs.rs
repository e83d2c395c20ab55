//! A log's layout and its models are picked in the page, and its text stays there.

use cpol_core::LogField;
use cpol_core::report::{ModelRole, Replayed};
use cpol_model::Message;
use cpol_model::replay::{self, Export, LogChoice};
use cpol_session::Action;
use cpol_tests::logs::saved;

use super::browser::Tab;
use crate::layouts::own_layout;

fn result(tab: &mut Tab) -> Replayed {
    let run = tab.wait().model.replay.run.as_ref();
    Replayed::clone(&run.unwrap().current)
}

fn requests(tab: &mut Tab) -> Option<u64> {
    result(tab).summary.map(|it| it.requests)
}

#[test]
fn the_suggested_fields_read_a_log_that_fits_no_layout() {
    let mut tab = Tab::new();
    let refused = result(tab.open(&[("own.log", own_layout().as_bytes())]));
    let suggested = refused.choices.unwrap().suggested_fields.into_iter();
    let fields = suggested.map(|(name, path)| (LogField::from_name(&name).unwrap(), path));
    assert!(!refused.ok);
    tab.send(Message::ReadLog(LogChoice::Fields(fields.collect())));
    assert_eq!(requests(&mut tab), Some(9));
    assert!(tab.text().contains("time: call.received"), "{}", tab.text());
    tab.act(Action::Undo)
        .send(Message::Replay(replay::Message::Run));
    assert_eq!(requests(&mut tab), None);
}

#[test]
fn a_logs_models_are_offered_and_each_choice_is_replayed() {
    use ModelRole::{Adapter, Model, Other};
    let mut tab = Tab::new();
    let first = result(tab.open(&[("log", &saved("three-models.jsonl"))]));
    let names = first.choices.unwrap().models.into_iter().map(|it| it.name);
    let names: Vec<_> = names.collect();
    assert_eq!(names, ["house", "house-legal", "small"]);
    for (roles, expected) in [
        ([Model, Adapter, Other], 7),
        ([Other, Other, Model], 2),
        ([Model, Model, Model], 9),
    ] {
        let roles = names.iter().cloned().zip(roles).collect();
        let chosen = tab.send(Message::ReadLog(LogChoice::Roles(roles)));
        assert_eq!(requests(chosen), Some(expected));
    }
}

#[test]
fn files_that_are_opened_together_are_one_log() {
    let (old, new) = (saved("rotated-1.jsonl"), saved("rotated-2.jsonl"));
    let files = [
        ("access.log", &b""[..]),
        ("access.log.1", &new),
        ("access.log.2", &old),
    ];
    assert_eq!(requests(Tab::new().open(&files)), Some(9));
    for name in [
        "clean.jsonl.zst",
        "kong.jsonl",
        "docker.jsonl",
        "langfuse.jsonl",
    ] {
        assert_eq!(
            requests(Tab::new().open(&[(name, &saved(name))])),
            Some(9),
            "{name}"
        );
    }
}

#[test]
fn a_download_has_no_text_of_the_log() {
    let mut tab = Tab::new();
    let shown = result(tab.open(&[("log", &saved("private-fields.jsonl"))]));
    let pair = &shown.breakers[0].example;
    assert!(pair.later.contains("near the") && !pair.later.contains("not-for-output"));
    tab.send(Message::Replay(replay::Message::Download(Export::Json)));
    let file = tab.window.given.take().unwrap();
    assert!(file.contains("laterRow") && !file.contains("near the"));
}
