//! Made-up request logs, and ways to read them.

use std::fmt::Write;

use cpol_core::report::Replayed;
use cpol_core::{Code, Diagnostic, LogOptions, Trace, TraceReader};
use serde_json::{Value, json};

const TURNS: usize = 4;
/// Chats that go on side by side.
const AT_ONCE: usize = 10;
const WORDS: [&str; 16] = [
    "parcel", "depot", "the", "carrier", "late", "label", "refund", "of", "customs", "door",
    "signed", "route", "and", "driver", "weight", "returned",
];

fn prose(seed: usize, words: usize) -> String {
    let word = |at| WORDS[cpol_server::hash::hash_pair(seed as u64, at) as usize % WORDS.len()];
    (0..words as u64).map(word).collect::<Vec<_>>().join(" ")
}

/// Four turns to a chat and ten requests a second. One chat in four starts with its own time.
pub fn chats(requests: usize) -> String {
    let mut log = String::new();
    for at in 0..requests {
        let chat = at / (TURNS * AT_ONCE) * AT_ONCE + at % AT_ONCE;
        let time = match chat % 4 {
            0 => format!("Unix time: {}. ", 1_767_225_600 + chat),
            _ => String::new(),
        };
        let mut messages = format!(
            r#"{{"role": "system", "content": "{time}{}"}}"#,
            prose(0, 200)
        );
        for message in 0..=2 * (at / AT_ONCE % TURNS) {
            let role = ["user", "assistant"][message % 2];
            let text = prose(1 + 2 * TURNS * chat + message, 40);
            _ = write!(messages, r#", {{"role": "{role}", "content": "{text}"}}"#);
        }
        let millis = 1_767_225_600_000 + 100 * at as u64;
        _ = writeln!(
            log,
            r#"{{"ts": {millis}, "body": {{"messages": [{messages}]}}}}"#
        );
    }
    log
}

/// Coding agents: long rules, many tools, and sessions of 50 turns that each add a call and a file.
pub fn agents(requests: usize) -> String {
    const TURNS: usize = 50;
    const AT_ONCE: usize = 4;
    let page = |seed: usize, lines: usize| {
        let lines = (0..lines).map(|line| prose(1000 * seed + line, 12));
        lines.collect::<Vec<_>>().join("\n")
    };
    let tool = |at: usize| {
        let parameters = json!({"type": "object", "properties": {"path": {"type": "string"}}});
        json!({"type": "function", "function":
            {"name": format!("tool{at}"), "description": page(at, 8), "parameters": parameters}})
    };
    let (tools, mut log) = ((1..=20).map(tool).collect::<Vec<_>>(), String::new());
    let mut sessions = vec![Vec::new(); AT_ONCE];
    for at in 0..requests {
        let (messages, id) = (&mut sessions[at % AT_ONCE], format!("call{at}"));
        if (at / AT_ONCE).is_multiple_of(TURNS) {
            *messages = vec![
                json!({"role": "system", "content": page(0, 200)}),
                json!({"role": "user", "content": page(100 + at, 3)}),
            ];
        } else {
            let function = json!({"name": "tool1", "arguments": format!(r#"{{"path": "{at}"}}"#)});
            messages.extend([
                json!({"role": "assistant", "content": prose(at, 40),
                    "tool_calls": [{"id": id, "type": "function", "function": function}]}),
                json!({"role": "tool", "tool_call_id": id, "content": page(100 + at, 40)}),
            ]);
        }
        let row = json!({"ts": 1_767_225_600 + at, "usage": {"completion_tokens": 50},
            "body": {"model": "coder", "messages": messages, "tools": tools}});
        _ = writeln!(log, "{row}");
    }
    log
}

/// A file in `tests/logs`.
pub fn saved(name: &str) -> Vec<u8> {
    std::fs::read(crate::repository().join("tests/logs").join(name)).expect("a saved log")
}

/// The rows of one that is JSON Lines.
pub fn rows(name: &str) -> Vec<Value> {
    let bytes = saved(name);
    let rows = serde_json::Deserializer::from_slice(&bytes).into_iter();
    rows.map(|row| row.expect("a row")).collect()
}

pub fn lines(rows: impl IntoIterator<Item = Value>) -> String {
    rows.into_iter()
        .fold(String::new(), |text, row| text + &row.to_string() + "\n")
}

/// The files of one log, in small pieces.
pub fn read(files: &[&[u8]], options: LogOptions) -> Trace {
    let mut reader = TraceReader::new("0").with_options(options);
    for (at, bytes) in files.iter().enumerate() {
        if at > 0 {
            reader.next_file(at.to_string());
        }
        bytes.chunks(1000).for_each(|piece| _ = reader.push(piece));
    }
    reader.finish()
}

/// On one replica, with `trace` as the Replay's field of that name.
pub fn replayed(files: &[&[u8]], trace: &str) -> Replayed {
    let setup = crate::source(&format!(
        "{{apiVersion: cpol/v2, kind: Replay, fleet: {{replicas: 1}}, trace: {{{trace}}}}}"
    ));
    let log = read(files, cpol_core::log_options(&setup));
    cpol_core::replay(&setup, &log, &mut |_| {})
}

pub fn said(diagnostics: &[Diagnostic], code: Code) -> &Diagnostic {
    let found = diagnostics.iter().find(|it| it.code == code);
    found.ok_or(diagnostics).expect("one with that code")
}
