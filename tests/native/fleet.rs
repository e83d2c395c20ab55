//! `cpol/v2`: the rules that no recording covers, and what a replay says.

use cpol_core::report::{Analysis, Condition, Effect, Replayed, Summary};
use cpol_core::{Code, Severity, Trace};
use cpol_fleet::{explain_request, sweep_csv, timeline_csv};
use cpol_tests::{policy, row, source, trace};
use cpol_traffic::Workload;

fn setup(rest: &str) -> String {
    format!("apiVersion: cpol/v2\nkind: Replay\n{rest}\n")
}

fn replay(text: &str, trace: &Trace) -> Replayed {
    cpol_core::replay(&source(text), trace, &mut |_| {})
}

#[track_caller]
fn results(text: &str, trace: &Trace) -> (Summary, Analysis) {
    let result = replay(text, trace);
    assert!(result.ok, "{:#?}", result.diagnostics);
    result.summary.zip(result.analysis).unwrap()
}

#[track_caller]
fn said(result: &Replayed, code: Code) -> (Severity, &str) {
    let found = result.diagnostics.iter().find(|found| found.code == code);
    assert!(found.is_some(), "no {code} in {:#?}", result.diagnostics);
    found
        .map(|found| (found.severity, &*found.message))
        .unwrap()
}

/// Requests `pause` ms apart, which share the first of their four ids.
fn steady(count: u64, pause: u64) -> Trace {
    let request = |at| row(at * pause, 2048, 5, &[0, at + 1, 1, 1]);
    trace((0..count).map(request).collect::<String>().as_bytes())
}

#[test]
fn events_run_in_time_order_however_they_are_written() {
    let [early, late] = ["{at: 5s, scaleTo: 3}", "{at: 9s, replace: replica-2}"];
    let run = |first, second| {
        results(
            &setup(&format!(
                "fleet: {{replicas: 2}}\nevents: [{first}, {second}]"
            )),
            &steady(20, 1_000),
        )
    };
    let (summary, analysis) = run(late, early);
    assert_eq!(summary, run(early, late).0);
    let marks: Vec<_> = analysis
        .events
        .iter()
        .map(|mark| format!("{} {}", mark.at_seconds, mark.label))
        .collect();
    assert_eq!(
        marks,
        [
            "5 fleet scales to 3",
            "9 replica-2 is replaced by replica-3"
        ]
    );
    let live: Vec<bool> = analysis.replicas[2]
        .peak_unfinished
        .iter()
        .map(Option::is_some)
        .collect();
    assert_eq!((live[0], live[7], live[19]), (false, true, false));
}

#[test]
fn an_event_that_ends_the_last_request_ends_the_replay() {
    let events = "events: [{at: 2s, restart: replica-0}, {at: 3s, restart: server}]";
    let result = replay(&setup(events), &trace(row(0, 512, 1_000, &[1]).as_bytes()));
    assert!(
        said(&result, Code::LateEvent)
            .1
            .starts_with("1 event never ran")
    );
    // The prompt's 32 blocks, and those of 63 steps of 30.1 ms.
    assert_eq!(result.summary.unwrap().index.entries, 35);
}

#[test]
fn a_restarted_server_has_lost_its_stats() {
    // Both replicas report full pressure at 10 s, which leaves a match no score.
    let rows = [
        row(0, 512, 900, &[1]),
        row(0, 512, 900, &[2]),
        row(12_000, 512, 1, &[3]),
        row(14_000, 512, 1, &[3]),
    ];
    let matches = |events: &str| {
        let text = setup(&format!(
            "fleet: {{replicas: 2, maxConcurrency: 1}}\n{events}"
        ));
        results(&text, &trace(rows.concat().as_bytes()))
            .0
            .reason_codes
            .get("PREFIX_MATCH")
            .copied()
    };
    assert_eq!(
        (matches(""), matches("events: [{at: 11s, restart: server}]")),
        (None, Some(1))
    );
}

#[test]
fn the_tenant_is_that_of_the_only_policy() {
    let tenant = |policies: &str| {
        results(&(policies.to_owned() + &setup("")), &steady(1, 0))
            .1
            .replicas
            .remove(0)
            .tenant
    };
    assert_eq!(tenant(&policy("{}")), "t");
    assert_eq!(
        tenant(&(policy("{}") + &policy("{}").replace(": t}", ": u}"))),
        "serving"
    );
}

