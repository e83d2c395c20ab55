//! Settled figures, held to plain replays of traffic that was continued by hand.

use std::collections::HashMap;

use cpol_fleet::Plan;
use cpol_fleet::report::{CliffCause, Effect, Replayed};
use cpol_syntax::diagnostic::Code;
use cpol_traffic::Trace;
use cpol_tune::report::{CureKind, DrillKind};
use cpol_tune::{TuneOptions, markdown};

use crate::{
    Row, changed, chat, fleet, going_on, has, only, policy, recommended, replay, rows, sources,
    trace_of, tune, tune_with, usual_chat, usual_fleet,
};

const HOUR_MS: u64 = 3_600_000;
const GUARDED: &str = "affinityRouting: Disabled, minimumMatchedTokens: 1024";

/// Copies of the usual chat until `hours`, in time order and from 0.
fn continued(hours: u64) -> Vec<Row> {
    let mut rows = rows(100, 4, true, 1);
    rows.sort_by_key(|(millis, _)| *millis);
    let (start, length) = (rows[0].0, rows[rows.len() - 1].0 - rows[0].0);
    let mut uses = HashMap::new();
    for (millis, ids) in &rows {
        for id in ids {
            uses.entry(*id).or_insert((*millis, 0)).1 = *millis;
        }
    }
    let (rows, uses) = (&rows, &uses);
    let copies = (0..).flat_map(|copy| {
        let fresh = move |id: &u64| {
            if 5 * (uses[id].1 - uses[id].0) > 4 * length {
                *id
            } else {
                id + 100_000 * copy
            }
        };
        rows.iter().map(move |(millis, ids)| {
            (
                millis - start + copy * (length + 1_000),
                ids.iter().map(fresh).collect(),
            )
        })
    });
    copies
        .take_while(|(millis, _)| *millis < hours * HOUR_MS)
        .collect()
}

/// The reuse and the mean time to first token of the last hour.
fn plainly(policy: &str, fleet: &str, (rows, trace): (&[Row], &Trace), hours: u64) -> (f64, f64) {
    let plan = Plan::read(&sources(policy, fleet), trace).0.unwrap();
    let fates = plan.run(&plan.spec.resolve(), &mut |_| {}).unwrap().fates;
    let first = rows.partition_point(|(millis, _)| *millis < (hours - 1) * HOUR_MS);
    let input: usize = rows[first..].iter().map(|(_, ids)| 512 * ids.len()).sum();
    let reused: f64 = fates[first..]
        .iter()
        .map(|it| f64::from(it.reused_tokens))
        .sum();
    let micros: f64 = fates[first..].iter().map(|it| it.ttft_micros as f64).sum();
    (reused / input as f64, micros / (rows.len() - first) as f64)
}

fn replayed(policy: &str, fleet: &str, trace: &Trace) -> Replayed {
    cpol_fleet::replay(&sources(policy, fleet), trace, &mut |_| {})
}

fn hold_to_plain_replays(hours: u64) {
    let rows = continued(hours);
    let trace = trace_of(&rows);
    let (reporting, events_only) = (
        "replicas: 4, reportReuse: true",
        "replicas: 4, mode: EventsOnly",
    );
    for (spec, cap, engines, rest) in [
        ("evictionTTL: 4h", 0, "replicas: 4", ""),
        ("evictionTTL: 720h", 0, "replicas: 4", ""),
        ("evictionTTL: 720h", 200_000, "replicas: 4", ""),
        (
            "evictionTTL: 720h, eviction: LFU",
            60_000,
            "replicas: 4",
            "",
        ),
        (
            "evictionTTL: 720h, eviction: LFU",
            600_000,
            "replicas: 4",
            "",
        ),
        ("evictionTTL: 30m", 3_000, reporting, ""),
        ("evictionTTL: 720h, eviction: LFU", 60_000, reporting, ""),
        ("evictionTTL: 720h", 0, events_only, ""),
        ("evictionTTL: 30h, eviction: LFU", 2_000, events_only, ""),
        (
            "evictionTTL: 720h",
            0,
            "replicas: 4",
            "events: [{at: 3h, restart: server}]",
        ),
        // Its queues grow for ever.
        ("evictionTTL: 1m", 0, "replicas: 1", ""),
    ] {
        let policy = policy(&format!("{{{GUARDED}, {spec}}}"));
        let fleet = fleet(&format!("blockSize: 512, maxEntries: {cap}"), rest)
            .replace("replicas: 4", engines);
        let settled = replayed(&policy, &fleet, &going_on(hours)).settled.unwrap();
        let (reuse, mean) = plainly(&policy, &fleet, (&rows, &trace), hours);
        let what = format!("{spec}, {cap}, {engines}: {settled:?} against {reuse} and {mean}");
        assert!((settled.reuse - reuse).abs() <= 0.02, "{what}");
        assert!(
            (settled.ttft_micros.mean as f64 / mean - 1.0).abs() <= 0.06,
            "{what}"
        );
    }
}

