//! The manifest is the user's own.

use cpol_input::program::Program;
use cpol_syntax::diagnostic::Layer;
use cpol_syntax::source::Sources;

use crate::{chat, only, policy, recommended, tune_with, usual_fleet};

/// After a tuning that turns affinity off.
fn manifest(text: &str) -> String {
    let options = only(&["affinityRouting"]);
    let tuned = tune_with(text, &usual_fleet(), &chat(400, 1, false), &options);
    let manifest = recommended(&tuned).manifest.clone();
    let (program, problems) = Program::read(&Sources::text(&manifest), Layer::Admission);
    assert_eq!(
        (problems.errors(), program.objects.len()),
        (0, 1),
        "{manifest}"
    );
    assert!(!program.store.spec_in("t").resolve().affinity, "{manifest}");
    manifest
}

const COMMENTED: &str = "\
# Ours.
---
apiVersion: inferencecache.io/v1alpha1
kind: CachePolicy
metadata:
  name: p # as in the chart
  namespace: t
  labels: {team: serving}
spec:
  # It was worth a try.
  affinityRouting: Enabled # for now
  evictionTTL: 90m
";

#[test]
fn comments_metadata_spellings_and_line_ends_stay() {
    let expected = COMMENTED.replace("Enabled", "Disabled");
    assert_eq!(manifest(COMMENTED), expected);
    let windows = |text: &str| text.replace('\n', "\r\n");
    assert_eq!(
        manifest(&format!("\u{feff}{}", windows(COMMENTED))),
        windows(&expected)
    );
}

#[test]
fn json_stays_json() {
    let text = r#"{"apiVersion": "inferencecache.io/v1alpha1", "kind": "CachePolicy",
 "metadata": {"name": "p", "namespace": "t"}, "spec": {"eviction": "LFU"}}"#;
    let expected = text.replace(r#""LFU""#, r#""LFU", "affinityRouting": "Disabled""#);
    assert_eq!(manifest(text).trim_end(), expected);
}

#[test]
fn of_several_documents_it_is_the_tenants_policy() {
    let other = policy("{}").replace("namespace: t", "namespace: u");
    let own = policy("{eviction: LFU} # mine");
    let expected = policy("{eviction: LFU, affinityRouting: Disabled} # mine");
    assert_eq!(
        manifest(&format!("{other}---\n{own}---\n{other}")),
        expected
    );
}

#[test]
fn with_no_policy_it_is_a_new_one() {
    assert!(manifest("").contains("namespace: t\nspec:\n  affinityRouting: Disabled\n"));
}

#[test]
fn a_value_that_the_cluster_would_refuse_is_as_the_server_took_it() {
    assert!(manifest(&policy("{lookupTimeoutMs: -5}")).contains("lookupTimeoutMs: 0"));
}
