//! Request logs: as traces, as prompts, and as shared traces.

use cpol_base::clock::Instant;
use cpol_core::report::{PartingCause, Replayed};
use cpol_core::{Code, LogOptions, Severity, Tokenizer, TraceReader, share_trace};
use cpol_prompt::Request;
use cpol_server::hash::fingerprint;
use cpol_sim::Traffic;
use cpol_syntax::door::FileKind;
use cpol_tests::logs::{chats, lines};
use cpol_tests::{fuzzing, source, trace};
use cpol_traffic::{Schedule, Terms};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use crate::generate::seeded;

const RULES: &str = "You answer questions about parcels. Be brief, name the depot that holds the \
    parcel, and never promise a day of delivery that the carrier has not confirmed.";

fn body(system: &str) -> Value {
    json!({"messages": [
        {"role": "system", "content": format!("{system} {RULES}")},
        {"role": "user", "content": "Where is it?"},
    ]})
}

fn replay(rest: &str, log: &str) -> Replayed {
    let setup = source(&format!("apiVersion: cpol/v2\nkind: Replay\n{rest}"));
    cpol_core::replay(&setup, &trace(log.as_bytes()), &mut |_| {})
}

fn message(result: &Replayed, code: Code) -> Option<&str> {
    let found = result.diagnostics.iter().find(|found| found.code == code);
    found.map(|found| &*found.message)
}

#[test]
fn every_form_of_a_row_replays_alike() {
    const START: i64 = 1_767_225_600;
    fn usage() -> Value {
        json!({"usage": {"completion_tokens": 9}})
    }
    let forms: [fn(i64) -> Value; 7] = [
        |s| json!({"timestamp": START + s, "messages": body("")["messages"], "response": usage()}),
        |s| {
            json!({"@timestamp": format!("2026-01-01T00:00:0{s}Z"), "body": body(""),
                "usage": {"completion_tokens": "9"}})
        },
        |s| {
            json!({"time": format!("2026-01-01 00:00:0{s}"), "request": body("").to_string(),
                "usage": usage()["usage"]})
        },
        |s| json!({"ts": 1000 * s, "request_body": body(""), "response": usage().to_string()}),
        |s| {
            json!({"created": (START + s) * 1_000_000_000, "request": {"body": body("")},
                "response": usage()})
        },
        |s| {
            json!({"created_at": (START + s) as f64 + 0.5, "request": "POST /v1", "body": body(""),
                "response": usage()})
        },
        |s| {
            json!({"startTime": format!("2026-01-01T01:00:0{s}+01:00"), "delay": 1,
                "body": body(""), "response": usage()})
        },
    ];
    let results = forms.map(|form| {
        let log = lines([0, 2, 1].map(form));
        assert_eq!(FileKind::of(&log), FileKind::Log, "{log}");
        let result = replay("fleet: {replicas: 1}", &log);
        assert_eq!(message(&result, Code::AssumedOutput), None, "{log}");
        let facts = &result.analysis.as_ref().unwrap().traces[0];
        assert_eq!((&*facts.format, facts.estimated), ("request log", true));
        assert!(
            facts.summary.contains("estimated") && facts.summary.contains("over 2s"),
            "{facts:?}"
        );
        result.summary.unwrap()
    });
    assert!(results[0].reused_tokens > 0);
    assert!(results.iter().all(|summary| *summary == results[0]));
    let array = serde_json::to_string_pretty(&[0, 2, 1].map(forms[1])).unwrap();
    assert_eq!(
        replay("fleet: {replicas: 1}", &array).summary.as_ref(),
        Some(&results[0])
    );
}

#[test]
fn what_is_skipped_assumed_or_left_out_is_said_once() {
    let odd = json!({"messages": [{"role": "user", "content": [{"type": "hologram"}]}]});
    let log = format!(
        "listening on :8000\n{}{{\"ts\": 9, \"body\": {{\"messages\": [{{\"ro\n",
        lines([
            json!({"timestamp": 0, "path": "/health"}),
            json!({"ts": 1, "body": body("")}),
            json!({"ts": 2, "body": ""}),
            json!({"ts": 3, "body": odd}),
            json!({"ts": 4, "body": body(""), "usage": {"completion_tokens": 3}}),
        ])
    );
    let result = replay("", &log);
    assert_eq!(result.summary.as_ref().unwrap().requests, 2);
    assert_eq!(
        message(&result, Code::SkippedLines),
        Some("skipped 3 lines with no request")
    );
    assert!(
        message(&result, Code::AssumedOutput)
            .unwrap()
            .contains("256 tokens for 1 of 2")
    );
    let warning = &result.diagnostics[0];
    assert_eq!((warning.severity, warning.line), (Severity::Warning, 5));
    assert!(warning.message.contains("2 of 4 requests (lines 5, 7)"));

    for (log, line, words) in [
        (lines([json!({"ts": 3, "body": odd})]), 1, "part"),
        (
            lines([json!({"ts": 1, "body": body("")}), body(""), body("")]),
            2,
            "has no time",
        ),
        (
            lines([json!({"ts": "noon", "body": body("")})]),
            1,
            "`ts` must be",
        ),
    ] {
        let result = replay("", &log);
        let error = &result.diagnostics[0];
        assert!(
            !result.ok && error.line == line && error.message.contains(words),
            "{error:?}"
        );
    }
}