#[test]
fn six_hours_are_as_a_plain_replay_has_them() {
    hold_to_plain_replays(6);
}

#[test]
fn so_are_forty_of_which_most_are_skipped() {
    hold_to_plain_replays(40);
}

#[test]
fn a_verdict_names_its_stretch_and_the_fate_of_the_first_block() {
    let verdict = |spec: &str, fleet: &str| {
        let analysis = replayed(
            &policy(&format!("{{{GUARDED}, {spec}}}")),
            fleet,
            &usual_chat(),
        )
        .analysis
        .unwrap();
        assert!(
            analysis.verdict.summary.contains(" in the trace's 19m"),
            "{}",
            analysis.verdict.summary
        );
        (
            analysis.cliff.map(|it| {
                (
                    it.cause,
                    it.has_come,
                    (it.at_seconds.unwrap() / 60.0) as u64,
                )
            }),
            analysis.verdict,
        )
    };
    let (cliff, said) = verdict("evictionTTL: 10m", &usual_fleet());
    assert_eq!(cliff, Some((CliffCause::Expired, true, 10)));
    assert!(said.summary.contains("Matches stopped at 10m") && said.summary.contains("expired"));

    let (cliff, said) = verdict("evictionTTL: 2h", &usual_fleet());
    assert_eq!(
        (cliff, said.effect),
        (Some((CliffCause::Expired, false, 120)), Effect::Helped)
    );
    assert!(said.summary.contains("for a while") && said.summary.contains("will expire at 2h"));

    let capped = |cap| {
        verdict(
            "evictionTTL: 720h",
            &fleet(&format!("blockSize: 512, maxEntries: {cap}"), ""),
        )
        .0
        .unwrap()
    };
    assert!(matches!(capped(1_000), (CliffCause::Cap, true, 3..12)));
    assert!(matches!(capped(25_000), (CliffCause::Cap, false, 120..300)));
    let restarting = fleet("blockSize: 512", "events: [{at: 8m, restart: server}]");
    assert_eq!(
        verdict("evictionTTL: 2h", &restarting).0,
        Some((CliffCause::Restart, true, 8))
    );
    let reporting = usual_fleet().replace("replicas: 4", "replicas: 4, reportReuse: true");
    assert_eq!(verdict("evictionTTL: 10m", &reporting).0, None);
}

#[test]
fn where_no_policy_lasts_the_advice_leads_with_what_does() {
    let (fleet, trace) = (fleet("blockSize: 512, maxEntries: 1500", ""), going_on(3));
    let tuned = tune(&policy("{}"), &fleet, &trace);
    let (conclusion, cured) = (
        tuned.conclusion.as_ref().unwrap(),
        tuned.cured.as_ref().unwrap(),
    );
    assert!(
        conclusion.starts_with("No policy lasts") && conclusion.contains("kv_cache_report_mode"),
        "{conclusion}"
    );
    assert_eq!(
        (tuned.lasts, cured.setting),
        (Some(false), CureKind::ReportReuse)
    );
    assert!(!changed(&tuned).contains(&"evictionTTL") && !has(&tuned, Code::UntestedTtl));
    assert_eq!(
        recommended(&tuned).summary,
        replay(&recommended(&tuned).manifest, &fleet, &trace)
    );

    let reporting = fleet.replace("replicas: 4", "replicas: 4, reportReuse: true");
    let settled = replayed(&cured.recommended.manifest, &reporting, &trace)
        .settled
        .unwrap();
    assert_eq!(settled.ttft_micros, cured.recommended.ttft_micros);
    assert!(settled.reuse > recommended(&tuned).reuse + 0.2);

    let text = markdown::of_tuning(&tuned, "cpol tune");
    assert!(text.lines().nth(2).unwrap().starts_with("No policy lasts"));
    assert!(
        text.contains("### Drills")
            && text.contains("```diff\n apiVersion")
            && text.ends_with("cpol tune\n```\n")
    );
}

