//! A request log of made-up chats.

use std::fmt::Write;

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
