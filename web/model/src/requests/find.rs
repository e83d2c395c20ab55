//! Finds request bodies in what people paste: bare, in a list, in log lines or in curl commands.

use cpol_prompt::Json;
use cpol_traffic::{body_in, names_a_time, without_curl};
use serde::de::IgnoredAny;

/// As many as a Scenario takes.
pub(crate) const MOST_BODIES: usize = 40;

struct Row {
    body: Json,
    has_time: bool,
}

fn is_body(json: &Json) -> bool {
    let is_prompt = |prompt: &Json| match prompt {
        Json::List(ids) => matches!(ids.first(), Some(Json::Int(_))),
        prompt => prompt.as_str().is_some(),
    };
    json.given("messages").is_some() || json.given("prompt").is_some_and(is_prompt)
}

/// The start of the next thing that is meant as a JSON object.
fn next_object(text: &str, from: usize) -> Option<usize> {
    let mut braces = text[from..].match_indices('{').map(|(at, _)| from + at);
    braces.find(|at| text[at + 1..].trim_start().starts_with(['"', '\'', '“']))
}

/// One more than a Scenario takes, at most. An error is the line of something that is not JSON.
fn rows_in(text: &str) -> Vec<Result<Row, usize>> {
    let mut rows = Vec::new();
    for (first_line, piece) in without_curl(text) {
        let mut done = 0;
        while let Some(start) = next_object(&piece, done).filter(|_| rows.len() <= MOST_BODIES) {
            let (before, rest) = piece.split_at(start);
            let line = || first_line as usize + before.matches('\n').count();
            let mut stream = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
            if let Some(Err(error)) = stream.next() {
                rows.push(Err(line() + error.line().max(1) - 1));
                done = start + rest.find('\n').unwrap_or(rest.len());
                continue;
            }
            done = start + stream.byte_offset();
            let row = Json::parse(&piece[start..done]).unwrap_or_default();
            let has_time = names_a_time(&row);
            rows.extend(match body_in(row) {
                Some(Ok(body)) => is_body(&body).then_some(Ok(Row { body, has_time })),
                damaged => damaged.map(|_| Err(line())),
            });
        }
    }
    rows
}

/// Whether a log has more than `least` requests, and times to replay them by.
pub(crate) fn is_traffic(text: &str, least: usize) -> bool {
    let rows = rows_in(text);
    rows.len() > least && rows.iter().flatten().any(|row| row.has_time)
}

/// Up to one more than a Scenario takes.
pub(crate) fn bodies_in(text: &str) -> Result<Vec<Json>, String> {
    let bodies: Result<Vec<_>, _> = rows_in(text)
        .into_iter()
        .map(|row| row.map(|it| it.body))
        .collect();
    match bodies {
        Ok(none) if none.is_empty() => {
            Err("it has no request with `messages` or a `prompt`".to_owned())
        }
        bodies => bodies.map_err(|line| {
            format!(
                "it looks like a request, but is not JSON at line {line}. Check its quotes and \
                 commas, and that it is not cut off"
            )
        }),
    }
}
