//! No action, in any tab, destroys text that the user made.

use std::collections::BTreeSet;
use std::rc::Rc;

use cpol_core::report::Field;
use cpol_model::{EXAMPLES, Message};
use cpol_session::Action;
use cpol_tests::{policy, repository};
use proptest::prelude::*;
use serde_json::Value;

use super::browser::{Profile, Tab};

#[derive(Clone, Debug)]
enum Step {
    Type,
    Turn,
    Example(usize),
    Draft(usize),
    Paste,
    File,
    Share,
    Undo,
    /// As many as there are.
    UndoAll,
    Redo,
    Reload,
    Pause,
    Reopen,
    Fill(bool),
}

fn steps() -> impl Strategy<Value = Vec<(bool, Step)>> {
    use Step::*;
    let plain = prop::sample::select(vec![
        Type,
        Type,
        Turn,
        Paste,
        File,
        Share,
        Undo,
        Undo,
        UndoAll,
        Redo,
        Reload,
        Pause,
        Reopen,
        Fill(false),
    ]);
    let step = prop_oneof![
        12 => plain,
        4 => (0..4_usize).prop_map(Draft),
        1 => (0..EXAMPLES.len()).prop_map(Example),
        1 => Just(Fill(true)),
    ];
    prop::collection::vec((any::<bool>(), step), 1..40)
}

/// The marks that the user has typed, in some texts.
fn marks<'a>(texts: impl IntoIterator<Item = &'a String>) -> BTreeSet<String> {
    let found = texts.into_iter().flat_map(|text| text.split('«').skip(1));
    found
        .map(|rest| rest.split('»').next().unwrap().to_owned())
        .collect()
}

fn take(step: &Step, tab: &mut Tab, profile: &Rc<Profile>, number: usize) {
    let mark = format!("# «{number}»\n");
    match *step {
        Step::Type => tab.add(&mark),
        Step::Turn => tab.turn(Field::MinimumMatchedTokens, &number.to_string()),
        Step::Example(at) => tab.send(Message::PickExample(&EXAMPLES[at])),
        Step::Draft(at) => match tab.model.draft_list.get(at) {
            Some(draft) => tab.send(Message::PickDraft(draft.id.clone())),
            None => tab,
        },
        Step::Paste => tab.send(Message::Pasted(mark + &policy("{}"))),
        Step::File => tab.open(&[("a.yaml", (mark + &policy("{}")).as_bytes())]),
        Step::Share => tab.send(Message::Share),
        Step::Undo => tab.act(Action::Undo),
        Step::UndoAll => {
            while tab.model.session.undo.can_undo() {
                tab.act(Action::Undo);
            }
            tab
        }
        Step::Redo => tab.act(Action::Redo),
        Step::Reload => tab.reload(),
        Step::Pause => tab.send(Message::Paused),
        // The browser asks before it closes a tab with unsaved work.
        Step::Reopen if tab.send(Message::Leaving).model.has_unsaved_work() => tab,
        Step::Reopen => {
            *tab = Tab::at(profile, "");
            tab
        }
        Step::Fill(is_full) => {
            profile.is_full.set(is_full);
            tab
        }
    };
}

proptest! {
    #![proptest_config(crate::generate::seeded(300))]

    #[test]
    fn a_mark_stays_in_a_draft_unless_it_is_undone_before_its_text_is_left(steps in steps()) {
        let profile = Rc::default();
        let mut tabs = [Tab::at(&profile, ""), Tab::at(&profile, "")];
        let mut made = BTreeSet::new();
        // For each tab, what it has typed into its present text.
        let mut undoable = [BTreeSet::new(), BTreeSet::new()];
        for (number, (is_second, step)) in steps.iter().enumerate() {
            let at = usize::from(*is_second);
            let (tab, undoable) = (&mut tabs[at], &mut undoable[at]);
            let (before, document) = (tab.text(), tab.model.session.document);
            take(step, tab, &profile, number);
            let after = tab.text();
            match step {
                Step::Reload => prop_assert_eq!(&after, &before),
                Step::Undo | Step::UndoAll => {
                    let undone = &*undoable - &marks([&after]);
                    made.retain(|mark| !undone.contains(mark));
                }
                Step::Type => {
                    undoable.insert(number.to_string());
                    made.insert(number.to_string());
                }
                Step::Paste | Step::File => made.extend(marks([&after])),
                _ => {}
            }
            if tab.model.session.document != document {
                undoable.clear();
            }
            let names: BTreeSet<_> = tab.model.draft_list.iter().map(|it| &it.name).collect();
            prop_assert_eq!(names.len(), tab.model.draft_list.len());
            let mut kept = marks(profile.storage.borrow().values());
            for tab in tabs.iter_mut().filter(|tab| tab.model.has_unsaved_work()) {
                kept.extend(marks(tab.send(Message::Paused).window.storage.borrow().values()));
            }
            prop_assert!(kept.is_superset(&made), "step {number} lost {:?}", &made - &kept);
        }
    }
}