#[test]
fn a_wrong_event_or_field_is_an_error_at_its_place() {
    for (text, path, words) in [
        (
            setup("events: [{at: 1s, replace: replica-1}, {at: 2s, restart: replica-1}]"),
            "events[1].restart",
            "not live at 2s",
        ),
        (
            setup("events: [{at: 1s, restart: replica-01}]"),
            "events[0].restart",
            "no replica",
        ),
        (
            setup("events: [{at: 1s, replace: server}]"),
            "events[0].replace",
            "no replica",
        ),
        (
            setup("events: [{at: 1s, scaleTo: 2, tenantId: x}]"),
            "events[0].tenantId",
            "no request",
        ),
        (
            setup("events: [{at: 1s, scaleTo: 20000}]"),
            "events[0].scaleTo",
            "10,000 replicas",
        ),
        (
            setup("events: [{at: 1s, scaleTo: 2, restart: server}]"),
            "events[0].restart",
            "one thing",
        ),
        (setup("events: [{at: 1s}]"), "events[0]", "does nothing"),
        (
            setup("fleet: {cacheTokens: 0}"),
            "fleet.cacheTokens",
            "out of range",
        ),
        (
            setup("fleet: {mode: Offload}").replace("v2", "v1"),
            "fleet.mode",
            "needs `apiVersion: cpol/v2`",
        ),
    ] {
        let result = replay(&text, &steady(9, 1_000));
        let error = &result.diagnostics[0];
        assert!(
            !result.ok
                && error.path == path
                && format!("{} {}", error.message, error.help).contains(words),
            "{error:?}"
        );
    }
}

#[test]
fn one_pod_that_takes_everything_is_no_success() {
    let result = replay(
        &setup("fleet: {prefillTokensPerSecond: 1000}\ngateway: {warmup: 0}"),
        &{
            let request = |at: u64| row(at.min(1) * 3_000 + at * 500, 2048, 5, &[0, at + 1, 1, 1]);
            trace((0..80).map(request).collect::<String>().as_bytes())
        },
    );
    assert!(
        said(&result, Code::OverloadedFleet)
            .1
            .starts_with("replica-0 was overloaded")
    );
    assert!(
        said(&result, Code::IdleReplicas)
            .1
            .contains("replica-6 and replica-7 were idle")
    );
    let (summary, analysis) = result.summary.zip(result.analysis).unwrap();
    assert!(summary.reused_tokens > analysis.round_robin_reused_tokens);
    assert_eq!(analysis.verdict.effect, Effect::Hurt);
    assert!(analysis.verdict.summary.contains(", yet the mean time"));
    assert_eq!(analysis.replicas[7].condition, Condition::Idle);
}

#[test]
fn the_cap_the_ttl_and_refusals_are_warned_of_only_when_they_apply() {
    let codes = |text: &str| -> Vec<Code> {
        replay(text, &steady(40, 1_000))
            .diagnostics
            .iter()
            .map(|found| found.code)
            .collect()
    };
    let short = policy("{evictionTTL: 30s}");
    let text = |policy: &str, rest: &str| format!("{policy}{}gateway: {{follow: []}}", setup(rest));
    assert_eq!(codes(&text(&short, "")), []);
    assert_eq!(
        codes(&text(&policy("{evictionTTL: 39s}"), "")),
        [Code::UntestedTtl]
    );
    assert_eq!(
        codes(&text(&short, "server: {maxEntries: 500}")),
        [Code::IndexAtCap]
    );
    let small = setup("fleet: {cacheTokens: 1024}");
    let mixed = replay(
        &small,
        &trace((row(0, 512, 1, &[1]) + &row(1, 1024, 0, &[1, 2])).as_bytes()),
    );
    assert_eq!(said(&mixed, Code::RefusedRequests).0, Severity::Warning);
    assert_eq!(
        said(&replay(&small, &steady(3, 1)), Code::RefusedRequests).0,
        Severity::Error
    );
}

