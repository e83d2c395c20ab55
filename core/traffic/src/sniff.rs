//! Tells a trace from a manifest, without linking a reader for either.

use crate::decode::GZIP_MARK;
use crate::log::entry::{BODY_KEYS, TIME_KEYS};

const HEAD_BYTES: usize = 64 << 10;

/// Keys and columns of traces, those that are refused with a reason among them.
const MARKS: [&[u8]; 7] = [
    b"hash_ids",
    b"input_length",
    b"output_length",
    b"\"timestamp\"",
    b"\"conversations\"",
    b"ContextTokens",
    b"Request tokens",
];

/// Whether a file that starts with `head` is meant as a trace, even a damaged one. The first
/// 64 KiB decide. A log is one, but one or two requests with no time are not.
pub fn is_trace(head: &[u8]) -> bool {
    // ASCII in UTF-16 is the same bytes with zeros between, and a byte order mark is not ASCII.
    let ascii = head.iter().take(HEAD_BYTES).copied();
    let ascii: Vec<u8> = ascii.filter(|byte| (1..0x80).contains(byte)).collect();
    let has = |word: &[u8]| {
        ascii
            .split(|byte| matches!(byte, b'\n' | b'\r'))
            .filter(|line| !line.trim_ascii_start().starts_with(b"#"))
            .any(|line| line.windows(word.len()).any(|part| part == word))
    };
    let is_marked = || MARKS.into_iter().any(has) && !(has(b"apiVersion") && has(b"kind"));
    head.starts_with(&GZIP_MARK) || is_log(&ascii).unwrap_or_else(is_marked)
}

/// `None` unless it has rows that hold requests. Only a row's own keys count: a prompt may say
/// anything.
fn is_log(mut text: &[u8]) -> Option<bool> {
    let (mut depth, mut rows) = (0_u32, 0);
    let (mut is_bare, mut is_wrapped, mut has_time) = (false, false, false);
    while let Some(&byte) = text.first() {
        if depth == 0 && text.starts_with(b"apiVersion") {
            return None;
        }
        text = &text[1..];
        match byte {
            b'{' => (rows, depth) = (rows + u32::from(depth == 0), depth + 1),
            b'}' => depth = depth.saturating_sub(1),
            b'"' => {
                let string = take_string(&mut text);
                let is_among = |keys: &[&str]| keys.iter().any(|key| key.as_bytes() == string);
                if depth == 1 && text.trim_ascii_start().starts_with(b":") {
                    if is_among(&["apiVersion", "hash_ids"]) {
                        return None;
                    }
                    is_bare |= is_among(&["messages", "prompt"]);
                    is_wrapped |= is_among(&BODY_KEYS);
                    has_time |= is_among(&TIME_KEYS);
                }
            }
            _ => {}
        }
    }
    // The time may follow a long body.
    (is_bare || is_wrapped).then_some(has_time || rows > 2 || (is_wrapped && depth > 0))
}

/// Up to its closing quote, or to the end of its line.
fn take_string<'a>(text: &mut &'a [u8]) -> &'a [u8] {
    let mut is_escaped = false;
    let end = text.iter().position(|byte| {
        let ends = *byte == b'\n' || (*byte == b'"' && !is_escaped);
        is_escaped = *byte == b'\\' && !is_escaped;
        ends
    });
    let (string, rest) = text.split_at(end.unwrap_or(text.len()));
    *text = rest.get(1..).unwrap_or_default();
    string
}
