//! A fleet's files, dropped on the page.

use cpol_core::report::FleetSource;
use cpol_model::Message;
use cpol_model::fleet::{filled_in, foreseen};
use cpol_session::Action;
use cpol_session::edit::{Edit, Entry};
use cpol_tests::fleets::{BACKEND, CONFIG, DEPLOYMENT, SCRAPE};
use cpol_tests::{policy, row};

use super::browser::Tab;

fn replaying() -> Tab {
    let mut tab = Tab::new();
    let rows = row(0, 1_024, 5, &[1, 2]) + &row(900, 1_024, 5, &[1, 3]);
    tab.open(&[
        ("policy.yaml", policy("{}").as_bytes()),
        ("t.jsonl", rows.as_bytes()),
    ])
    .wait();
    tab
}

fn shown(tab: &mut Tab, field: &str) -> (String, FleetSource) {
    let mut values = tab
        .wait()
        .model
        .replayed_fleet()
        .unwrap()
        .values
        .into_iter();
    values
        .find(|it| it.field == field)
        .map(|it| (it.shown(), it.source))
        .unwrap()
}

#[test]
fn they_join_the_text_one_by_one_and_a_newer_one_replaces_the_older() {
    let mut tab = replaying();
    for (name, text) in [
        ("m.txt", SCRAPE),
        ("b.yaml", BACKEND),
        ("config.json", CONFIG),
        ("d.yaml", DEPLOYMENT),
    ] {
        tab.open(&[(name, text.as_bytes())]).wait();
    }
    assert_eq!(
        shown(&mut tab, "fleet.cacheTokens"),
        ("304,000".into(), FleetSource::Measured)
    );
    assert_eq!(shown(&mut tab, "fleet.offloadTokens").0, "655,360");
    assert!(
        tab.text().starts_with("apiVersion: inferencecache")
            && !tab.text().contains("not-for-output")
    );
    tab.send(Message::Pasted(
        DEPLOYMENT.replace("replicas: 5", "replicas: 7"),
    ));
    assert_eq!(
        shown(&mut tab, "fleet.replicas"),
        ("7".into(), FleetSource::File)
    );
    let before = tab.act(Action::Undo).text();
    assert!(before.contains("replicas: 5") && before.contains("vllm:cache_config_info"));
    assert_eq!(tab.reload().text(), before);
}

#[test]
fn the_tab_shows_what_is_in_force_and_what_is_typed_wins() {
    let mut tab = replaying();
    tab.open(&[("d.yaml", DEPLOYMENT.as_bytes())]).wait();
    let fleet = foreseen(&tab.text()).unwrap().unwrap();
    let form = filled_in(
        tab.model.session.forms.fleet.as_ref().unwrap(),
        Some(&fleet),
    );
    let placeholders: Vec<_> = form.usual.iter().map(|it| &*it.placeholder).collect();
    assert_eq!(placeholders, ["Qwen/Qwen3-32B", "H100", "2", "5"]);
    assert!(form.usual[3].help.ends_with("From Deployment prod/chat."));
    tab.act(Action::Edit(Edit::Set(
        form.usual[1].place.clone(),
        Entry::Text("L4".into()),
    )));
    assert!(
        foreseen(&tab.text())
            .unwrap()
            .unwrap_err()
            .message
            .contains("does not fit")
    );
}

#[test]
fn a_backend_by_itself_is_diagnosed_unless_a_replay_is_shown() {
    let mut tab = Tab::new();
    tab.open(&[("b.yaml", BACKEND.as_bytes())]).wait();
    assert_eq!(tab.model.cluster.files.len(), 1);
    let mut tab = replaying();
    tab.open(&[("b.yaml", BACKEND.as_bytes())]).wait();
    assert_eq!(tab.model.cluster.files.len(), 0);
    let text = tab.text();
    assert!(
        tab.open(&[("config.json", &CONFIG.as_bytes()[..90])])
            .wait()
            .notice()
            .contains("whole JSON")
    );
    assert_eq!(tab.text(), text);
}
