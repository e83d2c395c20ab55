//! The texts that a diagnosis opens as, evaluated.

use cpol_cluster::report::{Finding, FindingCode};
use cpol_explain::report::{Evaluation, MissCause};
use cpol_input::scenario::Tokenizers;
use cpol_prompt::Fault;
use cpol_server::lookup::{ReasonCode, Stage};
use cpol_sim::Mode;
use cpol_syntax::diagnostic::Code;
use cpol_syntax::source::Sources;

use super::*;

pub(crate) fn evaluate(text: &str) -> Evaluation {
    let none = Tokenizers::new(&|_| Ok(None), &|_, _| Err(Fault::new("", "")));
    let run = cpol_explain::evaluate(&[Source::new("", text)], none);
    assert!(run.ok, "{text}\n{:?}", run.diagnostics);
    run
}

/// One of each, under this policy.
fn all_findings(spec: &str) -> Vec<Finding> {
    let bad = [
        ("TIMEOUT", 50),
        ("UNKNOWN_MODEL", 50),
        ("ttl", 5),
        ("cap", 5),
        ("quota", 5),
    ];
    let pods = [
        changed(pod("busy", 900, "40:00"), "pressure", json!(1)),
        pod("gone", 900, "35:00"),
        pod("new", 0, "40:00"),
        changed(pod("warm", 900, "40:00"), "pressure", json!(0.75)),
    ];
    let diagnosis = diagnose(&[
        &scrape_since("1.7e9", &[("PREFIX_MATCH", 900)]),
        &scrape(&[("PREFIX_MATCH", 100)]),
        &scrape(&[&[("PREFIX_MATCH", 100), ("AFFINITY_HINT", 900)], &bad[..]].concat()),
        &snapshot(&pods),
        &policy("serving", spec),
        &policy("servng", "{evictionTTL: 200h}"),
        &quota(50_000),
    ]);
    let codes: Vec<FindingCode> = diagnosis.findings.iter().map(|it| it.code).collect();
    let of_other_scrapes = [
        FindingCode::IndexEmpty,
        FindingCode::NoHints,
        FindingCode::HitRateFell,
    ];
    let all = FindingCode::ALL
        .iter()
        .copied()
        .filter(|it| !of_other_scrapes.contains(it));
    assert_eq!(codes, all.collect::<Vec<_>>());
    diagnosis.findings
}

#[test]
fn every_case_shows_its_effect_under_the_users_policy_pods_and_load() {
    for spec in [
        "{}",
        "{evictionTTL: 2h, eviction: LFU, affinityRouting: Disabled, lookupTimeoutMs: 3}",
        "{evictionTTL: 90s, minimumMatchedTokens: 5000, strategy: {requireChain: true}}",
        "{routingFloorScore: '1024', minimumPrefixTokens: 3000}",
        "{evictionTTL: 7m7.5s, strategy: {enableChainMatching: false}}",
    ] {
        let own = evaluate(&policy("serving", spec)).policies;
        for Finding {
            code,
            reconstruction: text,
            ..
        } in all_findings(spec)
        {
            let run = evaluate(&text);
            assert_eq!(run.policies[0], own[0]);
            assert!(
                text.contains("{id: warm, pressure: 0.75, hitRate: 0.62"),
                "{text}"
            );
            assert!(
                text.contains("Reconstruction") && !text.contains("Here, though"),
                "{text}"
            );
            let (last, earlier) = run.lookups.split_last().unwrap();
            for lookup in earlier {
                assert_eq!(
                    lookup.response.replica_scores[0].replica_id, "warm",
                    "{text}"
                );
                assert_eq!(
                    lookup.response.reason_code,
                    ReasonCode::PrefixMatch,
                    "{text}"
                );
            }
            let [_, gone, new, warm] = &last.candidates[..] else {
                unreachable!("{text}")
            };
            let is_shown = match code {
                FindingCode::TtlCliff => {
                    matches!(warm.cause, Some(MissCause::Sweep | MissCause::Stale))
                }
                FindingCode::AtCap => warm.cause == Some(MissCause::Cap),
                FindingCode::AtQuota => warm.cause == Some(MissCause::Quota),
                FindingCode::WrongKeys => last.response.reason_code == ReasonCode::UnknownModel,
                FindingCode::Timeouts => last.response.reason_code == ReasonCode::Timeout,
                FindingCode::ServerRestarted => warm.cause == Some(MissCause::NotReported),
                FindingCode::StarvedReplica => new.dropped_at == Some(Stage::Scope),
                FindingCode::DeadReplica => gone.dropped_at.is_none(),
                _ => {
                    let is_unused = run
                        .diagnostics
                        .iter()
                        .any(|it| it.code == Code::UnusedPolicy);
                    is_unused && warm.dropped_at == Some(Stage::Freshness)
                }
            };
            assert!(is_shown, "{code}\n{text}\n{:#?}", last.candidates);
        }
    }
}

