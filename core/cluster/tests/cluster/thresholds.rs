//! Each finding on both sides of its threshold.

use serde_json::json;

use super::*;

const MATCH: &str = "PREFIX_MATCH";
const HINT: &str = "AFFINITY_HINT";
const NONE: [&str; 0] = [];

#[test]
fn a_healthy_cluster_has_no_findings_and_no_gaps() {
    let diagnosis = diagnose(&[
        &scrape(&[(MATCH, 800), (HINT, 200), ("ttl", 50), ("prefixes", 41_230)]),
        &scrape(&[
            (MATCH, 1_500),
            (HINT, 500),
            ("ttl", 900),
            ("prefixes", 41_230),
        ]),
        &snapshot(&healthy_pods()),
        CACHE_INDEX,
        &policy("serving", "{}"),
        &quota(41_231),
    ]);
    assert!(diagnosis.ok && diagnosis.diagnostics.is_empty());
    assert_eq!((diagnosis.findings, diagnosis.gaps), (vec![], vec![]));
    assert_eq!(diagnose(&[CACHE_INDEX]).gaps.len(), 3);
}

#[test]
fn a_cliff_is_over_half_the_share_lost_with_ttl_evictions_and_no_restart() {
    let before = scrape(&[(MATCH, 800), (HINT, 200)]);
    let after = |matches: u64, ttl| {
        [
            (MATCH, 800 + matches),
            (HINT, 1_200 - matches),
            ("ttl", ttl),
        ]
    };
    assert_eq!(
        found(&[&before, &scrape(&after(400, 5))]),
        ["hit-rate-fell"]
    );
    assert_eq!(
        found(&[&before, &scrape(&after(399, 0))]),
        ["hit-rate-fell"]
    );
    assert_eq!(found(&[&before, &before]), NONE);
    assert_eq!(found(&[&scrape(&after(0, 5))]), NONE);
    let restarted = scrape_since("1.7982e9", &after(0, 5));
    assert_eq!(found(&[&before, &restarted]), ["server-restarted"]);

    let cliff = scrape(&after(399, 5));
    let finding = &diagnose(&[&before, &cliff]).findings[0];
    assert_eq!(
        json!(finding.evidence),
        json!({"lookupsBefore": 1000, "prefixMatchesBefore": 800, "lookups": 1000,
               "prefixMatches": 399, "ttlEvictions": 5})
    );
    assert!(
        finding
            .message
            .contains("from 80% to 39.9% of lookups between `a` and `b`")
    );
    let recovered = scrape(&[(MATCH, 90_000), (HINT, 1_000), ("ttl", 5)]);
    assert_eq!(found(&[&before, &cliff, &recovered]), ["ttl-cliff"]);
    let cold = scrape(&[(HINT, 200)]);
    let warm = |hints| scrape(&[(MATCH, 100), (HINT, hints), ("ttl", hints)]);
    assert_eq!(
        found(&[&cold, &warm(200), &warm(210).replace(" 100\n", " 104\n")]),
        ["hit-rate-fell"]
    );
}

#[test]
fn rates_are_over_one_percent_of_what_happened_between() {
    for (reason, code) in [("TIMEOUT", "timeouts"), ("UNKNOWN_MODEL", "wrong-keys")] {
        let with = |bad: u64, good| scrape(&[(reason, bad), (MATCH, good)]);
        assert_eq!(found(&[&with(10, 990)]), NONE);
        assert_eq!(found(&[&with(10, 989)]), [code]);
        assert_eq!(found(&[&with(500, 500), &with(510, 1_490)]), NONE);
        assert_eq!(found(&[&with(0, 1_000_000), &with(10, 1_000_989)]), [code]);
    }
    let split = [
        ("UNKNOWN_TENANT", 6),
        ("UNKNOWN_HASH_SCHEME", 6),
        (MATCH, 988),
    ];
    assert_eq!(found(&[&scrape(&split)]), ["wrong-keys"]);
}

#[test]
fn the_cap_counts_every_replicas_entries() {
    let holding = |more| snapshot(&[pod("a", 500_000, "40:00"), pod("b", more, "40:00")]);
    assert_eq!(found(&[&holding(449_999)]), NONE);
    assert_eq!(found(&[&holding(450_000)]), ["at-cap"]);
    assert_eq!(found(&[&scrape(&[("prefixes", 949_999)])]), NONE);
    assert_eq!(found(&[&scrape(&[("prefixes", 950_000)])]), ["at-cap"]);
    assert_eq!(
        found(&[&CACHE_INDEX.replace("41230", "950000")]),
        ["at-cap"]
    );
}