#[test]
fn a_key_that_only_vllm_heeds_is_warned_of_once_in_a_log() {
    let messages = &body("")["messages"];
    let row =
        |at| json!({"ts": at, "messages": messages, "chat_template": (at > 0).then_some("x")});
    let result = replay("", &lines((0..4).map(row)));
    let warnings = (result.diagnostics.iter()).filter(|it| it.code == Code::IgnoredKey);
    assert_eq!(warnings.map(|it| it.line).collect::<Vec<_>>(), [2]);
}

#[test]
fn a_log_may_start_with_any_stray_line() {
    let log = lines([0, 1, 2].map(|at| json!({"ts": at, "body": body("")})));
    for stray in [
        "[2026-01-01 00:00:00] INFO starting",
        "[ GIN ] listening",
        r#"{"time": 1, "msg": "retry", "delay": 5}"#,
        r#"{"conversations": 3}"#,
    ] {
        let text = format!("{stray}\n{log}");
        let result = replay("", &text);
        assert_eq!(FileKind::of(&text), FileKind::Log, "{stray}");
        let skipped = message(&result, Code::SkippedLines);
        assert_eq!(skipped, Some("skipped 1 line with no request"), "{stray}");
        assert_eq!(result.summary.unwrap().requests, 3);
    }
}

#[test]
fn a_logs_blocks_are_the_fingerprints_of_its_tokens() {
    let log = trace(lines([json!({"ts": 0, "body": body("")})]).as_bytes());
    let request = Request::parse(&body("").to_string()).unwrap();
    let tokenized = cpol_prompt::Tokenizer::estimate().tokenize(&request, Instant::DEFAULT_START);
    let tokens: Vec<_> = tokenized
        .unwrap()
        .ids
        .into_iter()
        .map(u32::to_le_bytes)
        .collect();
    for size in [16, 5, 16] {
        let terms = Terms {
            block_size: Some(512),
            time_unit: None,
            fields: &[],
            served: &cpol_base::log::Served::default(),
            keeps_all_models: false,
            server_block_size: size,
            tenant: "t",
            prefill_tokens_per_second: 1e4,
        };
        let chain = Schedule::new(&log, &terms)
            .0
            .unwrap()
            .prompt(0)
            .chain::<u64>(0);
        assert!(chain.len() > 2);
        assert_eq!(chain, fingerprint::<u64>(&tokens, size));
    }
}

#[test]
fn a_replay_names_the_breakers_within_each_tenant() {
    const TIME: f64 = 1_767_225_600.25;
    let row = |tenant, system: &str| json!({"ts": TIME, "tenant_id": tenant, "body": body(system)});
    let log = lines([
        row("a", "Id: 17."),
        row("b", "Id: 18."),
        row("a", "Id: 19."),
        row("c", "At 09:14."),
        row("c", "At 09:15."),
        row("c", "At 10:02."),
    ]);
    let mut reader = TraceReader::new("log").with_options(LogOptions::default().excerpts(true));
    reader.push(log.as_bytes());
    let breakers = cpol_core::replay(&source(""), &reader.finish(), &mut |_| {}).breakers;
    let found: Vec<_> = breakers.iter().map(|it| (it.cause, it.requests)).collect();
    assert_eq!(found, [(PartingCause::Date, 2), (PartingCause::Id, 1)]);
    let pair = &breakers[1].example;
    assert_eq!(
        serde_json::from_str::<Value>(&pair.earlier).unwrap(),
        body("Id: 17.")
    );
    assert_eq!(pair.later_time.as_deref(), Some("2026-01-01T00:00:00Z"));
    let parted = Tokenizer::estimate().part(pair.earlier.as_bytes(), pair.later.as_bytes(), 16);
    let parting = parted.parting.unwrap();
    let whole_blocks =
        (parting.shared_tokens + parting.recoverable_tokens) / 16 - parting.shared_blocks;
    assert_eq!(breakers[1].recoverable_tokens, 16 * whole_blocks);
}