#[test]
fn a_case_says_so_where_the_policy_hides_its_effect() {
    for spec in [
        "{minimumMatchedTokens: 2000000}",
        "{evictionTTL: 1ns, minimumPrefixTokens: 2000000}",
    ] {
        let findings = all_findings(spec);
        assert!(findings[0].reconstruction.contains("Here, though"));
        for finding in findings {
            evaluate(&finding.reconstruction);
        }
    }
}

#[test]
fn a_case_stays_small_and_needs_no_index() {
    let mut pods: Vec<Value> = (0..500)
        .map(|at| pod(&format!("p{at}"), 9, "40:00"))
        .collect();
    pods.push(pod("z: {'#", 0, "40:00"));
    let starved = &diagnose(&[&snapshot(&pods)]).findings[0];
    let candidates = &evaluate(&starved.reconstruction).lookups[0].candidates;
    assert_eq!(
        (candidates.len(), &candidates[11].replica_id),
        (12, &starved.replicas[0])
    );

    for reason in [
        "UNKNOWN_TENANT",
        "UNKNOWN_MODEL",
        "UNKNOWN_HASH_SCHEME",
        "TIMEOUT",
    ] {
        let text = &diagnose(&[&scrape(&[(reason, 1)])]).findings[0].reconstruction;
        assert_eq!(
            evaluate(text).lookups[1].response.reason_code.as_str(),
            reason
        );
        assert!(text.contains("the default policy and made-up pods"));
    }
}

#[test]
fn an_index_fills_the_replica_table() {
    let text = diagnose(&[CACHE_INDEX, &policy("serving", "{eviction: LFU}")])
        .replicas
        .unwrap();
    let rows = "  - {id: \"no\", pressure: 0.5, hitRate: 0.0, statsAge: 30m}\n  \
                - {id: vllm-0, pressure: 0.09375, hitRate: 0.62}\n";
    assert!(
        text.contains(rows) && text.contains("eviction: LFU"),
        "{text}"
    );
    assert_eq!(evaluate(&text).lookups[0].candidates.len(), 2);

    let of_batch = |id| changed(pod(id, 1, "40:00"), "tenant", json!("batch"));
    let both = snapshot(&[of_batch("a"), of_batch("b"), pod("a", 1, "40:00")]);
    let text = diagnose(&[&both]).replicas.unwrap();
    assert!(text.contains("{id: b, tenantId: batch,"), "{text}");
    assert_eq!(evaluate(&text).lookups[0].candidates.len(), 2);
}

#[test]
fn a_backend_gives_a_replay_its_tenant_size_and_mode() {
    let events_only = "spec: {integration: {mode: EventsOnly}}\nstatus: {matchedEnginePods: 5}";
    for (namespace, rest, size, mode) in [
        ("batch", events_only, 5, Mode::EventsOnly),
        ("serving", "spec: {}", 2, Mode::Offload),
    ] {
        let replays = diagnose(&[CACHE_INDEX, &object("CacheBackend", namespace, rest)]).replays;
        let sources = Sources::text(&replays[0].text);
        let (_, setup, findings) = cpol_hardware::read(&sources, &cpol_hardware::Beside::default());
        let setup = setup.unwrap();
        assert_eq!((findings.errors(), &*setup.tenant), (0, namespace));
        assert_eq!((setup.fleet.replicas, setup.fleet.mode), (size, mode));
    }
}
