//! Falls are dated, blamed only with evidence, and never found in chance.

use std::f64::consts::TAU;

use super::night::*;
use super::*;

const NONE: [&str; 0] = [];

fn falling_with(more: impl Fn(bool) -> Vec<(&'static str, u64)>) -> Night {
    Night::of(6, |minute| {
        let (mut all, more) = (falling(minute), more(minute >= 180));
        all.retain(|it| more.iter().all(|other| other.0 != it.0));
        [all, more].concat()
    })
}

fn first(night: &Night) -> cpol_cluster::report::Finding {
    diagnose(&[&night.json()]).findings.swap_remove(0)
}

#[test]
fn a_fall_is_blamed_on_what_changed_with_it() {
    let when = |what, before, after| {
        falling_with(|is_late| vec![(what, if is_late { after } else { before })]).found()
    };
    assert_eq!(when("ttl", 1_000, 1_999), ["hit-rate-fell 03:00"]);
    assert_eq!(when("ttl", 1_000, 2_000), ["ttl-cliff 03:00"]);
    assert_eq!(when("cap", 0, 50), ["at-cap 03:00"]);
    assert_eq!(when("cap", 50, 50), ["hit-rate-fell 03:00", "at-cap "]);
    assert_eq!(
        when("started", 1_790_000_000, MIDNIGHT + 10_810),
        ["server-restarted 03:00"]
    );
    for (code, finding) in [
        ("TIMEOUT", "timeouts"),
        ("UNKNOWN_TENANT", "wrong-keys"),
        ("POLICY_REQUIRES_CHAIN", "no-hints"),
    ] {
        let night = falling_with(|is_late| vec![(code, if is_late { 2_000 } else { 0 })]);
        assert_eq!(night.found(), [format!("{finding} 03:00")]);
    }
    let found = first(&Night::of(6, falling));
    assert!(
        found
            .message
            .starts_with("PREFIX_MATCH fell from 70% to 10% at 03:00 UTC on 2026-12-30.")
    );
    assert!(
        found.changes[1].contains("TTL were steady")
            && found.candidates[0].contains("cpol prompts")
    );
}

#[test]
fn evictions_that_follow_changed_prompts_are_no_cliff() {
    let night = Night::of(6, |minute| {
        let mut all = falling(minute);
        all[2].1 *= if minute < 210 { 1 } else { 4 };
        all
    });
    assert_eq!(night.found(), ["hit-rate-fell 03:00"]);
}

#[test]
fn a_fall_is_over_a_quarter_and_may_be_over() {
    let to = |matches, minutes: std::ops::Range<u64>| {
        Night::of(12, |it| {
            matching(if minutes.contains(&it) { matches } else { 60 })
        })
    };
    assert_eq!(to(45, 180..720).found(), NONE);
    assert_eq!(to(44, 180..720).found(), ["hit-rate-fell 03:00"]);
    assert!(
        first(&to(10, 180..200))
            .message
            .contains("was back after 03:20")
    );
    assert_eq!(to(10, 180..182).found(), NONE);
    assert_eq!(to(100, 180..240).found(), NONE);
}

#[test]
fn totals_do_not_say_when() {
    let at = |matches, hints, ttl| scrape(&[(MATCH, matches), (HINT, hints), ("ttl", ttl)]);
    let found = diagnose(&[
        &at(851_040, 401_760, 14_407_200),
        &at(851_100, 402_300, 14_414_100),
    ])
    .findings;
    assert_eq!(
        (found.len(), found[0].code.as_str(), &found[0].at),
        (1, "hit-rate-fell", &None)
    );
    assert!(
        !found[0].message.contains("between"),
        "{}",
        found[0].message
    );
    let low = diagnose(&[&at(4_320, 38_880, 496_800), &at(4_380, 39_420, 503_700)]);
    assert!(low.findings.is_empty());
    for words in ["10% PREFIX_MATCH", "started at 08:13 UTC on 2026-12-24"] {
        assert!(
            low.histories[0].summary.contains(words),
            "{}",
            low.histories[0].summary
        );
    }
}

#[test]
fn the_engines_tell_whether_the_pods_lost_reuse() {
    let with = |hits| {
        first(&falling_with(|is_late| {
            vec![
                ("queries", 1_000),
                ("hits", if is_late { hits } else { 600 }),
            ]
        }))
    };
    let (kept, lost) = (with(590), with(90));
    assert!(
        kept.changes
            .last()
            .unwrap()
            .starts_with("Only the index lost it")
    );
    assert!(
        lost.changes
            .last()
            .unwrap()
            .contains("60% of the tokens before, and 9% after")
    );
    assert_eq!(kept.candidates, lost.candidates[1..]);
}

#[test]
fn an_empty_index_and_no_hints_are_told_apart() {
    let with = |code, count, prefixes| {
        scrape(&[(code, count), (HINT, 1_000 - count), ("prefixes", prefixes)])
    };
    assert_eq!(found(&[&with("NO_HINT", 1_000, 0)]), ["index-empty"]);
    for code in ["NO_HINT", "POLICY_REQUIRES_CHAIN"] {
        assert_eq!(found(&[&with(code, 900, 5)]), NONE);
        assert_eq!(found(&[&with(code, 901, 5)]), ["no-hints"]);
    }
    for (code, prefixes) in [("NO_HINT", 0), ("NO_HINT", 5), ("POLICY_REQUIRES_CHAIN", 5)] {
        let text = &diagnose(&[&with(code, 1_000, prefixes)]).findings[0].reconstruction;
        let last = cases::evaluate(text).lookups.pop().unwrap();
        assert_eq!(last.response.reason_code.as_str(), code, "{text}");
    }
}

/// Lookups come in bursts of `burst` that match or miss together.
fn by_chance(
    seed: u64,
    minute: u64,
    (bursts, burst): (f64, u64),
    share: f64,
) -> Vec<(&'static str, u64)> {
    let count = (2.0 * bursts * random((seed, minute)) + random((minute, seed, 0))) as u64;
    let those = |chance: f64| {
        (0..count)
            .filter(|it| random((seed, minute, it)) < chance)
            .count() as u64
            * burst
    };
    let ttl = (random((seed, minute, "ttl")).powi(4) * 9_000.0) as u64;
    vec![
        (MATCH, those(share)),
        (HINT, count * burst - those(share)),
        ("ttl", ttl),
        ("prefixes", 9),
    ]
}

#[test]
fn healthy_nights_have_no_finding_and_a_fall_in_them_is_dated() {
    for seed in 0..12 {
        for traffic in [(300.0, 1), (0.5, 1), (5.0, 1), (8.0, 10)] {
            let night = |low| {
                Night::of(12, |it| {
                    by_chance(seed, it, traffic, if it < 360 { 0.6 } else { low })
                })
            };
            assert_eq!(night(0.6).found(), NONE, "{seed} {traffic:?}");
            let found = diagnose(&[&night(0.1).json()]).findings;
            let at = &found[0].at.as_ref().unwrap()[11..16];
            let near = if traffic.0 < 1.0 {
                "05:15".."06:45"
            } else {
                "05:52".."06:08"
            };
            assert!(
                found.len() == 1 && near.contains(&at),
                "{seed} {traffic:?} {at}"
            );
        }
    }
}

#[test]
fn a_daily_rhythm_is_no_finding() {
    for (seed, hours, swing) in [(0, 24, 0.08), (1, 12, 0.08), (2, 72, 0.08), (3, 72, 0.2)] {
        let night = Night::of(hours, |minute| {
            let phase = (minute as f64 / 1_440.0 * TAU).cos();
            by_chance(seed, minute, (50.0 + 45.0 * phase, 1), 0.6 + swing * phase)
        });
        assert_eq!(night.found(), NONE, "{seed}");
    }
}
