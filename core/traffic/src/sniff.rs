//! Tells a trace from a manifest, without linking a reader for either.

use crate::decode::GZIP_MARK;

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
/// 64 KiB decide.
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
    head.starts_with(&GZIP_MARK)
        || (MARKS.into_iter().any(has) && !(has(b"apiVersion") && has(b"kind")))
}
