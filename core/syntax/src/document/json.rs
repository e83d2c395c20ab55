//! JSON documents. The YAML scanner would hold a whole one in memory and refuse its surrogate
//! pairs, so `serde_json` judges them, and only the positions are found here.

use std::ops::Range;

use serde::de::IgnoredAny;

use super::Style;
use super::build::Builder;
use crate::diagnostic::{Code, Problem};
use crate::source::{Span, lines};

/// The JSON values in `chunk`, if that is all there is besides a `---` and comment lines.
pub(super) fn find_values(chunk: &str) -> Option<Vec<Range<usize>>> {
    let mut at = if chunk.starts_with("---") { 3 } else { 0 };
    let mut values = Vec::new();
    while let Some(start) = next_content(chunk, at) {
        if !chunk[start..].starts_with(['{', '[']) {
            return None;
        }
        let mut stream =
            serde_json::Deserializer::from_str(&chunk[start..]).into_iter::<IgnoredAny>();
        stream.next()?.ok()?;
        at = start + stream.byte_offset();
        values.push(start..at);
    }
    Some(values)
}

fn next_content(chunk: &str, mut at: usize) -> Option<usize> {
    loop {
        at += chunk[at..].find(|c: char| !c.is_ascii_whitespace())?;
        if !chunk[at..].starts_with('#') {
            return Some(at);
        }
        at += lines(&chunk[at..]).next()?.1.len();
    }
}

/// `values` are known to be valid JSON.
pub(super) fn read(
    chunk: &str,
    base: usize,
    values: &[Range<usize>],
    builder: &mut Builder,
) -> Result<(), Problem> {
    let bytes = chunk.as_bytes();
    for value in values {
        let mut at = value.start;
        while at < value.end {
            let length = match bytes[at] {
                b'"' => quoted_length(&chunk[at..]),
                first if first == b'-' || first.is_ascii_alphanumeric() => bytes[at..]
                    .iter()
                    .take_while(|b| b.is_ascii_alphanumeric() || b"+-.".contains(b))
                    .count(),
                _ => 1,
            };
            let (token, span) = (
                &chunk[at..at + length],
                Span::new(base + at, base + at + length),
            );
            match bytes[at] {
                b'{' => builder.open(Style::FlowMap, span, 0)?,
                b'[' => builder.open(Style::FlowList, span, 0)?,
                b'}' | b']' => builder.close(span.end)?,
                b'"' if token.contains('\\') => {
                    builder.scalar(&text_of(token, span)?, Style::Quoted, span, 0);
                }
                b'"' => builder.scalar(&token[1..length - 1], Style::Quoted, span, 0),
                b',' | b':' | b' ' | b'\t' | b'\r' | b'\n' => {}
                _ => builder.scalar(token, Style::Plain, span, 0),
            }
            at += length;
        }
        builder.end_document(true);
    }
    Ok(())
}

fn text_of(token: &str, span: Span) -> Result<String, Problem> {
    // All else about it has been found valid.
    serde_json::from_str(token).map_err(|_| {
        Problem::new(
            Code::Syntax,
            span,
            "this string holds half of a surrogate pair",
            "Write the character itself.",
        )
    })
}

/// The length of the quoted string that `text` starts with, quotes included.
pub(super) fn quoted_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut at = 1;
    while at < bytes.len() {
        match (bytes[0], bytes[at], bytes.get(at + 1)) {
            (b'"', b'\\', _) | (b'\'', b'\'', Some(b'\'')) => at += 2,
            (quote, byte, _) if byte == quote => return at + 1,
            _ => at += 1,
        }
    }
    text.len()
}
