//! A replay's results are true, or say that they are stale.

use cpol_core::report::Field;
use cpol_model::Message::Replay;
use cpol_model::replay::{Export, Message, NeighbourChange, Stop, Task};
use cpol_tests::{policy, source, trace};

use super::browser::Tab;

pub(super) const TRACE: &str = r#"
{"timestamp": 0, "input_length": 1031, "output_length": 9, "hash_ids": [1, 2, 3]}
{"timestamp": 1000, "input_length": 700, "output_length": 9, "hash_ids": [1, 4]}
{"timestamp": 2400007, "input_length": 1537, "output_length": 9, "hash_ids": [1, 2, 5, 6]}"#;

fn replayed() -> Tab {
    let mut tab = Tab::new();
    tab.open(&[("p", policy("{}").as_bytes()), ("trace", TRACE.as_bytes())]);
    tab.send(Replay(Message::Sweep)).wait();
    tab
}

fn download(tab: &mut Tab, export: Export) -> Option<String> {
    tab.send(Replay(Message::Download(export)))
        .window
        .given
        .take()
}

#[test]
fn a_download_is_what_the_command_prints_and_never_stale() {
    let mut tab = replayed();
    let result = cpol_core::replay(&source(&tab.text()), &trace(TRACE.as_bytes()), &mut |_| {});
    assert_eq!(
        download(&mut tab, Export::Json),
        Some(serde_json::to_string_pretty(&result).unwrap() + "\n")
    );
    assert_eq!(
        download(tab.turn(Field::EvictionTtl, "2h"), Export::Csv),
        None
    );
}

#[test]
fn a_sweep_stays_true_for_its_own_field_only() {
    let mut tab = replayed();
    assert!(download(tab.turn(Field::EvictionTtl, "2h"), Export::SweepCsv).is_some());
    assert_eq!(
        tab.text(),
        policy("{}").replace(" {}", "\n  evictionTTL: 2h")
    );
    assert_eq!(
        download(
            tab.add("apiVersion: cpol/v2\nkind: Replay\nfleet: {replicas: 3}\ntenantId: t"),
            Export::SweepCsv
        ),
        None
    );
    assert_eq!(
        download(replayed().turn(Field::Eviction, "LFU"), Export::SweepJson),
        None
    );
}

#[test]
fn tasks_run_side_by_side_and_cancelling_says_so() {
    let mut tab = replayed();
    for message in [Message::Run, Message::Sweep, Message::Explain(0)] {
        tab.send(Replay(message));
    }
    assert_eq!(
        tab.model.replay.running(),
        [Task::Run, Task::Sweep, Task::Request].map(|task| (task, 0.0))
    );
    assert!(
        tab.send(Replay(Message::Cancel))
            .window
            .jobs
            .borrow()
            .is_empty()
    );
    let stop = tab.model.replay.stop;
    assert!(matches!(stop, Some(Stop::Cancelled(words)) if words.contains("the sweep")));
}

#[test]
fn a_reload_asks_for_the_trace_and_replays_nothing_in_its_place() {
    let mut tab = replayed();
    let model = &tab.reload().wait().model;
    assert!(
        model
            .replay
            .traffic(&model.session.query.viewpoint)
            .unwrap_err()
            .contains("`trace`")
    );
    assert!(model.replay.run.is_none());
}

#[test]
fn a_neighbour_is_replayed_as_the_library_does_it() {
    let mut tab = replayed();
    let file = cpol_model::Traffic::File(tab.model.replay.files[0].clone());
    for change in [
        NeighbourChange::Add,
        NeighbourChange::Rename(0, "batch".into()),
        NeighbourChange::Use(0, file),
    ] {
        tab.send(cpol_model::Message::Neighbour(change));
    }
    assert_eq!(download(&mut tab, Export::SweepCsv), None);
    let both = trace(TRACE.as_bytes()).with_tenant("batch", trace(TRACE.as_bytes()));
    let expected = cpol_core::replay(&source(&tab.text()), &both, &mut |_| {});
    assert_eq!(expected.analysis.as_ref().unwrap().tenants.len(), 2);
    assert_eq!(
        tab.send(Replay(Message::Run))
            .wait()
            .model
            .replay
            .run
            .as_ref()
            .unwrap()
            .current,
        expected
    );
}

#[test]
fn any_request_opens_by_its_number() {
    let mut tab = replayed();
    tab.send(Replay(Message::ExplainNumber("2".into()))).wait();
    assert_eq!(
        tab.model
            .replay
            .request
            .as_ref()
            .unwrap()
            .whole
            .input_tokens,
        700
    );
    tab.send(Replay(Message::ExplainNumber("4".into())));
    assert!(matches!(tab.model.replay.stop, Some(Stop::Failed(why)) if why.contains("1 to 3")));
}
