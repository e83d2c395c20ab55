//! kubectl lets the lines inside `{…}` and `[…]` start at any column, and pasted JSON relies on
//! that. YAML 1.2 does not, so after a syntax error those lines are joined and read once more.

use super::json::quoted_length;
use crate::source::lines;

/// The same text at the same offsets, with line ends and comments inside brackets blanked.
/// `None` if that changes nothing.
pub(super) fn join_flow_lines(chunk: &str) -> Option<String> {
    let mut joined = chunk.as_bytes().to_vec();
    let mut depth = 0usize;
    // The last byte that was not white space.
    let mut previous = b'\n';
    let mut at = 0;
    while let Some(&byte) = chunk.as_bytes().get(at) {
        let after_space = at == 0 || joined[at - 1].is_ascii_whitespace();
        let starts_value = if depth > 0 {
            b"{[,:".contains(&previous)
        } else {
            after_space && b":-".contains(&previous)
        };
        let mut length = 1;
        match byte {
            b'"' | b'\'' if starts_value => length = quoted_length(&chunk[at..]),
            b'#' if after_space => length = lines(&chunk[at..]).next()?.1.len(),
            b'{' | b'[' if starts_value => depth += 1,
            b'}' | b']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        let is_blank = byte.is_ascii_whitespace() || (byte == b'#' && after_space);
        if !is_blank {
            previous = byte;
        } else if depth > 0 {
            joined[at..at + length].fill(b' ');
        }
        at += length;
    }
    String::from_utf8(joined)
        .ok()
        .filter(|joined| joined != chunk)
}