#[test]
fn a_ttl_is_advised_only_if_it_outlasts_the_horizon() {
    let current = policy(&format!("{{{GUARDED}}}"));
    let tuned = tune_with(
        &current,
        &usual_fleet(),
        &going_on(3),
        &only(&["evictionTTL"]),
    );
    let ttl = recommended(&tuned).changes[0].to.to_string();
    assert!(
        ["4h", "8h"].contains(&&*ttl) && tuned.lasts == Some(true),
        "{ttl}"
    );
    assert!(
        tuned
            .conclusion
            .unwrap()
            .contains("unless the pods restart first")
    );

    let values = ["1h", "8h"].map(str::to_owned);
    let swept = cpol_fleet::sweep(
        &sources(&current, &usual_fleet()),
        &going_on(3),
        "evictionTTL",
        &values,
        &mut |_| {},
    );
    let settled = |at: usize| swept.points[at].settled.as_ref().unwrap().reuse;
    assert!(
        (swept.points[0].reuse - swept.points[1].reuse).abs() < 0.02
            && settled(1) > settled(0) + 0.2
    );
    assert!(
        swept
            .verdict
            .unwrap()
            .summary
            .starts_with("Of these, 8h does best")
    );
}

#[test]
fn a_short_trace_is_judged_as_it_is_and_says_so() {
    let tuned = tune_with(
        &policy("{}"),
        &usual_fleet(),
        &trace_of(&rows(20, 4, true, 1)),
        &TuneOptions::default(),
    );
    let current = tuned.current.as_ref().unwrap();
    assert_eq!(Some(current.ttft_micros), current.summary.ttft_micros);
    assert!(has(&tuned, Code::ShortTrace) && tuned.conclusion.unwrap().contains("too short"));
}

#[test]
fn a_cold_start_is_a_test_even_if_the_first_requests_come_together() {
    let mut rows = rows(100, 4, true, 1);
    rows.sort();
    rows[..8].iter_mut().for_each(|it| it.0 = 0);
    let fleet = usual_fleet().replace("1500", "800");
    let tuned = tune_with(
        &policy("{}"),
        &fleet,
        &trace_of(&rows).with_horizon(<_>::default()),
        &only(&[]),
    );
    let cold = tuned
        .drills
        .iter()
        .find(|it| it.kind == DrillKind::ColdStart)
        .unwrap();
    assert!(
        cold.failed && cold.current.ttft_micros.mean > 5 * tuned.current.unwrap().ttft_micros.mean
    );
}

#[test]
fn a_scale_gives_more_users_and_not_faster_ones() {
    let at = |scale| {
        let result = replayed(
            &policy("{}"),
            &usual_fleet(),
            &chat(100, 4, true).with_scale(scale),
        );
        let (summary, analysis) = (result.summary.unwrap(), result.analysis.unwrap());
        let ideal = summary.share(analysis.ideal_reused_tokens);
        (summary.requests, ideal, analysis.timeline[59].end_seconds)
    };
    let (_, ideal, seconds) = at(1.0);
    for (scale, requests) in [(0.5, 200), (3.0, 1_200), (2.25, 900)] {
        let scaled = at(scale);
        assert_eq!(scaled.0, requests);
        // Only the conversations that a shift cuts in two lose their earlier turns.
        assert!(
            (-0.04..0.01).contains(&(scaled.1 - ideal)) && (scaled.2 / seconds - 1.0).abs() < 0.05,
            "{scaled:?}"
        );
    }
    for scale in [0.0, f64::NAN, 1e9] {
        assert!(
            !replayed(
                &policy("{}"),
                &usual_fleet(),
                &usual_chat().with_scale(scale)
            )
            .ok
        );
    }
}
