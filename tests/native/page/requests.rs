//! Request bodies that are pasted or dropped open as a case.

use cpol_core::ReasonCode;
use cpol_input::kind::Kind;
use cpol_input::parsed::Parsed;
use cpol_input::scenario::json_of;
use cpol_model::{Message, Screen};
use cpol_prompt::Json;
use cpol_session::Action;
use cpol_session::edit::{Edit, Entry};
use cpol_syntax::diagnostic::{Layer, Problems};
use cpol_syntax::source::Sources;
use cpol_tests::policy;
use proptest::prelude::*;
use serde_json::json;

use super::browser::Tab;
use crate::requests::rules;

fn body(day: &str) -> String {
    let system = format!(
        "Today is {day}. Mind each apiVersion and kind.\n{}",
        rules()
    );
    json!({"messages": [{"role": "system", "content": system}, {"role": "user", "content": "Hi"}]})
        .to_string()
}

fn pair() -> [String; 2] {
    [body("2026-03-02"), body("2027-04-03")]
}

fn segments(text: &str) -> Vec<Json> {
    let parsed = Parsed::read(&Sources::text(text), &mut Problems::new(Layer::Resolution));
    let scenario = parsed.first(Kind::Scenario).unwrap();
    let all = scenario.written("segments").unwrap().entries();
    all.map(|entry| json_of(&entry.value)).collect()
}

fn code(tab: &mut Tab) -> ReasonCode {
    let outcome = tab.wait().model.session.outcome.clone().unwrap();
    outcome.lanes.unwrap().lookup.response.reason_code
}

#[track_caller]
fn assert_shows_the_pair(tab: &mut Tab) {
    assert_eq!(
        segments(&tab.wait().text()),
        pair().map(|it| Json::parse(&it).unwrap())
    );
    assert_eq!(
        (code(tab), tab.model.screen()),
        (ReasonCode::AffinityHint, Screen::Lookup)
    );
}

#[test]
fn two_bodies_make_a_case_however_they_come() {
    let [a, b] = pair();
    for pasted in [
        format!("{a}\n{b}"),
        format!("[{a}, {b}]"),
        format!("First:\r\n```json\r\n{a}\r\n```\r\nSecond: {b}"),
        format!("curl $HOST -d '{a}'\ncurl $HOST -d '{b}'"),
        format!(
            "{}\n{{\"ts\": 2, \"request\": {b}}}",
            json!({"ts": 1, "body": a})
        ),
        format!("{a}\n{{\"messages\": [], \"request\": {{\"body\": {b}}}}}"),
    ] {
        assert_shows_the_pair(Tab::new().send(Message::Pasted(pasted)));
    }
    let (first, second) = (("a.json", a.as_bytes()), ("b.txt", b.as_bytes()));
    assert_shows_the_pair(Tab::new().open(&[first, second]));
    assert_shows_the_pair(Tab::new().open(&[("both", format!("{a}\n{b}\n").as_bytes())]));
    assert_shows_the_pair(Tab::new().open(&[first]).wait().reload().open(&[second]));
    assert_shows_the_pair(Tab::new().act(Action::Typed(format!("{a}\n{b}"))));
    let mut typed = Tab::new();
    assert_shows_the_pair(
        typed
            .act(Action::Typed(a.clone()))
            .act(Action::Typed(b.clone())),
    );
}

#[test]
fn a_policy_that_comes_with_them_governs_the_case() {
    let ([a, b], lax) = (pair(), policy("{affinityRouting: Disabled}"));
    let files = [
        ("a", a.as_bytes()),
        ("p", lax.as_bytes()),
        ("b", b.as_bytes()),
    ];
    assert_eq!(code(Tab::new().open(&files)), ReasonCode::NoHint);
}

#[test]
fn the_users_own_policy_and_fleet_stay_with_a_pair() {
    let own = policy("{affinityRouting: Disabled}").replace("---", "--- # Ours.")
        + "apiVersion: cpol/v2\nkind: Replay\nserver: {blockSize: 32}\n";
    let ([a, b], mut tab) = (pair(), Tab::new());
    tab.send(Message::Pasted(own.clone())).wait();
    for pasted in [&a, &b] {
        tab.send(Message::Pasted(pasted.clone())).wait();
    }
    assert_eq!(code(&mut tab), ReasonCode::NoHint);
    let text = tab.text();
    assert!(text.starts_with(&own) && text.matches("blockSize: 32").count() == 2);

    let (bodies, times) = (pair(), None);
    assert_eq!(tab.send(Message::OpenPair { bodies, times }).text(), text);
    let noted = text.replace(
        "---\napiVersion: cpol/v1",
        "--- # Mine.\napiVersion: cpol/v1",
    );
    tab.act(Action::Typed(noted)).wait();
    assert_eq!(tab.send(Message::Pasted(pair().join("\n"))).text(), text);
    tab.pick("tenant-hot-never-fires");
    assert_shows_the_pair(tab.send(Message::Pasted(pair().join("\n"))));
}

