//! Today's results against those that the release printed.

use cpol_core::Source;
use serde_json::{Value, json};

/// The manual says that these are for people.
const SENTENCES: [&str; 8] = [
    "message", "help", "summary", "why", "brief", "label", "detail", "text",
];

/// Where `now` has lost or changed something that `released` had.
fn difference(released: &Value, now: &Value, path: &str) -> Option<String> {
    match (released, now) {
        (Value::Object(released), Value::Object(now)) => released.iter().find_map(|(key, old)| {
            let path = format!("{path}.{key}");
            match now.get(key) {
                None => Some(format!("{path} is gone")),
                Some(Value::String(_)) if old.is_string() && SENTENCES.contains(&&**key) => None,
                Some(new) => difference(old, new, &path),
            }
        }),
        (Value::Array(released), Value::Array(now)) if released.len() == now.len() => {
            let mut pairs = released.iter().zip(now).enumerate();
            pairs.find_map(|(at, (old, new))| difference(old, new, &format!("{path}[{at}]")))
        }
        _ => (released != now).then(|| format!("{path} was {released}, and is {now}")),
    }
}

fn run(case: &Value) -> Value {
    let text = |key: &str| case[key].as_str().unwrap();
    let file = |name: &str| Source::new(name, text(name));
    let sources = [file("text")];
    let trace = || cpol_tests::trace(text("trace").as_bytes());
    let mut result = match text("function") {
        "check" => json!(cpol_core::check(&sources)),
        "resolve" => json!(cpol_core::resolve(&sources)),
        "evaluate" => json!(cpol_core::evaluate(&sources)),
        "test" => json!(cpol_core::test(&sources[0], Some(&file("new")))),
        "diff" => json!(cpol_core::diff(&file("old"), &file("new"), &sources[0])),
        "replay" => json!(cpol_core::replay(&sources, &trace(), &mut |_| {})),
        "sweep" => json!(cpol_core::sweep(
            &sources,
            &trace(),
            text("field"),
            &[],
            &mut |_| {}
        )),
        other => panic!("there is no function {other}"),
    };
    if let ("replay" | "sweep", Some(found)) =
        (text("function"), result["diagnostics"].as_array_mut())
    {
        found.retain(|one| one["severity"] != "note");
    }
    // The released result was read from text too, which can round a float's last digit.
    serde_json::from_str(&result.to_string()).unwrap()
}

#[test]
fn every_released_result_keeps_its_keys_and_values() {
    let cases: Vec<&str> = include_str!("results.jsonl").lines().collect();
    assert_eq!(cases.len(), 37);
    for case in cases
        .into_iter()
        .map(|line| serde_json::from_str::<Value>(line).unwrap())
    {
        assert_eq!(
            difference(&case["result"], &run(&case), ""),
            None,
            "in {}",
            case["name"]
        );
    }
}

#[test]
fn the_comparison_forgives_only_new_keys_and_new_words() {
    let released = json!({"why": "old", "list": [{"score": 1}]});
    let differs = |now: Value| difference(&released, &now, "").is_some();
    assert!(!differs(
        json!({"why": "new", "list": [{"score": 1, "more": 2}]})
    ));
    assert!(differs(json!({"why": null, "list": [{"score": 1}]})));
    assert!(differs(json!({"why": "old", "list": [{"score": 2}]})));
    assert!(differs(json!({"why": "old", "list": [{}]})));
    assert!(differs(json!({"why": "old", "list": []})));
}
