//! The command, run as a user runs it.
#![cfg(test)]

#[path = "command/fleet.rs"]
mod fleet;
#[path = "command/gate.rs"]
mod gate;
#[path = "command/incident.rs"]
mod incident;
#[path = "command/logs.rs"]
mod logs;
#[path = "command/picture.rs"]
mod picture;
#[path = "command/prompts.rs"]
mod prompts;
#[path = "command/tuning.rs"]
mod tuning;

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;

const FOUR_FATES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../scenarios/four-fates.yaml");

struct Ran {
    status: i32,
    out: String,
    err: String,
}

impl Ran {
    fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }
}

fn command(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cpol"));
    command
        .args(arguments)
        .env_remove("NO_COLOR")
        .env_remove("CLICOLOR_FORCE");
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

fn run(command: &mut Command, input: &str) -> Ran {
    let mut child = command.spawn().unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(input.as_bytes())
        .unwrap();
    let output = child.wait_with_output().unwrap();
    Ran {
        status: output.status.code().unwrap(),
        out: String::from_utf8(output.stdout).unwrap(),
        err: String::from_utf8(output.stderr).unwrap(),
    }
}

fn cpol(arguments: &[&str], input: &str) -> Ran {
    run(&mut command(arguments), input)
}

fn policy(spec: &str) -> String {
    format!(
        "apiVersion: inferencecache.io/v1alpha1\nkind: CachePolicy\nmetadata: {{name: p, \
         namespace: serving}}\nspec: {spec}\n"
    )
}

fn write(folder: &Path, name: &str, text: &str) -> String {
    std::fs::write(folder.join(name), text).unwrap();
    folder.join(name).display().to_string()
}

#[test]
fn eval_prints_the_verdict_and_the_lanes() {
    let ran = cpol(&["eval", FOUR_FATES], "");
    assert_eq!((ran.status, &*ran.err), (0, ""));
    for words in [
        "PREFIX_MATCH → vllm-0",
        "dropped at minimumMatchedTokens: 48 < 64",
        "dropped at freshness",
        "Set `minimumMatchedTokens` to 48.",
    ] {
        assert!(ran.out.contains(words), "{words} is not in\n{}", ran.out);
    }
    let printed = cpol(&["eval", "--json", FOUR_FATES], "").json();
    assert_eq!(printed["lookups"][0]["candidates"][3]["droppedAt"], "scope");
}

#[test]
fn check_underlines_the_span() {
    let ran = cpol(&["check", "-"], &policy("{evictionTTL: 1d}"));
    assert_eq!(ran.status, 1);
    assert!(
        ran.err.contains("<stdin>:4:21")
            && ran
                .err
                .contains("4 | spec: {evictionTTL: 1d}\n  |                     ^^\n"),
        "{}",
        ran.err
    );
    let json = cpol(&["check", "--json", "-"], &policy("{}")).json();
    assert_eq!(
        json.as_object().unwrap().keys().collect::<Vec<_>>(),
        ["diagnostics", "objects", "ok"]
    );
}

#[test]
fn wrong_usage_and_unreadable_files_exit_with_2() {
    for arguments in [
        &["eval"][..],
        &["frobnicate"],
        &["check", "no-such-file.yaml"],
        &["replay", "--trace", "no-such-file.jsonl"],
    ] {
        assert_eq!(cpol(arguments, "").status, 2);
    }
}

#[test]
fn resolve_shows_sources_and_shadowed_policies() {
    let ran = cpol(
        &["resolve", "-"],
        &format!(
            "{}---\n{}",
            policy("{eviction: LFU}"),
            policy("{}").replace("name: p", "name: q")
        ),
    );
    let words: Vec<String> = ran
        .out
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect();
    for line in [
        "eviction LFU written",
        "evictionTTL 30m default",
        "shadowed, with no effect: q",
    ] {
        assert!(words.contains(&line.to_owned()), "{}", ran.out);
    }
}

#[test]
fn test_runs_folders_against_their_own_policy_or_a_manifest() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().to_str().unwrap();
    write(
        folder.path(),
        "other.yaml",
        "{apiVersion: v1, kind: ConfigMap}",
    );
    let nothing = cpol(&["test", path], "");
    assert!(nothing.status == 1 && nothing.err.contains("nothing to test"));

    write(
        folder.path(),
        "a.yml",
        &std::fs::read_to_string(FOUR_FATES).unwrap(),
    );
    assert!(
        cpol(&["test", path], "")
            .out
            .ends_with("5 passed, 0 failed\n")
    );
    let failed = cpol(
        &["test", "--policy", "-", path],
        &policy("{minimumMatchedTokens: 16}"),
    );
    assert_eq!(failed.status, 1);
    assert!(
        failed
            .err
            .contains("expected `vllm-1` to be dropped at minimumMatchedTokens, but it is offered"),
        "{}",
        failed.err
    );
}

