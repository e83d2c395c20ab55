//! Completion and hover help. `§` marks the cursor.

use cpol_session::assist::{complete, hover};

fn labels(marked: &str) -> Vec<String> {
    complete(&marked.replace('§', ""), marked.find('§').unwrap())
        .into_iter()
        .map(|suggestion| suggestion.label)
        .collect()
}

#[test]
fn completion_follows_indentation_and_brackets() {
    for (marked, expected) in [
        (
            "kind: CachePolicy\nspec:\n  eviction: LRU\n  §",
            "evictionTTL",
        ),
        (
            "kind: CachePolicy\nspec:\n  strategy:\n    §req",
            "requireChain",
        ),
        ("spec:\n  eviction: §\nkind: CachePolicy", "LFU"),
        (
            "kind: CachePolicy\n---\nkind: Scenario\nsteps:\n- lookup: {slo: {ttftMs: 1}, §",
            "adapterId",
        ),
        (
            "kind: Scenario\nsegments: {system: 1}\nreplicas:\n  - id: a\n    holds:\n      - \
             {prompt: [§",
            "system",
        ),
        (
            "kind: Scenario\nsteps:\n  - apply:\n      kind: CacheTenant\n      spec:\n        §",
            "tenantID",
        ),
        (
            "apiVersion: cpol/v2\nkind: Replay\nevents:\n- {at: 1m, §",
            "scaleTo",
        ),
    ] {
        assert!(
            labels(marked).contains(&expected.to_owned()),
            "{marked}: {:?}",
            labels(marked)
        );
    }
    for marked in [
        "spec: §",
        "spec:\n  # ev§",
        "spec: { # a, ev§",
        "spec:\n  eviction: # L§",
    ] {
        assert_eq!(
            labels(&format!("kind: CachePolicy\n{marked}")),
            [""; 0],
            "{marked}"
        );
    }
}

#[test]
fn completion_offers_only_what_the_version_has() {
    let offers_mode = |version| {
        labels(&format!(
            "apiVersion: cpol/{version}\nkind: Replay\nfleet: {{§"
        ))
        .contains(&"mode".to_owned())
    };
    assert_eq!(["v1", "v2"].map(offers_mode), [false, true]);
}

#[test]
fn hover_describes_keys_and_not_values() {
    let text = "kind: CachePolicy\nspec: {evictionTTL: evictionTTL}";
    assert!(
        hover(text, text.find("TTL").unwrap() + 3)
            .unwrap()
            .contains("Default: 30m")
    );
    assert_eq!(hover(text, text.len() - 1), None);
}
