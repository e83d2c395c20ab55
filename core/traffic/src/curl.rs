//! The bodies that curl commands send.

use std::borrow::Cow;

use cpol_syntax::door::is_curl;
use serde::de::IgnoredAny;

use crate::log::entry::looks_like_request;

/// The text in pieces, each with its line from 1. A curl command gives way to its body. Anything
/// else stays as it is, for its reader to find requests or faults in.
pub fn without_curl(text: &str) -> Vec<(u32, Cow<'_, str>)> {
    let (mut starts, mut offset) = (vec![(1, 0)], 0);
    for (line, number) in text.split_inclusive('\n').zip(1..) {
        starts.extend((offset > 0 && is_curl(line)).then_some((number, offset)));
        offset += line.len();
    }
    let ends = starts.iter().skip(1).map(|(_, at)| *at).chain([offset]);
    let piece = |(&(number, start), end): (&(u32, usize), usize)| {
        let piece = &text[start..end];
        let body = is_curl(piece).then(|| body_of(piece)).flatten();
        (number, body.map_or(piece.into(), Cow::Owned))
    };
    starts.iter().zip(ends).map(piece).collect()
}

/// A body that is whole as it stands, as in a here-document, has no quoting to undo.
fn body_of(command: &str) -> Option<String> {
    let command = command.replace("\r\n", "\n");
    if let Some((_, quoted)) = command.split_once(" $'{") {
        return request_in(&dollar_quoted(&format!("{{{quoted}"))?);
    }
    request_in(&command).or_else(|| shlex::Shlex::new(&command).find_map(|word| request_in(&word)))
}

/// The start of the first thing that is meant as a JSON object, however its keys are quoted.
pub fn next_object(text: &str) -> Option<usize> {
    let mut braces = text.match_indices('{').map(|(at, _)| at);
    braces.find(|at| {
        text[at + 1..]
            .trim_start()
            .starts_with(['"', '\\', '\'', '“'])
    })
}

/// The first JSON object in it, if that is whole and a request.
fn request_in(text: &str) -> Option<String> {
    let rest = &text[next_object(text)?..];
    let mut values = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    let object = &rest[..values.byte_offset()];
    looks_like_request(object).then(|| object.to_owned())
}

/// What follows `$'`, which a browser's "Copy as cURL" writes and shlex does not read. Its escapes
/// are JSON's, but for the quotes.
fn dollar_quoted(text: &str) -> Option<String> {
    let (mut json, mut chars) = (String::from('"'), text.chars());
    loop {
        match chars.next()? {
            '\'' => return serde_json::from_str(&(json + "\"")).ok(),
            '"' => json += "\\\"",
            '\\' => match chars.next()? {
                '\'' => json.push('\''),
                escaped => json.extend(['\\', escaped]),
            },
            plain => json.push(plain),
        }
    }
}
