//! `cpol prompts`, `cpol trace`, and logs in a replay.

use serde_json::{Value, json};

use crate::{cpol, write};

fn request(system: &str) -> Value {
    let rules = "Name the depot that holds the parcel, and never promise a day of delivery.";
    json!({"messages": [
        {"role": "system", "content": format!("{system} {rules} {rules}")},
        {"role": "user", "content": "Where is it?"},
    ]})
}

fn log(requests: u64) -> String {
    let row =
        |at| json!({"ts": 1_767_225_600 + at, "body": request(&format!("It is 09:{at:02}."))});
    (0..requests).fold(String::new(), |log, at| log + &row(at).to_string() + "\n")
}

#[test]
fn two_requests_are_shown_where_they_part_and_stay_text() {
    let folder = tempfile::tempdir().unwrap();
    let [monday, friday] = ["Monday", "Friday"].map(|day| {
        let body = request(&format!("\u{1b}[2J\u{202e} It is {day}."));
        write(folder.path(), day, &body.to_string())
    });
    let ran = cpol(&["prompts", &monday, &friday], "");
    assert_eq!(ran.status, 0);
    for words in [
        "⟦ Monday⟧",
        "⟦ Friday⟧",
        "┊1┊",
        "(estimated)",
        "fix: Move the date to the end",
    ] {
        assert!(ran.out.contains(words), "{words}: {}", ran.out);
    }
    let as_json = cpol(
        &["prompts", "--json", "--block-size", "4", &monday, &friday],
        "",
    );
    assert!(
        ![&ran.out, &as_json.out]
            .iter()
            .any(|out| out.contains(['\u{1b}', '\u{202e}']))
    );
    let result = as_json.json();
    let (first, closest) = (&result["prompts"][0], &result["prompts"][1]["closest"]);
    let number = |key: &str| closest[key].as_u64().unwrap();
    assert_eq!((&result["ok"], first.get("closest")), (&json!(true), None));
    assert_eq!(
        (&closest["cause"], &closest["path"]),
        (&json!("date"), &json!("messages[0].content"))
    );
    assert_eq!(number("sharedBlocks"), number("sharedTokens") / 4);
    let tokens = first["tokenIds"].as_array().unwrap().len() as u64;
    assert_eq!(number("sharedTokens") + number("recoverableTokens"), tokens);
}

#[test]
fn a_log_is_summed_up_by_its_breakers() {
    let ran = cpol(&["prompts", "-"], &log(30));
    assert!(ran.out.starts_with("30 requests with"), "{}", ran.out);
    let replayed = cpol(&["replay", "--trace", "-"], &log(30));
    assert!(
        replayed
            .out
            .starts_with("Request log (tokens estimated): 30 requests")
    );
    for out in [ran.out, replayed.out] {
        assert!(
            out.contains("a date or time  messages[0].content  29"),
            "{out}"
        );
    }
}

#[test]
fn bad_requests_fail_with_whole_json() {
    let image = r#"{"messages": [{"role": "user", "content": [{"type": "image_url"}]}]}"#;
    let ran = cpol(&["prompts", "--json", "-"], image);
    assert_eq!((ran.status, &ran.json()["ok"]), (1, &json!(false)));
    assert_eq!(
        ran.json()["diagnostics"][0]["path"],
        "messages[0].content[0]"
    );
    let missing = cpol(&["prompts", "--json", "no-such-file"], "");
    assert_eq!((missing.status, &*missing.out), (2, ""));
}

#[test]
fn a_log_is_written_as_a_trace_that_replays() {
    let ran = cpol(&["trace", "-"], &log(3));
    assert!(
        ran.out
            .lines()
            .nth(2)
            .unwrap()
            .starts_with(r#"{"timestamp": 2000, "#)
    );
    assert!(ran.err.contains("estimated") && ran.err.contains("times in s (worked out)"));
    let replayed = cpol(&["replay", "--json", "--trace", "-"], &ran.out).json();
    assert_eq!(replayed["analysis"]["traces"][0]["blockSize"], 16);
}

#[test]
fn a_scenario_finds_its_tokenizer_beside_it_unless_the_flag_gives_one() {
    let folder = tempfile::tempdir().unwrap();
    let model = json!({"type": "WordLevel", "unk_token": "?", "vocab": {"?": 0}});
    let splitting =
        |kind: &str| json!({"pre_tokenizer": {"type": kind}, "model": model}).to_string();
    write(folder.path(), "words.json", &splitting("WhitespaceSplit"));
    let marks = write(folder.path(), "marks.json", &splitting("Whitespace"));
    let scenario = |name: &str| {
        let text = json!({
            "apiVersion": "cpol/v1", "kind": "Scenario", "tokenizer": name,
            "segments": {"a": {"prompt": "Well, where is it?"}},
            "steps": [{"lookup": {"prompt": ["a"]}}],
        });
        write(folder.path(), "case.json", &text.to_string())
    };
    let tokens = |flags: &[&str]| {
        let ran = cpol(
            &[&["eval", "--json", &scenario("words.json")], flags].concat(),
            "",
        );
        ran.json()["lookups"][0]["request"]["segments"][0]["tokens"].clone()
    };
    assert_eq!([tokens(&[]), tokens(&["--tokenizer", &marks])], [4, 6]);
    let ran = cpol(&["eval", "--json", &scenario("./absent")], "");
    assert_eq!(
        (ran.status, &ran.json()["diagnostics"][0]["path"]),
        (1, &json!("tokenizer"))
    );
}

#[test]
fn each_team_gets_a_note_that_quotes_prompts_only_if_asked() {
    let row = |at: u64| {
        let team = ["search", "billing"][at as usize % 2];
        let body = request(&format!("It is 09:{at:02}. You answer for {team}."));
        json!({"ts": 1_767_225_600 + at, "team": team, "body": body}).to_string() + "\n"
    };
    let log: String = (0..12).map(row).collect();
    let note = |more: &[&str]| {
        cpol(
            &[
                &["prompts", "--by", "team", "--format", "markdown", "-"],
                more,
            ]
            .concat(),
            &log,
        )
        .out
    };
    let plain = note(&[]);
    for words in [
        "## For `search`",
        "## For `billing`",
        "### A date or time, in `messages[0].content`",
        "unlimited cache",
    ] {
        assert!(plain.contains(words), "{words}: {plain}");
    }
    assert!(!plain.contains("depot") && note(&["--excerpts"]).contains("depot"));
}