#[test]
fn a_shared_trace_has_no_text_and_the_same_round_robin() {
    let log = chats(120).replacen("{\"ts\"", "{\"tenant_id\": \"other\", \"ts\"", 20);
    for size in [16, 48] {
        let shared = share_trace(&trace(log.as_bytes()), size).trace.unwrap();
        let mut words: Vec<_> = shared
            .split(|c: char| !c.is_alphabetic() && c != '_')
            .collect();
        words.sort_unstable();
        words.dedup();
        assert_eq!(
            words.join(" "),
            " hash_ids input_length other output_assumed output_length tenant_id timestamp \
             tokens_estimated true"
        );
        assert!(shared.starts_with(r#"{"timestamp": 0, "#) && shared.contains("[0, 1, 2"));
        let setup = format!(
            "server: {{blockSize: {size}}}\nfleet: {{replicas: 3, cacheTokens: 4000}}\n\
             gateway: {{follow: []}}"
        );
        let [of_log, of_shared] = [&log, &shared].map(|text| replay(&setup, text).summary.unwrap());
        assert!(of_log.reused_tokens > 0);
        assert_eq!(of_log, of_shared);
    }
}

#[test]
fn a_request_is_read_however_it_is_laid_out() {
    let compact = body("").to_string();
    let utf16: Vec<u8> = format!("\u{feff}{compact}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let by_hand = format!("\u{feff}{}\r\n", compact.replace("},", "},\r\n  "));
    let pretty = serde_json::to_string_pretty(&body("")).unwrap();
    let files = [
        compact.as_bytes(),
        &utf16,
        by_hand.as_bytes(),
        pretty.as_bytes(),
    ];
    let result = Tokenizer::estimate().prompts(&files.map(|bytes| ("f", bytes)), 16);
    assert_eq!(result.prompts.len(), 4, "{:?}", result.diagnostics);
    assert!(
        result
            .prompts
            .iter()
            .all(|it| it.token_ids == result.prompts[0].token_ids)
    );

    for (text, line, words) in [
        ("{\n \"messages\": [\n  {\"role\": user}]}", 3, "not JSON"),
        ("{\"model\": \"m\"}", 1, "no request"),
        ("", 1, "no request"),
    ] {
        let result = Tokenizer::estimate().prompts(&[("f", text.as_bytes())], 16);
        let error = &result.diagnostics[0];
        assert!(
            !result.ok && error.line == line && error.message.contains(words),
            "{error:?}"
        );
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn the_closest_prompt_is_the_latest_of_those_that_share_the_most(
        prompts in vec(vec(0..3_u32, 0..7), 1..30),
    ) {
        let log = lines(prompts.iter().map(|ids| json!({"prompt": ids})));
        let result = Tokenizer::estimate().prompts(&[("log", log.as_bytes())], 2);
        prop_assert_eq!(result.prompts.len(), prompts.len());
        for (at, (found, ids)) in result.prompts.iter().zip(&prompts).enumerate() {
            let shared =
                |other: &Vec<u32>| other.iter().zip(ids).take_while(|(a, b)| a == b).count();
            let best = (0..at).map(|other| (shared(&prompts[other]), other)).max();
            let expected = best.map(|(shared, other)| {
                let is_continued = shared == ids.len().min(prompts[other].len());
                (other, shared as u64, shared as u64 / 2, is_continued)
            });
            let found = found.closest.as_ref().map(|it| {
                (it.prompt, it.shared_tokens, it.shared_blocks, it.cause == PartingCause::None)
            });
            prop_assert_eq!(found, expected);
        }
    }

    #[test]
    fn a_damaged_log_is_read_or_refused_with_a_place(
        damage in vec((any::<Index>(), select(&b"{}[],\"\\\n\r -:.19x\xc3"[..])), 0..3),
    ) {
        let row = |system| json!({"ts": 1, "body": body(system)});
        let rows = [row("Größe, Monday 09:14."), row("Größe, Friday 10:02.")];
        let mut bytes = lines(rows).into_bytes();
        for (place, byte) in damage {
            *place.get_mut(&mut bytes) = byte;
        }
        fuzzing::trace(&bytes);
    }

    #[test]
    fn any_two_texts_part_somewhere(pieces in vec(vec(select(&[
        "Monday", " ", "\n", "2026-01-05", "T", "09:14", "é", "5", ". ", "id: ", "a1b2c3d4",
        "{\"a\":1", "}", "年", "<|x|>", "May", "-",
    ][..]), 0..6), 4)) {
        let [start, earlier, later, end] = [0, 1, 2, 3].map(|at| pieces[at].concat());
        let request = |middle| body(&format!("{start}{middle}{end}"));
        fuzzing::trace(lines([request(earlier), request(later)]).as_bytes());
    }
}
