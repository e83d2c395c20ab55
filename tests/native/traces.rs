//! Traces as people have them: their layouts, formats and units.

use cpol_core::report::{Replayed, TraceFacts};
use cpol_core::{Code, TraceReader};
use cpol_tests::{fuzzing, row, source, trace};
use cpol_traffic::Workload;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::generate::seeded;

fn replay(rest: &str, text: &str) -> Replayed {
    let setup = format!("apiVersion: cpol/v2\nkind: Replay\n{rest}");
    cpol_core::replay(&source(&setup), &trace(text.as_bytes()), &mut |_| {})
}

#[track_caller]
fn facts(rest: &str, text: &str) -> TraceFacts {
    let result = replay(rest, text);
    assert!(result.ok, "{:?}", result.diagnostics);
    result.analysis.unwrap().traces.remove(0)
}

fn help(result: &Replayed, code: Code) -> Option<&str> {
    Some(
        &result
            .diagnostics
            .iter()
            .find(|found| found.code == code)?
            .help,
    )
}

/// Twenty rows of 512 tokens, one unit of time apart, with 32 ids of which they share the first.
fn ids_of_16_tokens() -> String {
    let ids = |at: u64| (0..32).map(|id| id * (100 * at + 1)).collect::<Vec<_>>();
    (0..20).map(|at| row(at, 512, 1, &ids(at))).collect()
}

#[test]
fn the_block_size_is_worked_out_and_a_wrong_one_is_doubted() {
    let text = ids_of_16_tokens();
    let worked_out = replay("fleet: {replicas: 1}", &text);
    assert_eq!(help(&worked_out, Code::TraceBlockSize), None);
    assert_eq!(worked_out.summary.unwrap().reused_tokens, 19 * 16);
    assert!(
        facts("", &text)
            .summary
            .contains("16 tokens to an id (worked out)")
    );
    assert!(
        help(
            &replay("trace: {blockSize: 512}", &text),
            Code::TraceBlockSize
        )
        .unwrap()
        .contains("fit 16")
    );
    assert!(!replay("server: {blockSize: 32}", &text).ok);
    assert_eq!(facts("", &row(0, 100, 1, &[1])).block_size, 512);
    assert_eq!(
        facts("server: {blockSize: 48}", &row(0, 480, 1, &[1; 10])).block_size,
        48
    );
}

#[test]
fn times_are_read_in_their_own_unit() {
    let bailian = r#"{"chat_id": 1, "parent_chat_id": null, "#;
    for (rest, opening, [first, last], unit) in [
        ("", "{", ["0", "1500"], Some("ms")),
        ("trace: {timeUnit: s}", "{", ["0", "1.5"], Some("s")),
        ("", bailian, ["7", "8.5"], Some("s")),
        ("", "{", ["1767225600", "1767225601.5"], Some("s")),
        ("", "{", ["1767225600000", "1767225601500"], Some("ms")),
        (
            "",
            "{",
            ["1767225600000000", "1767225601500000"],
            Some("us"),
        ),
        (
            "",
            "{",
            ["1767225600000000001", "1767225601500000001"],
            Some("ns"),
        ),
        (
            "",
            "{",
            [
                r#""2026-01-01 00:00:00""#,
                r#""2026-01-01T01:00:01.5+01:00""#,
            ],
            None,
        ),
    ] {
        let read = facts(
            rest,
            &(row(last, 16, 1, &[1]) + &row(first, 16, 1, &[1])).replace('{', opening),
        );
        let expected = (unit, "1.5".to_owned(), rest.is_empty() && unit.is_some());
        assert_eq!(
            (
                read.time_unit.as_deref(),
                read.duration_seconds.to_string(),
                read.time_unit_worked_out
            ),
            expected
        );
        assert_eq!(read.format == "Qwen-Bailian", opening == bailian);
    }
}

#[test]
fn an_unlikely_rate_names_the_time_unit() {
    let rows = |pause: u64| {
        (0..20)
            .map(|at| row(at * pause, 4096, 1, &[at; 8]))
            .collect::<String>()
    };
    let doubt =
        |rest, pause| help(&replay(rest, &rows(pause)), Code::TraceTimeUnit).map(str::to_owned);
    assert!(doubt("", 1).unwrap().contains("timeUnit: s}"));
    assert!(doubt("", 100_000_000).unwrap().contains("timeUnit: us}"));
    assert_eq!(
        (doubt("", 1_000), doubt("trace: {timeUnit: ms}", 1)),
        (None, None)
    );
}

