//! A log gives the same result whoever wrote it, and however it was wrapped, packed or cut up.

use cpol_core::report::{Replayed, Summary};
use cpol_core::{Code, Severity, Tokenizer};
use cpol_tests::fuzzing;
use cpol_tests::logs::{lines, replayed, rows, said, saved};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use crate::door::gzip;

const FORMS: [(&str, &str); 13] = [
    ("litellm-payload.jsonl", "LiteLLM payload"),
    ("litellm-spend.jsonl", "LiteLLM spend log"),
    ("kong.jsonl", "Kong"),
    ("langfuse.jsonl", "Langfuse"),
    ("helicone.jsonl", "plain"),
    ("envoy.jsonl", "plain"),
    ("docker.jsonl", "plain"),
    ("kubectl.jsonl", "plain"),
    ("zone-0000.jsonl", "plain"),
    ("python-logging.jsonl", "plain"),
    ("latency-in-time.jsonl", "plain"),
    ("message-parts.jsonl", "plain"),
    ("clean.jsonl.zst", "plain"),
];

/// Of the clean log's rows as `serde_json` writes them, which sorts the tools' keys.
pub(crate) fn rewritten() -> Option<Summary> {
    replayed(&[lines(rows("clean.jsonl")).as_bytes()], "").summary
}

pub(crate) fn clean() -> Option<Summary> {
    let summary = replayed(&[&saved("clean.jsonl")], "").summary;
    assert!(
        summary
            .as_ref()
            .is_some_and(|it| it.requests == 9 && it.reused_tokens > 0)
    );
    summary
}

fn refusal(log: &str, trace: &str) -> (String, String) {
    let Replayed {
        ok, diagnostics, ..
    } = replayed(&[log.as_bytes()], trace);
    let error = said(&diagnostics, Code::UnknownLayout);
    assert!(!ok && error.severity == Severity::Error, "{diagnostics:#?}");
    (error.message.clone(), error.help.clone())
}

#[test]
fn every_built_in_layout_gives_what_the_clean_log_gives() {
    let ids = |bytes: &[u8]| {
        let prompts = Tokenizer::estimate().prompts(&[("log", bytes)], 16).prompts;
        prompts
            .into_iter()
            .map(|it| it.token_ids)
            .collect::<Vec<_>>()
    };
    let (summary, tokens) = (clean(), ids(&saved("clean.jsonl")));
    for (name, layout) in FORMS {
        let result = replayed(&[&saved(name)], "");
        assert_eq!(result.summary, summary, "{name}");
        let facts = &result.analysis.unwrap().traces[0];
        let log = facts.log.as_ref().unwrap();
        assert!(facts.summary.contains("over 58s"), "{name}: {facts:?}");
        assert_eq!((&*log.layout, log.left_out.len()), (layout, 0), "{name}");
        assert_eq!(log.token_counts.as_ref().unwrap().requests, 9, "{name}");
        assert_eq!(ids(&saved(name)), tokens, "{name}");
    }
}

#[test]
fn several_files_are_one_log_in_any_order_and_packing() {
    let (old, new) = (saved("rotated-1.jsonl"), saved("rotated-2.jsonl"));
    let packed = gzip(&old);
    for files in [&[&*old, &new][..], &[&new, &packed], &[b"", &new, &old]] {
        assert_eq!(replayed(files, "").summary, clean());
    }
    let trace = cpol_tests::row(0, 16, 1, &[1]);
    assert!(!replayed(&[&old, trace.as_bytes()], "").ok);
}

#[test]
fn zstd_may_have_several_frames_but_none_cut_short() {
    let packed = saved("clean.jsonl.zst");
    assert_eq!(
        replayed(&[&packed.repeat(2)], "").summary.unwrap().requests,
        18
    );
    let cut = replayed(&[&packed[..packed.len() - 9]], "");
    assert!(
        !cut.ok
            && cut.diagnostics[0]
                .message
                .contains("zstd data is damaged or cut short")
    );
}

