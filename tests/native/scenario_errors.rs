//! Diagnostics on cpol's own kinds.

use cpol_core::{Code, Severity};
use cpol_tests::{evaluate, scenario};

use crate::admission::only;

#[test]
fn faults_in_a_scenario_are_errors_with_a_path() {
    for (rest, code, underlined, path) in [
        (
            "steps: [{advance: 1m, lookup: {}}]",
            Code::Conflict,
            "lookup",
            "steps[0].lookup",
        ),
        (
            "steps: [{lookup: {prompt: [a], prefixHash: AQ}}]",
            Code::Conflict,
            "prefixHash",
            "steps[0].lookup.prefixHash",
        ),
        (
            "steps: [{advance: 1m, latency: 1s}]",
            Code::Conflict,
            "latency",
            "steps[0].latency",
        ),
        (
            "steps: [{lokup: {}}]",
            Code::UnknownField,
            "lokup",
            "steps[0].lokup",
        ),
        ("steps: [{}]", Code::MissingField, "{}", "steps[0]"),
        (
            "steps: [{lookup: {prompt: [a, zzz]}}]",
            Code::UnknownSegment,
            "zzz",
            "steps[0].lookup.prompt[1]",
        ),
        (
            "steps: [{lookup: {prefixHash: '*'}}]",
            Code::InvalidValue,
            "'*'",
            "steps[0].lookup.prefixHash",
        ),
        (
            "steps: [{advance: -1s}]",
            Code::OutOfRange,
            "-1s",
            "steps[0].advance",
        ),
        (
            "replicas: [{id: x}, {id: x}]",
            Code::RepeatedReplica,
            "x",
            "replicas[1].id",
        ),
        (
            "replicas: [{id: x, holds: [{prompt: [a], age: -1m}]}]",
            Code::OutOfRange,
            "-1m",
            "replicas[0].holds[0].age",
        ),
        (
            "server: {blockSize: 0}",
            Code::OutOfRange,
            "0",
            "server.blockSize",
        ),
        (
            "server: {sweepInterval: 0s}",
            Code::OutOfRange,
            "0s",
            "server.sweepInterval",
        ),
        (
            "steps: [{apply: {apiVersion: inferencecache.io/v1alpha1, kind: CachePolicy, \
             metadata: {name: p}, spec: {eviction: x}}}]",
            Code::InvalidValue,
            "x",
            "spec.eviction",
        ),
        (
            "---\n{apiVersion: cpol/v1, kind: Scenario}",
            Code::RepeatedKind,
            "Scenario",
            "kind",
        ),
        (
            "---\n{apiVersion: cpol/v2, kind: Replay, fleet: {cacheTokens: 15}}",
            Code::OutOfRange,
            "15",
            "fleet.cacheTokens",
        ),
        (
            "---\n{apiVersion: cpol/v2, kind: Replay, trace: {blockSize: 24}}",
            Code::InvalidValue,
            "24",
            "trace.blockSize",
        ),
    ] {
        assert_eq!(
            only(&scenario(rest), Severity::Error, code, underlined, "").path,
            path
        );
    }
}

#[test]
fn what_changes_nothing_gets_a_warning() {
    only(
        &scenario("steps: [{delete: {kind: CachePolicy, name: p}}]"),
        Severity::Warning,
        Code::AbsentObject,
        "delete",
        "Check",
    );
    only(
        &scenario("server: {blockSize: 128}\nreplicas: [{id: x, holds: [{prompt: [a]}]}]"),
        Severity::Warning,
        Code::ShortPrompt,
        "[a]",
        "full blocks",
    );
}

#[test]
fn a_bare_scalar_is_taken_as_written() {
    let lookup = &evaluate(&scenario(
        "replicas: [{id: n}]\nsteps: [{lookup: {modelId: 007, hashScheme: ''}}]",
    ))
    .lookups[0];
    assert_eq!(
        (
            &*lookup.candidates[0].replica_id,
            &*lookup.request.model_id,
            &*lookup.request.hash_scheme
        ),
        ("n", "007", "")
    );
}

#[test]
fn a_failed_expectation_is_a_warning_to_evaluate_and_an_error_to_test() {
    let text = scenario(
        "replicas: [{id: x, holds: [{prompt: [a], age: 1h}]}]\nsteps: [{lookup: {prompt: [a]}, \
         expect: {replicas: [x], droppedAt: {x: null}}}]",
    );
    let warning = &evaluate(&text).diagnostics[0];
    assert_eq!(
        (warning.severity, &*warning.path),
        (Severity::Warning, "steps[0].expect.droppedAt.x")
    );
    assert!(warning.help.contains("1h old"));
    let tested = cpol_core::test(&cpol_core::Source::new("", text), None);
    assert_eq!((tested.ok, tested.passed, tested.failed), (false, 1, 1));
}

#[test]
fn a_timestamp_ahead_of_the_clock_names_the_start_that_mends_it() {
    const START: &str = "start: 2026-12-25T07:40:01Z";
    for step in ["report: {", "event: {type: REPLICA_UPDATED, "] {
        let steps = format!("steps: [{{{step}replicaId: x, timestampUs: 1798184400500000}}}}]");
        let (text, code) = (scenario(&steps), Code::FutureTimestamp);
        only(&text, Severity::Warning, code, "1798184400500000", START);
        assert_eq!(evaluate(&format!("{text}{START}")).diagnostics, []);
    }
    let in_nanos = scenario("steps: [{report: {timestampUs: 1798184400000000000}}]");
    assert!(
        evaluate(&in_nanos).diagnostics[0]
            .help
            .contains("microseconds")
    );
    let on_time = "steps: [{advance: 1s}, {report: {timestampUs: 1767225601000000}}]";
    assert_eq!(evaluate(&scenario(on_time)).diagnostics, []);
}

#[test]
fn a_key_without_its_colon_is_underlined_on_its_own_line() {
    const TTL: &str = "\n  evictionTTL: 1h";
    for broken in ["eviction LRU", "eviction:LRU", "eviction = LRU"] {
        for (before, after) in [
            ("", TTL),
            ("", " # why\n\n  # so\n  strategy:\n    requireChain: true"),
            ("", "\n  affinityRouting:Enabled\n  evictionTTL: 1h"),
            (TTL, ""),
            (TTL, "\n  lookupTimeoutMs: 5"),
            (TTL, "\nstatus: {}"),
            ("\n  strategy:\n    requireChain: true", TTL),
        ] {
            let text = cpol_tests::policy(&format!("{before}\n  {broken}{after}"));
            only(
                &text,
                Severity::Error,
                Code::Syntax,
                broken,
                "`eviction: LRU`",
            );
        }
    }
    let item = scenario("replicas:\n- id x\n  pressure: 0");
    only(&item, Severity::Error, Code::Syntax, "id x", "`id: x`");
}

#[test]
fn prose_is_not_taken_for_a_key_without_its_colon() {
    for rest in [
        "description: >\n  note: this\n  is prose\n title: x",
        "description: this\n  is prose\n  title: x",
        "steps:\n- lookup: {prompt: [a,\n  b\n  c: d: e",
    ] {
        let error = &cpol_core::check(&cpol_tests::source(&scenario(rest))).diagnostics[0];
        assert!(error.message.contains("not valid YAML"), "{error:?}");
    }
}