#[test]
fn a_smaller_count_in_another_export_hides_nothing() {
    let small = snapshot(&healthy_pods());
    let full = CACHE_INDEX.replace("41230", "950000");
    for large in [scrape(&[("prefixes", 950_000)]), full] {
        assert_eq!(found(&[&large, &small]), ["at-cap"]);
    }
    let reached = quota(50_000) + "status: {indexEntries: 50000}";
    assert_eq!(found(&[&reached, &small]), ["at-quota"]);
}

#[test]
fn evictions_count_only_if_they_are_new() {
    for (reason, code) in [("cap", "at-cap"), ("quota", "at-quota")] {
        let with = |count| scrape(&[(reason, count)]);
        assert_eq!(found(&[&with(0)]), NONE);
        assert_eq!(found(&[&with(1)]), [code]);
        assert_eq!(found(&[&with(7), &with(7)]), NONE);
        assert_eq!(found(&[&scrape(&[]), &with(1)]), [code]);
        assert_eq!(
            found(&[&with(7), &scrape_since("2e9", &[(reason, 1)])]),
            [code, "server-restarted"]
        );
    }
}

#[test]
fn a_quota_is_reached_at_its_last_prefix() {
    for index in [&*snapshot(&healthy_pods()), CACHE_INDEX] {
        assert_eq!(found(&[index, &quota(41_231)]), NONE);
        assert_eq!(found(&[index, &quota(41_230)]), ["at-quota"]);
    }
    assert_eq!(
        found(&[&(quota(500) + "status: {indexEntries: 499}")]),
        NONE
    );
    assert_eq!(
        found(&[&(quota(500) + "status: {indexEntries: 500}")]),
        ["at-quota"]
    );
}

#[test]
fn a_restart_shows_in_counters_or_in_the_start_time() {
    let bare = |counts: &[(&str, u64)]| scrape(counts).replace("process_start", "other");
    let before = [(MATCH, 800), ("ttl", 9)];
    for after in [&[(MATCH, 799), ("ttl", 9)][..], &[(MATCH, 900)]] {
        assert_eq!(found(&[&bare(&before), &bare(after)]), ["server-restarted"]);
    }
    let respelt = scrape_since("1798100000.0", &before);
    assert_eq!(found(&[&scrape(&before), &respelt]), NONE);
    let smaller = [scrape(&[("prefixes", 9)]), scrape(&[("prefixes", 1)])];
    assert_eq!(found(&[&smaller[0], &smaller[1]]), NONE);
    let reversed = diagnose(&[&scrape(&[(MATCH, 900)]), &scrape(&[(MATCH, 800)])]);
    assert!(reversed.diagnostics[0].help.contains("oldest first"));
}

#[test]
fn replicas_are_judged_within_their_tenant() {
    let beside = |other: Value| found(&[&snapshot(&[pod("a", 9, "40:00"), other])]);
    assert_eq!(beside(pod("b", 0, "40:00")), ["starved-replica"]);
    assert_eq!(beside(pod("b", 1, "38:00")), NONE);
    assert_eq!(beside(pod("b", 1, "37:59.999")), ["dead-replica"]);
    for row in [pod("b", 0, "40:00"), pod("b", 1, "10:00")] {
        assert_eq!(beside(changed(row.clone(), "tenant", json!("batch"))), NONE);
        assert_eq!(beside(changed(row, "statsReported", Value::Null)), NONE);
    }
    let never = changed(pod("b", 1, ""), "lastUpdate", json!("0001-01-01T00:00:00Z"));
    assert_eq!(beside(never), NONE);
    assert_eq!(
        found(&[&snapshot(&[pod("a", 0, "40:00"), pod("b", 0, "40:00")])]),
        NONE
    );
    // Its times are no sign of life.
    assert_eq!(found(&[CACHE_INDEX]), NONE);
}

#[test]
fn a_policy_is_unused_only_against_a_list_of_tenants() {
    let misspelt = policy("servng", "{}");
    assert_eq!(found(&[&scrape(&[(MATCH, 1)]), &misspelt]), NONE);
    assert_eq!(
        found(&[
            r#"{"replicas":[{"replicaId":"a"}],"summary":{}}"#,
            &misspelt
        ]),
        NONE
    );
    let findings = diagnose(&[CACHE_INDEX, &misspelt]).findings;
    assert_eq!(findings[0].code.as_str(), "policy-unused");
    assert!(findings[0].help.contains("meant for `serving`"));
    let empty = r#"{"replicas":null,"tenants":null,"totalPrefixes":0,"hotPrefixes":0}"#;
    assert_eq!(found(&[empty]), NONE);
    assert_eq!(found(&[empty, &misspelt]), ["policy-unused"]);
}