#[test]
fn what_a_runtime_puts_around_a_line_is_no_part_of_it() {
    fn pieces(line: &str) -> [&str; 3] {
        [&line[..900], &line[900..2000], &line[2000..]]
    }
    let forms: [fn(&str) -> String; 4] = [
        |line| format!("gateway-1  | {line}\n"),
        |line| format!("[pod/gateway-0/proxy] 2026-03-02T09:00:00Z {line}\r\n"),
        |line| {
            let [first, second, last] = pieces(line);
            format!("T stdout P {first}\nT stderr F hi\nT stdout P {second}\nT stdout F {last}\n")
        },
        |line| {
            let row = |piece| format!("{{\"log\":{},\"stream\":\"stdout\"}}\n", json!(piece));
            pieces(&format!("{line}\n")).map(row).concat()
        },
    ];
    let plain = String::from_utf8(saved("clean.jsonl")).unwrap();
    for form in forms {
        let log: String = plain.lines().map(form).collect();
        assert_eq!(replayed(&[log.as_bytes()], "").summary, clean(), "{log}");
    }
}

/// The clean log as nobody else writes it.
pub(crate) fn own_layout() -> String {
    lines(rows("clean.jsonl").iter().map(|row| {
        json!({"call": {"received": row["timestamp"], "sent": row["body"].to_string()},
            "secret": "not-for-output",
            "meter": {"tokens.in": row["usage"]["prompt_tokens"],
                "tokens.out": row["usage"]["completion_tokens"]}})
    }))
}

#[test]
fn a_log_that_fits_no_layout_is_told_its_keys_and_the_fields_that_read_it() {
    let (_, help) = refusal(&own_layout(), "");
    assert!(
        help.contains("`secret`") && !help.contains("not-for-output"),
        "{help}"
    );
    let advised = help.split("--log-field ").skip(1);
    let fields: Vec<_> = advised
        .map(|it| {
            it.split([' ', '`'])
                .next()
                .unwrap()
                .replace('\'', "")
                .replace('=', ": ")
        })
        .collect();
    let trace = format!("fields: {{{}}}", fields.join(", "));
    let result = replayed(&[own_layout().as_bytes()], &trace);
    assert_eq!(
        result.summary,
        rewritten(),
        "{trace}: {:#?}",
        result.diagnostics
    );
    let (message, _) = refusal(&own_layout(), &trace.replace("received", "recieved"));
    assert!(
        message.contains("no time") || message.contains("recieved"),
        "{message}"
    );
}

#[test]
fn a_field_overrides_its_part_of_a_built_in_layout() {
    let late = |mut row: Value| {
        row["arrived"] = row["timestamp"].take();
        row["timestamp"] = "2026-03-02T10:00:00Z".into();
        row
    };
    let log = lines(rows("clean.jsonl").into_iter().map(late));
    assert_ne!(replayed(&[log.as_bytes()], "").summary, rewritten());
    assert_eq!(
        replayed(&[log.as_bytes()], "fields: {time: arrived}").summary,
        rewritten()
    );
}

#[test]
fn rows_that_cannot_be_replayed_are_told_what_they_lack() {
    let each = |row: fn(u32) -> Value| lines((0..12).map(row));
    for (log, words) in [
        (
            each(|at| json!({"span_id": at, "attributes": {"gen_ai.system": "vllm"}})),
            "spans",
        ),
        (
            each(|at| json!({"ts": at, "usage": {"prompt_tokens": 9}})),
            "no request bodies",
        ),
        (
            each(|at| json!({"time": f64::from(at * 7 % 5) / 4.0, "prompt": "Hi"})),
            "a duration",
        ),
    ] {
        let (message, _) = refusal(&log, "");
        assert!(message.contains(words), "{message}");
    }
}

proptest! {
    #![proptest_config(crate::generate::seeded(100))]

    #[test]
    fn a_damaged_row_of_any_layout_is_read_or_refused_with_a_place(
        (name, _) in select(&FORMS[..]),
        damage in vec((any::<Index>(), select(&b"{}[],\"\\\n -:.1x"[..])), 1..4),
    ) {
        let mut bytes = saved(name);
        bytes.truncate(9_000);
        for (place, byte) in damage {
            *place.get_mut(&mut bytes) = byte;
        }
        fuzzing::trace(&bytes);
    }
}

#[test]
fn dockers_rows_are_read_in_any_order_of_keys_and_as_an_array() {
    let reversed = |row: &Value| {
        let [time, stream, log] = ["time", "stream", "log"].map(|key| &row[key]);
        format!("{{\"time\": {time}, \"stream\": {stream}, \"log\": {log}}}\n")
    };
    let rows = rows("docker.jsonl");
    let lines: String = rows.iter().map(reversed).collect();
    for log in [lines, format!("{:#}", json!(rows))] {
        assert_eq!(replayed(&[log.as_bytes()], "").summary, clean());
    }
}