#[test]
fn undo_across_drafts_overwrites_neither() {
    let mut tab = Tab::new();
    let x = tab.add("# x").text();
    let y = tab.pick("short-requests").add("# y").text();
    tab.send(Message::Paused);
    let ids: Vec<_> = tab
        .model
        .draft_list
        .iter()
        .map(|draft| draft.id.clone())
        .collect();
    assert_eq!(
        tab.send(Message::PickDraft(ids[1].clone()))
            .act(Action::Undo)
            .text(),
        y
    );
    assert_eq!(
        ids.into_iter()
            .map(|id| tab.send(Message::PickDraft(id)).text())
            .collect::<Vec<_>>(),
        [y, x]
    );
}

#[test]
fn drafts_do_not_pile_up() {
    let (mut tab, text) = (Tab::new(), policy("{}"));
    for _ in 0..3 {
        tab.send(Message::Pasted(text.clone())).pick("four-fates");
        tab.turn(Field::MinimumMatchedTokens, "16")
            .send(Message::Pasted(EXAMPLES[1].text.into()));
        tab.add("# undone").act(Action::Undo);
    }
    let turned = format!("{} [minimumMatchedTokens: 16]", EXAMPLES[0].title());
    assert_eq!(tab.draft_names(), [&*turned, "CachePolicy t/p"]);
    tab.send(Message::Pasted(text.clone())).add("# another");
    assert_eq!(tab.draft_names()[0], "CachePolicy t/p #2");
    let first = tab.model.draft_list[2].id.clone();
    assert_eq!(tab.send(Message::PickDraft(first)).text(), text);
}

#[test]
fn each_opened_file_stays_under_its_name() {
    let mut tab = Tab::new();
    for (name, spec) in [("a", "{}"), ("b", "{eviction: LFU}"), ("a", "{}")] {
        tab.open(&[(name, policy(spec).as_bytes())]);
    }
    assert_eq!(tab.draft_names(), ["b", "a"]);
}

#[test]
fn changed_examples_push_nothing_out() {
    let mut tab = Tab::new();
    tab.send(Message::Pasted(policy("{}")));
    for example in EXAMPLES.iter().cycle().take(60) {
        tab.send(Message::PickExample(example))
            .turn(Field::LookupTimeoutMs, "77");
    }
    let own: Vec<_> = tab
        .reload()
        .model
        .draft_list
        .iter()
        .filter(|draft| !draft.is_nudge)
        .cloned()
        .collect();
    assert_eq!(own.len(), 1);
    assert_eq!(
        tab.send(Message::PickDraft(own[0].id.clone())).text(),
        policy("{}")
    );
}

#[test]
fn a_name_follows_the_text_until_the_user_gives_one() {
    let mut tab = Tab::new();
    assert_eq!(
        tab.send(Message::Pasted(policy("{}"))).draft_names(),
        ["CachePolicy t/p"]
    );
    assert_eq!(
        tab.act(Action::Typed(policy("{}").replace("name: p", "name: q")))
            .draft_names(),
        ["CachePolicy t/q"]
    );
    let id = tab.model.draft_list[0].id.clone();
    assert_eq!(
        tab.send(Message::RenameDraft(id.clone(), "mine".into()))
            .add("# more")
            .draft_names(),
        ["mine"]
    );
    assert_eq!(
        tab.send(Message::RenameDraft(id.clone(), String::new()))
            .draft_names(),
        ["CachePolicy t/q"]
    );
    assert_eq!(
        tab.send(Message::DeleteDraft(id)).reload().draft_names(),
        [""; 0]
    );
    assert_eq!(tab.add("# again").draft_names(), ["CachePolicy t/q"]);
}

#[test]
fn with_storage_full_a_text_is_held_until_there_is_room() {
    let profile = Rc::<Profile>::default();
    profile.is_full.set(true);
    let mut tab = Tab::at(&profile, "");
    let text = tab.add("# mine").text();
    assert!(tab.pick("short-requests").notice().contains("not saved"));
    let id = tab.reload().model.draft_list[0].id.clone();
    assert_eq!(tab.send(Message::PickDraft(id)).text(), text);
    profile.is_full.set(false);
    assert!(!tab.send(Message::StorageChanged).model.has_unsaved_work());
    assert_eq!(Tab::at(&profile, "").text(), text);
}

#[test]
fn released_drafts_open_whole() {
    let stored: Value = serde_json::from_slice(
        &std::fs::read(repository().join("tests/release/de15983/stored.json")).unwrap(),
    )
    .unwrap();
    for (key, json) in stored["drafts"].as_object().unwrap() {
        let (profile, json) = (Rc::<Profile>::default(), json.as_str().unwrap());
        profile
            .storage
            .borrow_mut()
            .insert(key.clone(), json.to_owned());
        assert_eq!(
            serde_json::from_str::<Value>(json).unwrap()["text"],
            Tab::at(&profile, "").text()
        );
    }
}