#[test]
fn an_array_and_string_ids_read_as_lines_and_numbers_do() {
    let reused = |text: &str| {
        let mut reader = TraceReader::new("");
        assert!(text.as_bytes().chunks(3).all(|piece| reader.push(piece)));
        let setup = source("{apiVersion: cpol/v2, kind: Replay, fleet: {replicas: 1}}");
        cpol_core::replay(&setup, &reader.finish(), &mut |_| {})
            .summary
            .unwrap()
            .reused_tokens
    };
    let long = "340282366920938463463374607431768211455";
    let rows = [
        r#""a}\"", "é""#,
        r#""a}\"", "\u00e9""#,
        r#""a}", "é""#,
        &format!("{long}, 1"),
        &format!("{long}, 2"),
    ]
    .map(|ids| row(0, 1024, 1, &[7]).replace('7', ids));
    let pretty = rows
        .clone()
        .map(|row| row.replacen('{', "{\r\n", 1).replace(", ", ",\n"));
    for text in [
        rows.concat(),
        pretty.concat(),
        format!("\u{feff} [{}]", rows.join(",").replace('\n', "")),
        format!("[\n{}]\n", pretty.join(",")),
    ] {
        // An engine computes a prompt's last block even if it has it.
        assert_eq!(reused(&text), 1008 + 512, "{text}");
    }
    let error = replay("", &format!("[\n{},\n  {{\"timestamp\": x}}]", rows[0]))
        .diagnostics
        .remove(0);
    assert_eq!((error.line, error.column), (4, 17));
}

#[test]
fn a_format_that_cannot_be_replayed_is_told_what_it_lacks() {
    for (text, words) in [
        (
            "TIMESTAMP,ContextTokens,GeneratedTokens\n2023-11-16 18:15:46,374,44",
            "no prefixes",
        ),
        (
            "Timestamp,Model,Request tokens,Response tokens\n5,ChatGPT,472,18",
            "no prefixes",
        ),
        (
            r#"[{"id": "a", "conversations": [{"from": "human", "value": "Hi"}]}]"#,
            "no times",
        ),
        (
            r#"{"timestamp": "1", "input_length": 9, "hash_ids": {"sys_prompt": [1]}}"#,
            "unequal length",
        ),
        (
            "{\n  \"hash_id_scope\": \"local\",\n  \"requests\": []\n}",
            "no common clock",
        ),
        (
            r#"{"session_id": "a", "delay": 5, "input_length": 9, "hash_ids": [1]}"#,
            "no common clock",
        ),
    ] {
        let error = replay("", text).diagnostics.remove(0);
        assert!(
            error.code == Code::InvalidTrace && error.message.contains(words),
            "{error:?}"
        );
    }
}

#[test]
fn a_workload_has_its_own_units() {
    let summary = |rest: &str| {
        let text = format!("apiVersion: cpol/v2\nkind: Replay\nserver: {{blockSize: 256}}\n{rest}");
        cpol_core::replay(&source(&text), &Workload::Rag.trace(1), &mut |_| {})
            .summary
            .unwrap()
    };
    let plain = summary("");
    assert_eq!(plain, summary("trace: {blockSize: 256, timeUnit: s}"));
    assert_eq!(plain.requests, 6_000);
}

const TELLING_BYTES: &[u8] = b"{}[],\"\\\n\r\0 -.e19";

fn damaged(is_array: bool, damage: &[(Index, u8)]) -> Vec<u8> {
    let rows = [
        row(0, 600, 5, &[1, 2]),
        row(9, 1024, 0, &[1, 3]).replace('{', r#"{"tenant_id": "u", "#),
    ];
    let mut bytes = if is_array {
        format!("[{}]", rows.join(","))
    } else {
        rows.concat()
    }
    .into_bytes();
    for (place, byte) in damage {
        *place.get_mut(&mut bytes) = *byte;
    }
    bytes
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_damaged_trace_is_replayed_or_refused_with_a_place(
        is_array: bool,
        damage in vec((any::<Index>(), select(TELLING_BYTES)), 0..3),
    ) {
        fuzzing::trace(&damaged(is_array, &damage));
    }
}
