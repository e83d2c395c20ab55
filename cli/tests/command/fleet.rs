//! `cpol fleet`, and a fleet's files beside a trace.

use crate::{cpol, write};

fn files() -> [String; 4] {
    [
        "deployment.yaml",
        "cachebackend.yaml",
        "config.json",
        "metrics.txt",
    ]
    .map(|name| format!("{}/../tests/fleet/{name}", env!("CARGO_MANIFEST_DIR")))
}

fn run(words: &[&str], files: &[String]) -> crate::Ran {
    let files = files.iter().map(String::as_str);
    cpol(&words.iter().copied().chain(files).collect::<Vec<_>>(), "")
}

#[test]
fn each_value_is_shown_with_where_it_came_from() {
    let ran = run(&["fleet", "--strict"], &files());
    assert_eq!((ran.status, &*ran.err), (0, ""));
    let has_row =
        |cells: &str| (ran.out.lines()).any(|it| it.split_whitespace().eq(cells.split(' ')));
    assert!(
        has_row("fleet.cacheTokens 304,000 the pod's /metrics"),
        "{}",
        ran.out
    );
    assert!(has_row("fleet.replicas 5 Deployment prod/chat"));
    let listed = cpol(&["fleet", "--list"], "").out;
    assert!(listed.contains("MI300X\n") && listed.contains("Qwen/Qwen3-8B\n"));
}

#[test]
fn a_replay_of_the_printed_yaml_is_the_replay_of_the_files() {
    let folder = tempfile::tempdir().unwrap();
    let printed = write(
        folder.path(),
        "fleet.yaml",
        &run(&["fleet", "--yaml"], &files()).out,
    );
    let log = format!(
        "{}/../tests/logs/three-models.jsonl",
        env!("CARGO_MANIFEST_DIR")
    );
    let summary = |files: &[String]| {
        run(&["replay", "--json", "--trace", &log], files).json()["summary"].take()
    };
    assert_eq!(summary(&files())["requests"], 7);
    assert_eq!(summary(&[printed]), summary(&files()));

    let [short, long] = [&[][..], &["--show-fleet"]]
        .map(|flag| run(&[&["replay", "--trace", &log], flag].concat(), &files()).out);
    assert!(
        short.contains("5 replicas of Qwen/Qwen3-32B on 2 × H100")
            && short.contains("beside what was measured")
    );
    assert_eq!(
        [&short, &long].map(|it| it.contains("fleet.step.pairsPerSecond")),
        [false, true]
    );
}

#[test]
fn no_line_of_a_workload_is_quoted() {
    let deployment = std::fs::read_to_string(&files()[0]).unwrap();
    let eager = deployment.replace(
        "args: [",
        "args: [--api-key, not-for-output, --enforce-eager, ",
    );
    let ran = cpol(&["fleet", "-"], &eager);
    assert!(ran.err.contains("`--enforce-eager`"), "{}", ran.err);
    assert!(!(ran.err + &ran.out).contains("not-for-output"));
}