#[test]
fn the_baseline_is_a_replay_that_follows_nothing_and_the_timeline_adds_up() {
    let fleet = "server: {blockSize: 512}\nevents: [{at: 20m, replace: replica-1}]";
    let (summary, analysis) = results(
        &setup(&format!("{fleet}\ngateway: {{fallback: leastLoaded}}")),
        &Workload::Rag.trace(1),
    );
    let (ignoring, _) = results(
        &setup(&format!("{fleet}\ngateway: {{follow: []}}")),
        &Workload::Rag.trace(1),
    );
    assert_eq!(
        (
            analysis.round_robin_reused_tokens,
            analysis.round_robin_ttft_micros
        ),
        (ignoring.reused_tokens, ignoring.ttft_micros)
    );
    let total =
        |of: fn(&cpol_core::report::Period) -> u64| analysis.timeline.iter().map(of).sum::<u64>();
    assert_eq!(
        [
            total(|it| it.requests),
            total(|it| it.reused_tokens),
            total(|it| it.loaded_tokens),
            total(|it| it.evictions.ttl)
        ],
        [
            summary.requests,
            summary.reused_tokens,
            summary.loaded_tokens.unwrap(),
            summary.index.evictions.ttl
        ]
    );
    assert!(analysis.gone_hints > 0 && analysis.timeline[..19].iter().all(|it| it.gone_hints == 0));
    let csv = timeline_csv(&analysis);
    assert!(csv.lines().count() == 61 && csv.lines().all(|line| line.split(',').count() == 25));
}