#[test]
fn undo_in_a_prompt_stops_at_its_own_edits() {
    let mut tab = Tab::new();
    let opened = tab.send(Message::Pasted(pair().join("\n"))).wait().text();
    tab.add("# More.");
    for _ in 0..2 {
        assert_eq!(tab.send(Message::UndoHere).text(), opened);
    }
}

#[test]
fn a_broken_body_is_named_and_nothing_is_opened() {
    let ([a, b], mut tab) = (pair(), Tab::new());
    let text = tab.text();
    tab.send(Message::Pasted(format!("{a}\n\n{}", &b[..b.len() - 9])));
    assert!(
        tab.notice().contains("not JSON at line 3"),
        "{}",
        tab.notice()
    );
    assert_eq!(tab.text(), text);
    tab.send(Message::Pasted(format!(
        "{a}\n{}",
        json!({"body": b[..40]})
    )));
    assert!(tab.notice().contains("at line 2, the string is not JSON"));
}

#[test]
fn the_lanes_follow_a_prompt_that_is_edited_and_its_answer_can_be_expected() {
    let mut tab = Tab::new();
    tab.send(Message::Pasted(pair().join("\n"))).wait();
    let partings = tab.model.session.outcome.clone().unwrap().partings.unwrap();
    let [held, sought] = &partings.pairs[0].sides;
    let same = Entry::Name(held.passages[0].text.clone());
    tab.act(Action::Edit(Edit::Set(
        sought.passages[0].place.clone(),
        same,
    )));
    assert!(
        tab.act(Action::Expect)
            .notice()
            .contains("no answer to expect yet")
    );
    assert_eq!(code(&mut tab), ReasonCode::PrefixMatch);
    assert!(tab.act(Action::Expect).text().contains("PREFIX_MATCH"));
}

#[test]
fn share_says_when_the_link_holds_prompts() {
    let says = |tab: &mut Tab| {
        tab.wait()
            .send(Message::Share)
            .notice()
            .contains("prompts' text")
    };
    let mut tab = Tab::new();
    assert!(!says(tab.add("# The messages of the day")));
    assert!(!says(tab.pick("date-in-system-prompt")));
    assert!(says(tab.send(Message::Pasted(pair().join("\n")))));
    // In the scenario that a policy borrows, and in a baseline.
    assert!(says(tab.send(Message::Pasted(policy("{}")))));
    tab.send(Message::Pasted(pair().join("\n")))
        .send(Message::PinBaseline(true));
    assert!(says(tab.pick("four-fates")));
}

fn awkward_text() -> impl Strategy<Value = String> {
    const PARTS: &[&str] = &[
        "a", " ", "\n", "\n", "\r", "\t", "#", ": ", "- ", "---", "...", "\"", "'", "\\",
        "{{ x }}", "é", "😀", "\u{85}", "\u{a0}", "\u{2028}", "\u{feff}", "\u{7f}", "\u{1b}", "no",
        "1e3", "null", "True", "```", "<<", "“",
    ];
    prop::collection::vec(prop::sample::select(PARTS), 0..8).prop_map(|parts| parts.concat())
}

proptest! {
    #![proptest_config(crate::generate::seeded(300))]

    #[test]
    fn a_pasted_body_means_the_same_in_the_yaml(text in awkward_text(), key in awkward_text()) {
        let extra = json!([{&key: [&text, 1.0, 1e-7, null, [{"a": &text}]]}, [&text], {}, 7]);
        let body = json!({"messages": [{"role": "user", "content": &text}],
            "chat_template_kwargs": {"extra": extra}});
        let mut tab = Tab::new();
        tab.send(Message::Pasted(body.to_string()));
        prop_assert_eq!(segments(&tab.text()), [Json::parse(&body.to_string()).unwrap()]);
    }
}
