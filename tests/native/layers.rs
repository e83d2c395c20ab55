//! The direction of dependencies, and what the embed leaves out.

use std::process::Command;

use cpol_tests::repository;

/// Each crate, with those of the workspace that it may reach besides the ones that they reach.
const LAYERS: [(&str, &[&str]); 26] = [
    ("cpol-base", &[]),
    ("cpol-server", &["cpol-base"]),
    ("cpol-sim", &["cpol-server"]),
    ("cpol-syntax", &["cpol-base"]),
    ("cpol-prompt", &["cpol-syntax"]),
    ("cpol-tokenizer", &["cpol-prompt"]),
    ("cpol-input", &["cpol-sim", "cpol-prompt"]),
    ("cpol-explain", &["cpol-input"]),
    ("cpol-traffic", &["cpol-sim", "cpol-prompt"]),
    ("cpol-hardware", &["cpol-input"]),
    (
        "cpol-fleet",
        &["cpol-explain", "cpol-traffic", "cpol-hardware"],
    ),
    ("cpol-tune", &["cpol-fleet"]),
    ("cpol-cluster", &["cpol-explain", "cpol-hardware"]),
    (
        "cpol-core",
        &["cpol-tune", "cpol-cluster", "cpol-tokenizer"],
    ),
    ("cpol-wasm", &["cpol-core", "cpol-picture"]),
    ("cpol-hub", &["cpol-base"]),
    ("cpol", &["cpol-core", "cpol-hub", "cpol-picture"]),
    ("cpol-session", &["cpol-explain"]),
    ("cpol-model", &["cpol-session", "cpol-tune", "cpol-cluster"]),
    ("cpol-ui", &["cpol-session"]),
    ("cpol-picture", &["cpol-ui"]),
    ("cpol-embed", &["cpol-ui"]),
    ("cpol-embed-requests", &["cpol-embed", "cpol-tokenizer"]),
    ("cpol-page", &["cpol-ui", "cpol-model"]),
    ("cpol-worker", &["cpol-model"]),
    ("cpol-tokens", &["cpol-tokenizer"]),
];

/// The names that `cargo tree` prints.
fn tree(arguments: &[&str]) -> Vec<String> {
    let output = Command::new(env!("CARGO"))
        .args(["tree", "--locked", "--edges", "normal", "--prefix", "none"])
        .args(["--target", "wasm32-unknown-unknown"])
        .args(arguments)
        .current_dir(repository())
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let lines = String::from_utf8(output.stdout).unwrap();
    lines
        .lines()
        .filter_map(|line| Some(line.split_once(' ')?.0.to_owned()))
        .collect()
}

fn may_reach(from: &str, to: &str) -> bool {
    let (_, below) = LAYERS.iter().find(|(name, _)| *name == from).unwrap();
    from == to || below.iter().any(|next| may_reach(next, to))
}

#[track_caller]
fn assert_lacks(package: &str, unwanted: &[&str]) {
    let reached = tree(&["--package", package]);
    assert!(reached.len() > 1, "{package} reaches nothing");
    assert_eq!(
        reached.iter().find(|name| unwanted.contains(&&***name)),
        None,
        "in {package}"
    );
}

#[test]
fn every_crate_has_a_layer_and_reaches_only_those_below_it() {
    let tools = ["cpol-tests", "cpol-types"];
    let mut members = tree(&["--workspace", "--depth", "0"]);
    members.retain(|member| !tools.contains(&&**member));
    assert_eq!(members.len(), LAYERS.len(), "{members:?}");
    for member in &members {
        for reached in tree(&["--package", member])
            .iter()
            .filter(|name| name.starts_with("cpol"))
        {
            assert!(may_reach(member, reached), "{member} reaches {reached}");
        }
    }
}

#[test]
fn the_embed_has_neither_the_replay_nor_a_tokenizer() {
    assert_lacks(
        "cpol-embed",
        &["cpol-fleet", "cpol-traffic", "tokenizers", "minijinja"],
    );
}

#[test]
fn the_simulator_and_its_server_know_no_yaml_and_the_logic_no_browser() {
    assert_lacks("cpol-sim", &["saphyr-parser", "serde_yaml", "serde_json"]);
    // The tokenizer's library asks JavaScript for the seeds of its hash maps.
    assert_lacks("cpol-core", &["web-sys", "yew", "gloo"]);
    assert_lacks("cpol-model", &["wasm-bindgen", "web-sys", "yew", "gloo"]);
}

/// This one is held by compiling.
const _: fn() = || {
    fn crosses_threads<T: Send + Sync>() {}
    crosses_threads::<cpol_input::program::Program>();
    crosses_threads::<cpol_fleet::Plan>();
    crosses_threads::<cpol_server::Server<cpol_server::hash::WireHash>>();
};
