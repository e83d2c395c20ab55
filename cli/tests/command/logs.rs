//! The flags that say how a log is read, and what is printed of it.

use serde_json::Value;

use crate::{cpol, policy, write};

fn saved(name: &str) -> String {
    format!("{}/../tests/logs/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn replay(flags: &[&str]) -> Value {
    cpol(&[&["replay", "--json", "-"], flags].concat(), &policy("{}")).json()
}

#[test]
fn several_files_are_one_log() {
    let [clean, old, new] = ["clean.jsonl", "rotated-1.jsonl", "rotated-2.jsonl"].map(saved);
    let whole = &replay(&["--trace", &clean])["summary"];
    assert_eq!(whole["requests"], 9);
    assert_eq!(
        &replay(&["--trace", &new, "--trace", &old])["summary"],
        whole
    );
    let shared = cpol(&["trace", &old, &new], "").out;
    assert_eq!(shared.lines().count(), 9);
    assert_eq!(shared, cpol(&["trace", &clean], "").out);
}

#[test]
fn the_flags_in_a_refusal_read_the_log() {
    let folder = tempfile::tempdir().unwrap();
    let clean = std::fs::read_to_string(saved("clean.jsonl")).unwrap();
    let nested = |line| format!("{{\"call\": {line}}}\n");
    let text: String = clean.lines().map(nested).collect();
    let log = write(folder.path(), "own.log", &text);
    let refused = replay(&["--trace", &log]);
    let help = refused["diagnostics"][0]["help"].as_str().unwrap();
    let advice = help.split('`').find(|it| it.starts_with("--log-field"));
    let mut flags = vec!["--trace", &log];
    flags.extend(advice.unwrap().split(' '));
    assert_eq!(
        replay(&flags)["summary"],
        replay(&["--trace", &saved("clean.jsonl")])["summary"]
    );
    let misspelt = cpol(&["prompts", "--log-field", "tiem=a", &log], "");
    assert!(misspelt.status == 2 && misspelt.err.contains("time"));
}

#[test]
fn other_models_are_warned_of_until_the_fleets_own_is_named() {
    let log = saved("three-models.jsonl");
    let named = ["--model", "house", "--adapter", "house-legal"];
    let warns_of_models = |flags: &[&str]| {
        let result = replay(&[&["--trace", &log], flags].concat());
        let mut all = result["diagnostics"].as_array().unwrap().iter();
        let warns = all.any(|it| it["code"] == "other-models" && it["severity"] == "warning");
        (result["summary"]["requests"].as_u64().unwrap(), warns)
    };
    assert_eq!(warns_of_models(&[]), (5, true));
    assert_eq!(warns_of_models(&named), (7, false));
}

#[test]
fn text_is_printed_only_as_excerpts_and_the_rest_of_a_row_never() {
    let log = saved("private-fields.jsonl");
    let commands: [(&[&str], bool); 6] = [
        (&["replay"], false),
        (&["replay", "--json"], false),
        (&["replay", "--json", "--excerpts"], true),
        (&["sweep", "--json", "--field", "eviction"], false),
        (&["tune", "--json"], false),
        (&["tune"], false),
    ];
    for (command, has_text) in commands {
        let ran = cpol(&[command, &["--trace", &log, "-"]].concat(), &policy("{}"));
        let printed = ran.out + &ran.err;
        assert_eq!(ran.status, 0, "{command:?}: {printed}");
        assert_eq!(printed.contains("near the"), has_text, "{command:?}");
        assert!(!printed.contains("not-for-output"), "{command:?}");
    }
}
