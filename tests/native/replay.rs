//! A replay's baselines and sweeps, and trace files as they are saved.

use cpol_core::report::{Field, MissCause, Replayed};
use cpol_core::{Code, Trace, TraceReader};
use cpol_fleet::explain_request;
use cpol_input::policy::Setting;
use cpol_tests::{policy, row, source, trace};
use cpol_traffic::Workload;

use crate::door::{gzip, utf16};

fn line(millis: impl std::fmt::Display, tokens: u64, ids: &[u64]) -> String {
    row(millis, tokens, 5, ids)
}

fn setup(rest: &str) -> String {
    format!("apiVersion: cpol/v2\nkind: Replay\ntenantId: t\n{rest}\n")
}

fn replay(text: &str, trace: &Trace) -> Replayed {
    cpol_core::replay(&source(text), trace, &mut |_| {})
}

#[test]
fn a_trace_reads_the_same_however_it_was_saved_or_cut() {
    // Two ids that differ only past 2^53.
    let lines = [
        line(0.5, 1024, &[1 << 53, 1]),
        line(10, 1024, &[(1 << 53) + 1, 1]),
        line(20, 1100, &[1 << 53, u64::MAX]),
    ];
    let text = setup("fleet: {replicas: 1}");
    let clean = replay(&text, &trace(lines.concat().as_bytes()));
    assert_eq!(clean.summary.as_ref().unwrap().reused_tokens, 512);
    let messy = format!(
        "\u{feff}{}\n  \n{}{}",
        lines[2],
        lines[0].replace('{', "{\"note\": \"é\", "),
        lines[1]
            .replace("1]", "1.0]")
            .replace("9007199254740993", "\"9007199254740993\"")
            .replace("1024", "\"1024\"")
            .trim()
    )
    .replace('\n', "\r\n");
    for bytes in [
        messy.clone().into_bytes(),
        messy.encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ] {
        let mut reader = TraceReader::new("trace");
        assert!(bytes.chunks(1).all(|byte| reader.push(byte)));
        assert_eq!(replay(&text, &reader.finish()), clean);
    }
}

#[test]
fn a_bad_trace_is_an_error_with_its_line() {
    let good = line(0, 512, &[1]);
    for (text, code, number, words) in [
        (
            format!("{good}\n{{\"timestamp\": 1}}"),
            Code::InvalidTrace,
            3,
            "input_length",
        ),
        (
            format!("{good}{}", good.replace("512", "-1")),
            Code::InvalidTrace,
            2,
            "whole number",
        ),
        (format!("[{good}"), Code::InvalidTrace, 2, "cut short"),
        (" \n".to_owned(), Code::InvalidTrace, 1, "empty"),
        (line(0, (1 << 21) + 1, &[1]), Code::Limit, 1, "2,097,152"),
        (
            format!("{good}{}", line(1e13, 512, &[1])),
            Code::Limit,
            2,
            "2200",
        ),
        (
            format!("{good}{}", "x".repeat((16 << 20) + 1)),
            Code::Limit,
            2,
            "16 MiB",
        ),
    ] {
        let result = replay(&setup(""), &trace(text.as_bytes()));
        let error = &result.diagnostics[0];
        assert!(
            !result.ok
                && (error.code, error.line) == (code, number)
                && error.message.contains(words),
            "{error:?}"
        );
    }
}

#[test]
fn chain_matching_off_is_warned_of() {
    let result = replay(
        &(policy("{strategy: {enableChainMatching: false}}") + &setup("")),
        &trace(line(0, 512, &[1]).as_bytes()),
    );
    assert_eq!(
        (
            result.diagnostics[0].code,
            result.summary.unwrap().reason_codes["NO_HINT"]
        ),
        (Code::ChainMatchingOff, 1)
    );
}

#[test]
fn the_round_robin_baseline_is_a_replay_that_follows_nothing() {
    let (chat, fleet) = (
        Workload::Chat.trace(1),
        "server: {blockSize: 256}\nfleet: {cacheTokens: 100000}",
    );
    let analysis = replay(&setup(fleet), &chat).analysis.unwrap();
    let reused = |rest: &str| replay(&setup(rest), &chat).summary.unwrap().reused_tokens;
    assert_eq!(
        analysis.round_robin_reused_tokens,
        reused(&format!("{fleet}\ngateway: {{follow: []}}"))
    );
    assert_eq!(
        analysis.ideal_reused_tokens,
        reused("server: {blockSize: 256}\nfleet: {replicas: 1, cacheTokens: 1000000000}")
    );
}

