//! Controls edit the text in place.

use cpol_core::report::{Field, Kind};
use cpol_session::Query;
use cpol_session::edit::{Edit, Entry, Named, Place};
use cpol_tests::{evaluate, examples, policy, scenario, to_json, view};
use serde_json::{Value, json};

const HEAD: &str = "apiVersion: inferencecache.io/v1alpha1\nkind: CachePolicy\nmetadata: {name: \
     p, namespace: t}\n";

fn set_policy(text: &str, field: Field, value: &str) -> String {
    let target = evaluate(&(policy("{}") + &scenario("steps: [{lookup: {}}]"))).lookups[0]
        .policy
        .clone()
        .unwrap();
    Edit::Policy(target, field, value.to_owned())
        .apply(text)
        .unwrap()
}

#[test]
fn a_policy_value_is_spliced_and_comments_stay() {
    use Field::*;
    for (before, field, value, after) in [
        (
            "spec:\n  eviction: LRU   # why\n",
            Eviction,
            "LFU",
            "spec:\n  eviction: LFU   # why\n",
        ),
        (
            "spec:\n  eviction: LRU # é\n# end\n",
            RoutingFloorScore,
            "5",
            "spec:\n  eviction: LRU # é\n  routingFloorScore: \"5\"\n# end\n",
        ),
        (
            "spec: {} # all defaults\n",
            RequireChain,
            "true",
            "spec: # all defaults\n  strategy:\n    requireChain: true\n",
        ),
        (
            "spec: {eviction: LFU,}",
            EvictionTtl,
            "2h",
            "spec: {eviction: LFU, evictionTTL: 2h,}",
        ),
        (
            "spec:\n  evictionTTL: # later\n",
            EvictionTtl,
            "2h",
            "spec:\n  evictionTTL: 2h # later\n",
        ),
        (
            "spec:\n  evictionTTL: '1h' # why\n  eviction: LFU\n",
            EvictionTtl,
            "",
            "spec:\n  evictionTTL: # why\n  eviction: LFU\n",
        ),
        (
            "spec:\n  eviction: LFU # why\n",
            Eviction,
            "",
            "spec:\n  eviction: # why\n",
        ),
        ("spec:\n  eviction: LFU\n", Eviction, "", "spec: {}\n"),
        (
            "spec: {}",
            RoutingFloorScore,
            "\"0.2\"",
            "spec:\n  routingFloorScore: \"0.2\"",
        ),
        (
            "spec: {}",
            MinimumMatchedTokens,
            "024",
            "spec:\n  minimumMatchedTokens: 24",
        ),
        (
            "spec:\n  routingFloorScore: |-\n    0.5\n  eviction: LFU\n",
            RoutingFloorScore,
            "1",
            "spec:\n  routingFloorScore: \"1\"\n  eviction: LFU\n",
        ),
        (
            "spec:\n  <<: {eviction: LFU}\n",
            Eviction,
            "LRU",
            "spec:\n  <<: {eviction: LFU}\n  eviction: LRU\n",
        ),
        (
            "spec: {}",
            MinimumMatchedTokens,
            "a: #b",
            "spec:\n  minimumMatchedTokens: \"a: #b\"",
        ),
    ] {
        assert_eq!(
            set_policy(&format!("{HEAD}{before}"), field, value),
            format!("{HEAD}{after}")
        );
    }
}

#[test]
fn a_policy_is_added_where_there_is_none() {
    let result = evaluate(&set_policy(
        &scenario("steps: [{lookup: {}}]"),
        Field::Eviction,
        "LFU",
    ));
    assert_eq!(json!(result.objects[0].spec)["eviction"], "LFU");
    assert_eq!((result.lookups.len(), result.diagnostics.len()), (1, 0));
}

#[test]
fn a_shared_value_is_copied_before_it_is_changed() {
    let text =
        scenario("replicas:\n- {id: x, holds: &held [{prompt: [a]}]}\n- {id: y, holds: *held}");
    let place = Place::of(Kind::Scenario)
        .key("replicas")
        .item(1)
        .key("holds")
        .item(0)
        .key("age");
    let edited = Edit::Set(place, Entry::Text("5m".into()))
        .apply(&text)
        .unwrap();
    assert_eq!(edited, text.replace("*held", "[{prompt: [a], age: 5m}]"));
}

