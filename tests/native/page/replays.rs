//! A replay's results are true, or say that they are stale.

use cpol_core::report::Field;
use cpol_model::Message::Replay;
use cpol_model::job::Worker;
use cpol_model::replay::{Export, Message, NeighbourChange, Stop, Task, TuneMessage};
use cpol_model::{Model, Screen};
use cpol_session::Action;
use cpol_tests::{policy, row, source, trace};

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
    let file = tab.model.replay.files[0].clone();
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

/// Prompts that share nothing, which a hash spreads worse than round-robin does.
fn tuning() -> Tab {
    let rows: String = (0..150).map(|at| row(500 * at, 512, 2, &[at])).collect();
    let fleet = "apiVersion: cpol/v2\nkind: Replay\nserver: {blockSize: 512}\n\
         fleet: {replicas: 3, prefillTokensPerSecond: 500}\n";
    let (mut tab, text) = (Tab::new(), policy("{}") + fleet);
    tab.open(&[("p", text.as_bytes()), ("trace", rows.as_bytes())]);
    tab.wait().send(Replay(Message::Tune(TuneMessage::Start)));
    tab
}

fn serve_the_first(tab: &mut Tab) {
    let job = tab.window.jobs.borrow_mut().remove(0);
    tab.serve(&job);
}

#[test]
fn a_sweep_is_shared_among_workers_and_is_the_librarys() {
    let mut tab = replayed();
    serve_the_first(tab.send(Replay(Message::Sweep)));
    let workers: Vec<Worker> = tab.window.jobs.borrow().iter().map(|job| job.0).collect();
    assert_eq!(workers, [0, 1, 2].map(Worker::Sweeps));
    let (text, trace) = (source(&tab.text()), trace(TRACE.as_bytes()));
    let expected = cpol_core::sweep(&text, &trace, "evictionTTL", &[], &mut |_| {});
    assert_eq!(
        tab.wait().model.replay.sweep.as_ref().unwrap().swept,
        expected
    );
}

#[test]
fn a_tuning_is_the_same_whichever_worker_answers_first() {
    let mut in_order = tuning();
    while !in_order.model.replay.running().is_empty() {
        serve_the_first(&mut in_order);
    }
    let json = download(&mut in_order, Export::TuningJson);
    assert!(json.as_ref().unwrap().contains(r#""advice": "change""#));
    assert_eq!(download(tuning().wait(), Export::TuningJson), json);
}

#[test]
fn a_cancelled_tuning_keeps_its_trials_to_apply_and_undo() {
    let mut tab = tuning();
    let (before, trials) = (tab.text(), |tab: &Tab| {
        tab.model.replay.tuning.clone().unwrap()
    });
    while trials(&tab).trials.len() < 4 {
        serve_the_first(&mut tab);
    }
    assert!(
        tab.send(Replay(Message::Cancel))
            .window
            .jobs
            .borrow()
            .is_empty()
    );
    let best = trials(&tab).best().unwrap();
    tab.send(Replay(Message::Tune(TuneMessage::Apply(best))));
    assert_eq!(
        tab.text(),
        before.replace(" {}", "\n  affinityRouting: Disabled")
    );
    assert!(!tab.model.replay.is_tuning_stale(&tab.model.session));
    assert_eq!(tab.act(Action::Undo).text(), before);

    let edited = tab.add("# Mine.").text();
    assert_eq!(
        tab.send(Replay(Message::Tune(TuneMessage::Apply(best))))
            .text(),
        edited
    );
}

#[test]
fn a_look_at_a_pair_keeps_the_tuning_and_the_sweep() {
    let mut tab = tuning();
    tab.wait().send(Replay(Message::Sweep)).wait();
    let bodies = ["a", "b"].map(|text| format!(r#"{{"prompt": "{text}"}}"#));
    let times = None;
    tab.send(cpol_model::Message::OpenPair { bodies, times });
    tab.wait().send(cpol_model::Message::Show(Screen::Replay));
    let Model {
        replay, session, ..
    } = &tab.wait().model;
    assert!(replay.sweep.is_some() && !replay.is_sweep_stale(session));
    let best = replay.tuning.as_ref().unwrap().best().unwrap();
    let text = tab
        .send(Replay(Message::Tune(TuneMessage::Apply(best))))
        .text();
    assert!(text.contains("affinityRouting: Disabled") && text.contains("kind: Scenario"));
}

fn tune(tab: &mut Tab, message: TuneMessage) -> String {
    tab.send(Replay(Message::Tune(message))).text()
}

#[test]
fn undoing_a_policy_brings_back_the_one_that_was_tuned() {
    let mut tab = tuning();
    let before = tab.wait().text();
    for at in [1, 2] {
        assert_ne!(tune(&mut tab, TuneMessage::Apply(at)), before);
    }
    assert_eq!(tune(&mut tab, TuneMessage::Revert), before);
    tune(&mut tab, TuneMessage::Apply(1));
    let edited = tab.add("# mine").text();
    assert_eq!(tune(&mut tab, TuneMessage::Revert), edited);
}

#[test]
fn a_finished_tuning_outlasts_other_traffic_and_another_text() {
    let mut tab = tuning();
    let json = download(tab.wait(), Export::TuningJson);
    let [workload, .., file] = &tab.model.replay.choices()[..] else {
        unreachable!()
    };
    let [there, back] = [workload, file].map(|it| cpol_model::Message::UseTraffic(it.clone()));
    let model = &tab.send(there).model;
    assert!(model.replay.is_tuning_stale(&model.session));
    assert_eq!(download(tab.send(back), Export::TuningJson), json);
    assert!(tab.pick("short-requests").model.replay.tuning.is_none());
    assert_eq!(download(tab.act(Action::Undo), Export::TuningJson), json);
}

#[test]
fn a_finished_run_ends_the_word_of_a_cancelled_one() {
    let mut tab = replayed();
    let file = tab.model.replay.files[0].clone();
    tab.send(Replay(Message::Sweep))
        .send(cpol_model::Message::UseTraffic(file));
    assert!(tab.model.replay.stop.is_some());
    assert_eq!(tab.wait().model.replay.stop, None);
}

#[test]
fn each_new_event_runs() {
    let mut tab = Tab::new();
    let short = row(0, 512, 2, &[1]) + &row(60_000, 512, 2, &[2]);
    tab.open(&[("p", policy("{}").as_bytes()), ("trace", short.as_bytes())])
        .wait();
    for action in ["replace", "restart", "scaleTo", "replace"] {
        tab.send(Replay(Message::AddEvent(action.into())));
    }
    let run = tab
        .send(Replay(Message::Run))
        .wait()
        .model
        .replay
        .run
        .clone()
        .unwrap();
    let events = run.current.analysis.iter().flat_map(|it| &it.events);
    assert_eq!(
        events
            .map(|it| format!("{} {}", it.at_seconds, it.label))
            .collect::<Vec<_>>(),
        [
            "30 replica-0 is replaced by replica-8",
            "45 replica-1 restarts",
            "53 fleet scales to 12",
            "57 replica-1 is replaced by replica-13"
        ]
    );
}

#[test]
fn a_trace_that_is_removed_is_replayed_no_more() {
    let mut tab = replayed();
    let Model {
        replay, session, ..
    } = &tab
        .send(cpol_model::Message::RemoveTrace("trace".into()))
        .model;
    assert!(replay.files.is_empty() && replay.run.is_none());
    assert_eq!(session.query.viewpoint.traffic, None);
}