#[test]
fn a_sweep_shows_the_ttl_cliff_and_a_late_request_explains_it() {
    let (chat, text) = (
        Workload::Chat.trace(1),
        source(&setup("server: {blockSize: 512}")),
    );
    let sweep = |values: &[&str]| {
        cpol_core::sweep(
            &text,
            &chat,
            "evictionTTL",
            &values
                .iter()
                .map(|value| (*value).to_owned())
                .collect::<Vec<_>>(),
            &mut |_| {},
        )
    };
    let points = sweep(&["30m", "2h"]).points;
    assert!(points[1].reuse > points[0].reuse + 0.1, "{points:?}");
    assert!(sweep(&["1d"]).diagnostics[0].help.contains("24h"));
    let late = explain_request(&text, &chat, chat.requests() - 1, &mut |_| {}).unwrap();
    let causes: Vec<_> = late
        .lookup
        .candidates
        .iter()
        .map(|candidate| candidate.cause)
        .collect();
    assert_eq!(causes, [Some(MissCause::Sweep); 8]);
}

#[test]
fn replays_of_one_plan_run_on_threads_and_agree_with_the_sweep() {
    let (chat, text) = (
        Workload::Chat.trace(1),
        source(&setup("server: {blockSize: 512}")),
    );
    let plan = cpol_fleet::Plan::read(&text, &chat).0.unwrap();
    let reuse = |field, value| {
        let policy = plan
            .spec
            .with(&[Setting::admit(field, value).unwrap()])
            .resolve();
        let summary = plan.summary(&plan.run(&policy, &mut |_| {}).unwrap());
        summary.share(summary.reused_tokens)
    };
    let values = ["5m", "2h"];
    let on_threads = std::thread::scope(|scope| {
        values
            .map(|value| scope.spawn(move || reuse(Field::EvictionTtl, value)))
            .map(|thread| thread.join().unwrap())
    });
    let swept = cpol_core::sweep(
        &text,
        &chat,
        "evictionTTL",
        &values.map(str::to_owned),
        &mut |_| {},
    );
    assert_eq!(
        swept
            .points
            .iter()
            .map(|point| point.reuse)
            .collect::<Vec<_>>(),
        on_threads
    );
}

#[test]
fn entries_expire_in_an_idle_stretch_at_the_sweep() {
    let busy: String = (0..23).map(|at| line(at * 1_000, 512, &[at])).collect();
    let text = busy + &line(7_200_000, 512, &[99]);
    let timeline = replay(&setup(""), &trace(text.as_bytes()))
        .analysis
        .unwrap()
        .timeline;
    // Periods are five minutes long, and the TTL is thirty.
    let entries: Vec<u64> = timeline.iter().map(|period| period.entries).collect();
    assert_eq!(entries, [&[23 * 32; 6][..], &[0; 17], &[32]].concat());
    assert_eq!(timeline[6].evictions.ttl, 23 * 32);
    assert_eq!(timeline[23].evictions.ttl, 0);
}

#[test]
fn with_no_replay_the_tenant_is_one_that_a_policy_governs() {
    let requests = trace(line(0, 512, &[1]).as_bytes());
    let tenant = |namespaces: &[&str]| {
        let in_namespace =
            |name| policy("{}").replace("namespace: t", &format!("namespace: {name}"));
        let text: String = namespaces.iter().map(in_namespace).collect();
        cpol_fleet::Plan::read(&source(&text), &requests)
            .0
            .unwrap()
            .setup
            .tenant
    };
    assert_eq!(tenant(&["prod"]), "prod");
    assert_eq!(tenant(&["prod", "batch"]), "prod");
    assert_eq!(tenant(&["prod", "serving"]), "serving");
}

#[test]
fn gzip_is_read_in_pieces_and_its_damage_is_named() {
    let text: String = (0..900).map(|at| line(at, 512, &[at % 7])).collect();
    let (plain, packed) = (
        replay(&setup(""), &trace(text.as_bytes())),
        gzip(text.as_bytes()),
    );
    let (front, back) = text.as_bytes().split_at(1_001);
    for bytes in [
        packed.clone(),
        gzip(&utf16(&text)),
        [gzip(front), gzip(back)].concat(),
    ] {
        for size in [1, bytes.len()] {
            let mut reader = TraceReader::new("trace");
            assert!(bytes.chunks(size).all(|piece| reader.push(piece)));
            assert_eq!(replay(&setup(""), &reader.finish()), plain);
        }
    }
    let error = |bytes: &[u8]| {
        replay(&setup(""), &trace(bytes))
            .diagnostics
            .remove(0)
            .message
    };
    for length in [2, packed.len() / 2, packed.len() - 1] {
        assert!(error(&packed[..length]).contains("gzip"), "{length}");
    }
    assert!(error(&gzip(&vec![b'x'; 17 << 20])).contains("16 MiB"));
}