#[test]
fn a_neighbour_is_the_same_as_rows_with_its_tenant() {
    let rows = |first: u64| {
        (0..30)
            .map(|at| row(first + at * 700, 1024, 9, &[at % 4, 9]))
            .collect::<String>()
    };
    let text = policy("{}")
        + &policy("{eviction: LFU}").replace(": t}", ": batch}")
        + &setup("tenantId: t\nserver: {maxEntries: 300}");
    let apart = replay(
        &text,
        &trace(rows(900).as_bytes()).with_tenant("batch", trace(rows(200).as_bytes())),
    );
    assert!(
        apart
            .diagnostics
            .iter()
            .all(|found| found.code != Code::UnusedPolicy)
    );
    let (merged, analysis) = results(
        &text,
        &trace((rows(900) + &rows(200).replace('{', r#"{"tenant_id": "batch", "#)).as_bytes()),
    );
    assert_eq!(apart.summary.unwrap(), merged);
    assert_eq!(analysis.tenants[0].routed, merged.tenants.unwrap()["batch"]);
    assert_eq!(analysis.replicas[8].label, "t/replica-0");
}

#[test]
fn a_request_opens_with_its_wait_and_what_each_engine_had() {
    let rows = [
        row(0, 1024, 1, &[1, 2]),
        row(1_000, 1024, 1, &[3, 4]),
        row(1_010, 1030, 1, &[1, 2]),
    ];
    let text = source(&setup("fleet: {replicas: 1, cacheTokens: 1600}"));
    let explain = |request| {
        explain_request(
            &text,
            &trace(rows.concat().as_bytes()),
            request,
            &mut |_| {},
        )
    };
    let third = explain(2).unwrap();
    // The second request left 36 of the first's blocks on the GPU, and takes 132.4 ms.
    let engine = &third.engines[0];
    assert_eq!(
        (
            engine.gpu_tokens,
            engine.offloaded_tokens,
            engine.unfinished
        ),
        (576, 448, 1)
    );
    assert_eq!(
        (third.wait_micros, third.reused_tokens, third.loaded_tokens),
        (Some(122_400), 1024, 448)
    );
    assert!(
        third.followed && third.summary.contains("waited 122 ms"),
        "{}",
        third.summary
    );
    assert_eq!(explain(3), None);
    let restarted = source(&setup(
        "fleet: {replicas: 1}\nevents: [{at: 500ms, restart: server}]",
    ));
    let lost = explain_request(&restarted, &steady(2, 1_000), 1, &mut |_| {}).unwrap();
    assert!(
        lost.lookup.candidates[0].why.contains("server's restart"),
        "{lost:?}"
    );
    assert_eq!(lost.engines[0].gpu_tokens, 512);
}

#[test]
fn a_sweep_sets_each_value_beside_round_robin() {
    let (requests, values) = (steady(40, 1_000), ["5s", "1h", "2h"].map(str::to_owned));
    let swept = cpol_core::sweep(
        &source(&policy("{}")),
        &requests,
        "evictionTTL",
        &values,
        &mut |_| {},
    );
    let (summary, analysis) = results(&policy("{evictionTTL: 5s}"), &requests);
    assert_eq!(
        (swept.points[0].ttft_micros, &swept.points[0].verdict),
        (summary.ttft_micros, &analysis.verdict)
    );
    assert_eq!(
        swept.round_robin_ttft_micros,
        analysis.round_robin_ttft_micros
    );
    let untested = swept
        .diagnostics
        .iter()
        .find(|found| found.code == Code::UntestedTtl)
        .unwrap();
    assert!(untested.message.starts_with("with 1h, ") && untested.message.ends_with("with 2h"));
    assert!(
        sweep_csv(&swept)
            .lines()
            .all(|line| line.split(',').count() == 16)
    );
}

#[test]
fn too_much_work_is_refused_before_it_is_done() {
    let huge = |output| {
        trace(
            (0..1_000)
                .map(|at| row(at, 1 << 21, output, &[at]))
                .collect::<String>()
                .as_bytes(),
        )
    };
    let (ones, roomy) = ("server: {blockSize: 1}", "fleet: {cacheTokens: 5000000}");
    for (text, trace, words) in [
        (setup(&format!("{ones}\n{roomy}")), huge(1), "1,000,000,000"),
        (
            setup(&format!("server: {{blockSize: 65536}}\n{roomy}")),
            huge(1 << 21),
            "steps",
        ),
        (
            setup("fleet: {cacheTokens: 900000000}"),
            huge(1),
            "in its caches",
        ),
        (
            setup("fleet: {decodeMsPerToken: 2000000000}"),
            trace(row(0, 16, 9_000, &[1]).as_bytes()),
            "2200",
        ),
    ] {
        let result = replay(&text, &trace);
        assert!(
            !result.ok && said(&result, Code::Limit).1.contains(words),
            "{:?}",
            result.diagnostics
        );
    }
}

#[test]
fn a_v1_replay_is_the_v2_with_the_same_fields_in_events_only_mode() {
    let chat = Workload::Chat.trace(1);
    let run = |version: &str, fleet: &str| {
        let text = format!(
            "{}{{apiVersion: cpol/{version}, kind: Replay, server: {{blockSize: 512}}, fleet: \
             {{{fleet}}}, gateway: {{warmup: 40}}}}",
            policy("{evictionTTL: 10m}")
        );
        replay(&text, &chat)
    };
    for (old, new) in [
        ("", ""),
        ("cacheTokens: 0, replicas: 12", "replicas: 12"),
        (
            "cacheTokens: 200000, reportReuse: true",
            "cacheTokens: 200000, reportReuse: true",
        ),
    ] {
        let (old, new) = (
            run("v1", old),
            run("v2", &format!("mode: EventsOnly, {new}")),
        );
        assert_eq!(said(&old, Code::OlderModel).0, Severity::Note);
        assert!(new.ok && old.diagnostics.len() == new.diagnostics.len() + 1);
        assert_eq!((old.summary, old.analysis), (new.summary, new.analysis));
    }
    // Only that version allows steps that take no time.
    let instant = run(
        "v1",
        "decodeMsPerToken: 0, prefillTokensPerSecond: 9000000000000",
    );
    let ttft = instant.summary.unwrap().ttft_micros.unwrap();
    assert!((1..10).contains(&ttft.p50), "{ttft:?}");
}

#[test]
fn routing_matters_on_a_built_in_workload() {
    let tuned = policy("{affinityRouting: Disabled, minimumMatchedTokens: 2048}");
    let (summary, analysis) = results(
        &(tuned + &setup("server: {blockSize: 512}")),
        &Workload::Rag.trace(1),
    );
    assert_eq!(analysis.verdict.effect, Effect::Helped);
    assert!(
        summary.loaded_tokens > Some(0)
            && summary.reused_tokens > analysis.round_robin_reused_tokens
    );
}
