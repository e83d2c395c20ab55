//! What is shown follows one state, through links, reloads and slow workers.

use std::rc::Rc;

use cpol_base::clock::Duration;
use cpol_core::report::Field;
use cpol_model::replay::NeighbourChange;
use cpol_model::{Message, Screen, Traffic};
use cpol_session::Action;
use cpol_tests::policy;
use cpol_traffic::Workload;

use super::browser::Tab;

fn assert_travels(tab: &mut Tab) {
    let seen = |tab: &Tab| {
        let session = &tab.model.session;
        (
            tab.text(),
            tab.model.screen(),
            session.outcome.clone(),
            tab.model.replay.traffic(&session.query.viewpoint),
        )
    };
    let shown = seen(tab);
    assert_eq!(seen(tab.reload()), shown);
    let link = tab.send(Message::Share).window.given.take().unwrap();
    assert_eq!(seen(&Tab::at(&Rc::default(), &link)), shown);
}

#[test]
fn a_link_and_a_reload_show_just_what_was_shown() {
    let mut tab = Tab::new();
    assert_travels(
        tab.pick("shared-system-prompt")
            .act(Action::SelectLookup(2)),
    );
    assert_travels(tab.act(Action::Wait(Duration::seconds(3_000))));
    assert_travels(
        tab.send(Message::PinBaseline(true))
            .turn(Field::EvictionTtl, "2h"),
    );
    let two = policy("{}") + &policy("{eviction: LFU}").replace("namespace: t", "namespace: u");
    assert_travels(
        tab.send(Message::Pasted(two))
            .act(Action::SelectNamespace("u".into())),
    );
    let outcome = tab.model.session.outcome.clone().unwrap();
    assert_eq!(outcome.lanes.unwrap().lookup.request.tenant_id, "u");
    assert!(
        outcome
            .introduction
            .borrowed
            .as_ref()
            .unwrap()
            .title
            .contains("system prompt")
    );
    assert_travels(tab.send(Message::UseTraffic(Traffic::Workload(
        *Workload::ALL.last().unwrap(),
    ))));
    assert_eq!(tab.model.screen(), Screen::Replay);
    for change in [
        NeighbourChange::Add,
        NeighbourChange::Add,
        NeighbourChange::Rename(0, "a=b".into()),
    ] {
        assert_travels(tab.send(Message::Neighbour(change)));
    }
    assert_eq!(tab.model.session.query.viewpoint.neighbours.len(), 2);
}

#[test]
fn a_late_view_of_another_text_is_never_shown() {
    let mut tab = Tab::new();
    tab.add(&"# long\n".repeat(5_000)).send(Message::Paused);
    let late = tab.window.jobs.take().pop().unwrap();
    tab.pick("short-requests")
        .add(&"# long\n".repeat(5_000))
        .send(Message::Paused);
    let shown = tab.model.session.outcome.clone();
    assert_eq!(tab.serve(&late).model.session.outcome, shown);
    assert!(tab.model.is_busy());
    assert!(!tab.wait().model.is_busy());
}