/// Each edit, beside what it must do to the Scenario as data.
fn edits(scenario: &Value, position: impl Fn(&str) -> usize) -> Vec<(Edit, Value)> {
    let replicas = Place::of(Kind::Scenario).key("replicas");
    let count = scenario["replicas"].as_array().unwrap().len();
    let changed = |change: &dyn Fn(&mut Value)| {
        let mut copy = scenario.clone();
        change(&mut copy);
        copy
    };
    let remove = |at: usize| {
        (
            Edit::Remove(replicas.item(at)),
            changed(&|it| drop(it["replicas"].as_array_mut().unwrap().remove(at))),
        )
    };
    let first_prompt = replicas.item(0).key("holds").item(0).key("prompt");
    let set = |place, text: &str| Edit::Set(place, Entry::Text(text.to_owned()));
    let segment = scenario["replicas"][0]["holds"][0]["prompt"][0].clone();
    let renamed = scenario
        .to_string()
        .replace(&format!("{segment}"), "\"no, 1\"");
    vec![
        remove(0),
        remove(count - 1),
        (
            set(replicas.item(0).key("pressure"), "0.25"),
            changed(&|it| it["replicas"][0]["pressure"] = json!(0.25)),
        ),
        (
            set(replicas.item(0).key("id"), "007"),
            changed(&|it| it["replicas"][0]["id"] = json!("007")),
        ),
        (
            set(replicas.item(0).key("id"), ""),
            changed(&|it| drop(it["replicas"][0].as_object_mut().unwrap().remove("id"))),
        ),
        (
            Edit::Remove(first_prompt.item(0)),
            changed(&|it| {
                drop(
                    it["replicas"][0]["holds"][0]["prompt"]
                        .as_array_mut()
                        .unwrap()
                        .remove(0),
                );
            }),
        ),
        (
            Edit::Set(first_prompt.item(9), Entry::Name("1".into())),
            changed(&|it| {
                it["replicas"][0]["holds"][0]["prompt"]
                    .as_array_mut()
                    .unwrap()
                    .push(json!("1"));
            }),
        ),
        (
            set(
                Place::of(Kind::Scenario)
                    .key("server")
                    .key("ranker")
                    .key("sloTightBias"),
                "2",
            ),
            changed(&|it| it["server"]["ranker"]["sloTightBias"] = json!(2)),
        ),
        (
            Edit::Rename(
                Named::Segment,
                position(segment.as_str().unwrap()),
                "no, 1".into(),
            ),
            serde_json::from_str(&renamed).unwrap(),
        ),
    ]
}

#[test]
fn edits_mean_the_same_in_every_style() {
    let read = |text: &str| to_json(text).unwrap().pop().unwrap();
    for example in examples() {
        let data = read(example.text());
        let (block, json) = (serde_yaml::to_string(&data).unwrap(), format!("{data:#}"));
        for text in [example.text(), &block, &json, &data.to_string()] {
            let forms = view(&Query {
                text: text.to_owned(),
                ..Query::default()
            })
            .forms
            .unwrap();
            let position = |name: &str| {
                forms
                    .segments
                    .shown
                    .iter()
                    .position(|it| it.name == name)
                    .unwrap()
            };
            for (edit, expected) in edits(&data, position) {
                let edited = edit
                    .apply(text)
                    .unwrap_or_else(|_| panic!("{edit:?} was refused on\n{text}"));
                assert_eq!(read(&edited), expected, "{edit:?} gave\n{edited}");
                assert!(
                    matches!(edit, Edit::Remove(_))
                        || edited.matches('#').count() == text.matches('#').count()
                );
                assert!(
                    text != json || serde_json::from_str::<Value>(&edited).is_ok(),
                    "{edited}"
                );
            }
            let grown = [
                Edit::AddSegment,
                Edit::AddReplica,
                Edit::DuplicateReplica(0),
                Edit::AddHold(1),
                Edit::AddLookup,
            ]
            .iter()
            .fold(text.to_owned(), |text, edit| edit.apply(&text).unwrap());
            let (before, after) = (evaluate(text), evaluate(&grown));
            assert_eq!(after.lookups.len(), before.lookups.len() + 1);
            assert_eq!(
                read(&grown)["replicas"].as_array().unwrap().len(),
                data["replicas"].as_array().unwrap().len() + 2
            );
        }
    }
}

#[test]
fn text_that_is_not_yaml_is_left_alone() {
    assert!(Edit::AddReplica.apply("a: [").is_err());
}

#[test]
fn a_comment_stays_with_what_it_is_about() {
    const HEAD: &str = "apiVersion: cpol/v1\nkind: Scenario\n";
    let replicas =
        "replicas:\n  # first\n  - id: x # cold\n  # second\n  - id: y # warm\n# next\nsteps: []\n";
    for (before, edit, after) in [
        (
            "segments: {a: 1} # in tokens\n",
            Edit::AddSegment,
            "segments: {a: 1, segment0: 256} # in tokens\n",
        ),
        (
            "segments:\n  a: 1 # short\n# next\nsteps: []\n",
            Edit::AddSegment,
            "segments:\n  a: 1 # short\n  segment0: 256\n# next\nsteps: []\n",
        ),
        (
            "segments: {\n  a: 1 # short\n  }\n",
            Edit::AddSegment,
            "segments: {\n  a: 1, # short\n  segment0: 256\n  }\n",
        ),
        (
            replicas,
            Edit::Discard(Named::Replica, 0, "x".into()),
            "replicas:\n  # second\n  - id: y # warm\n# next\nsteps: []\n",
        ),
        (
            replicas,
            Edit::Discard(Named::Replica, 1, "y".into()),
            "replicas:\n  # first\n  - id: x # cold\n# next\nsteps: []\n",
        ),
    ] {
        assert_eq!(
            edit.apply(&format!("{HEAD}{before}")).unwrap(),
            format!("{HEAD}{after}")
        );
    }
}
