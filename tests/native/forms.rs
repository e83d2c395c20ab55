//! The forms leave a case whole.

use cpol_core::check;
use cpol_core::report::Kind;
use cpol_model::Example;
use cpol_session::edit::{Edit, Entry, Named, Place};
use cpol_session::{Query, manifest};
use cpol_tests::{evaluate, examples, policy, scenario, source, to_json, view};
use serde_json::json;

fn query(text: &str) -> Query {
    Query {
        text: text.to_owned(),
        ..Query::default()
    }
}

fn lanes(text: &str) -> Vec<Vec<String>> {
    let ids = |lookup: &cpol_core::report::Lookup| {
        lookup
            .candidates
            .iter()
            .map(|it| it.replica_id.clone())
            .collect()
    };
    evaluate(text).lookups.iter().map(ids).collect()
}

#[test]
fn a_renamed_replica_is_renamed_in_reports_events_and_expectations() {
    let text = Example::named("wiped-pod-still-preferred").unwrap().text;
    let renamed = Edit::Rename(Named::Replica, 0, "pod".into())
        .apply(text)
        .unwrap();
    let (prose, data) = text.split_once("defaults:").unwrap();
    assert_eq!(
        renamed,
        format!("{prose}defaults:{}", data.replace("vllm-0", "pod"))
    );
    assert_eq!(evaluate(&renamed).diagnostics, []);
}

#[test]
fn nothing_of_a_removed_replica_or_segment_is_left() {
    for example in examples() {
        let forms = view(&query(example.text())).forms.unwrap();
        for replica in &forms.replicas.shown {
            let edited = Edit::Discard(Named::Replica, replica.position, replica.id.clone())
                .apply(example.text())
                .unwrap();
            assert!(!lanes(&edited).concat().contains(&replica.id), "{edited}");
            let mut data = to_json(&edited).unwrap().pop().unwrap();
            data["description"].take();
            assert!(
                !data.to_string().contains(&json!(replica.id).to_string()),
                "{edited}"
            );
        }
        // One with an anchor in it is refused, as others lean on it.
        for at in (0..forms.segments.count).filter(|_| !example.text().contains("- &")) {
            let edited = Edit::Discard(Named::Segment, at, forms.segments.shown[at].name.clone())
                .apply(example.text())
                .unwrap();
            assert_eq!(lanes(&edited).len(), lanes(example.text()).len());
        }
    }
}

#[test]
fn a_name_that_is_taken_or_empty_is_refused_in_words() {
    let text = scenario("replicas: [{id: x}, {id: y}]\nsteps: [{report: {replicaId: z}}]");
    for (named, new) in [
        (Named::Segment, "b"),
        (Named::Replica, "y"),
        (Named::Replica, "z"),
    ] {
        let reason = Edit::Rename(named, 0, new.into()).apply(&text).unwrap_err();
        assert!(reason.contains(&format!("`{new}`")), "{reason}");
    }
    assert!(
        Edit::Rename(Named::Segment, 0, " ".into())
            .apply(&text)
            .is_err()
    );
}

fn expecting(text: &str, step: usize) -> String {
    let mut query = query(text);
    query.viewpoint.step = Some(step);
    let lanes = view(&query).outcome.unwrap().lanes.unwrap();
    Edit::Expect(lanes).apply(text).unwrap()
}

#[test]
fn the_forms_alone_make_a_case_from_nothing() {
    let root = Place::of(Kind::Scenario);
    let name = |place: Place, words: &str| Edit::Set(place, Entry::Name(words.into()));
    let edits = [
        name(root.key("title"), "Why: no #1?"),
        name(root.key("description"), "Two\nlines"),
        name(root.key("defaults").key("tenantId"), "t"),
        name(root.key("defaults").key("modelId"), "m"),
        name(root.key("defaults").key("hashScheme"), "s"),
        Edit::AddSegment,
        Edit::AddReplica,
        Edit::AddLookup,
        Edit::AddLookup,
        Edit::Remove(root.key("steps").item(0)),
    ];
    let text = edits
        .iter()
        .fold(String::new(), |text, edit| edit.apply(&text).unwrap());
    let text = expecting(&text, 0);
    let data = to_json(&text).unwrap().pop().unwrap();
    assert_eq!(
        [
            &data["title"],
            &data["description"],
            &data["steps"][0]["expect"]["reasonCode"]
        ],
        ["Why: no #1?", "Two\nlines", "PREFIX_MATCH"]
    );
    assert_eq!(
        (lanes(&text), evaluate(&text).diagnostics),
        (vec![vec!["vllm-0".to_owned()]], vec![])
    );
}

#[test]
fn expecting_the_present_answer_always_passes() {
    for example in examples() {
        let mut text = Edit::AddReplica.apply(example.text()).unwrap();
        for lookup in evaluate(&text).lookups {
            text = expecting(&text, lookup.step);
        }
        let failed = evaluate(&text)
            .diagnostics
            .into_iter()
            .find(|found| found.code == cpol_core::Code::ExpectationFailed);
        assert_eq!(failed, None, "{text}");
    }
}

fn copied(text: &str) -> Result<String, String> {
    let form = view(&query(text)).forms.unwrap().policy.unwrap();
    manifest(text, &form.policy)
}

#[test]
fn the_manifest_to_copy_passes_admission_even_if_the_text_slipped_past() {
    let text = policy("{routingFloorScore: '-1', strategy: {requireChain: yes}}")
        .replace("name: p", "name: 'no'");
    let checked = check(&source(&copied(&text).unwrap()));
    assert_eq!((checked.ok, &*checked.objects[0].name), (true, "no"));
}

#[test]
fn the_manifest_keeps_its_metadata_and_needs_only_itself_to_be_right() {
    let labelled = policy("{eviction: LFU}").replace(
        "name: p",
        "name: p, labels: {team: a}, annotations: {why: '1'}",
    );
    let data = to_json(&copied(&(labelled + &scenario("steps: 5"))).unwrap()).unwrap();
    assert_eq!(
        data[0]["metadata"],
        json!({"name": "p", "namespace": "t", "labels": {"team": "a"}, "annotations": {"why": "1"}})
    );
    assert!(copied(&policy("{eviction: FIFO}")).is_err());
}