#[test]
fn diff_shows_each_replica_that_changes() {
    let folder = tempfile::tempdir().unwrap();
    let new = write(
        folder.path(),
        "new.yaml",
        &policy("{minimumMatchedTokens: 48}"),
    );
    let ran = cpol(&["diff", "-", &new, FOUR_FATES], &policy("{}"));
    assert!(
        ran.out.contains("minimumMatchedTokens 64 → 48")
            && ran
                .out
                .contains("vllm-1  was dropped at minimumMatchedTokens  now offered at 16"),
        "{}",
        ran.out
    );
    assert_eq!(
        cpol(&["diff", "--json", &new, &new, FOUR_FATES], "").json()["files"][0]["lookups"],
        serde_json::json!([])
    );
}

#[test]
fn replay_and_sweep_read_a_trace() {
    let trace =
        "{\"timestamp\": 0, \"input_length\": 512, \"output_length\": 1, \"hash_ids\": [1]}\n"
            .repeat(10);
    assert_eq!(
        cpol(&["replay", "--json", "--trace", "-"], &trace).json()["summary"]["reusedTokens"],
        // Two engines get a second request, whose last block is computed again.
        2 * 496
    );
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "batch", &trace);
    let neighbour = format!("batch={}", folder.path().join("batch").display());
    let printed = cpol(
        &["replay", "--trace", "-", "--tenant-trace", &neighbour],
        &trace,
    )
    .out;
    for words in [
        "one unlimited cache  90.0%",
        "first token",
        "real GPUs",
        "batch/replica-7",
        "(worked out)",
    ] {
        assert!(printed.contains(words), "{printed}");
    }
    assert_eq!(
        cpol(&["replay", "--trace", "-", "--tenant-trace", "batch"], "").status,
        2
    );
    let swept = cpol(
        &[
            "sweep",
            "--field",
            "evictionTTL",
            "--values",
            "1m,2h",
            "--csv",
            "--trace",
            "-",
        ],
        &trace,
    );
    assert_eq!(
        swept
            .out
            .lines()
            .map(|line| line.split(',').next().unwrap())
            .collect::<Vec<_>>(),
        ["evictionTTL", "1m", "2h"]
    );
}

#[test]
fn version_names_the_server_and_help_has_examples() {
    assert!(
        cpol(&["--version"], "")
            .out
            .contains("inference-cache 77e7298")
    );
    assert!(cpol(&["--help"], "").out.contains("Examples:"));
}

#[test]
fn no_color_wins_and_input_cannot_drive_the_terminal() {
    let coloured = |no_color: &str| {
        run(
            command(&["eval", FOUR_FATES])
                .env("CLICOLOR_FORCE", "1")
                .env("NO_COLOR", no_color),
            "",
        )
        .out
        .contains('\x1b')
    };
    assert!(coloured("") && !coloured("1"));
    let text = r#"{apiVersion: cpol/v1, kind: Scenario,
        replicas: [{id: "\e[2J"}], steps: [{lookup: {}}]}"#;
    assert!(
        !run(command(&["eval", "-"]).env("CLICOLOR_FORCE", "1"), text)
            .out
            .contains("\x1b[2J")
    );
}

#[test]
fn a_closed_pipe_is_not_an_error() {
    let mut child = command(&["eval", "-"]).spawn().unwrap();
    drop(child.stdout.take());
    child
        .stdin
        .take()
        .unwrap()
        .write_all(&std::fs::read(FOUR_FATES).unwrap())
        .unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(
        (output.status.code(), &output.stderr[..]),
        (Some(0), &b""[..])
    );
}

#[test]
fn no_name_or_text_reaches_the_terminal_raw() {
    const ARMED: &str = "a\u{1b}]0;b\u{9b}\u{202e}c";
    let folder = tempfile::tempdir().unwrap();
    let scenario = "{apiVersion: cpol/v1, kind: Scenario, replicas: [{id: \"x\u{202e}\"}], \
                    steps: [{lookup: {}, expect: {reasonCode: TIMEOUT}}]}";
    let file = write(folder.path(), &format!("{ARMED}.yaml"), scenario);
    let (missing, flag) = (format!("{file}.gone"), format!("--{ARMED}"));
    for arguments in [
        &["eval", &file][..],
        &["eval", "--json", &file],
        &["test", &file],
        &["check", &missing],
        &["check", &flag],
    ] {
        let ran = run(command(arguments).env("CLICOLOR_FORCE", "1"), "");
        let shown = ran.out + &ran.err;
        let is_armed = shown.contains(['\u{9b}', '\u{202e}']) || shown.contains("\u{1b}]");
        assert!(shown.contains("]0;b") && !is_armed, "{shown:?}");
    }
    let json = cpol(&["eval", "--json", &file], "").json();
    assert_eq!(
        json["lookups"][0]["candidates"][0]["replicaId"],
        "x\u{202e}"
    );
}
