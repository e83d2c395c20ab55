//! Finds request bodies in what people paste: bare, in a list, in log lines or in curl commands.

use cpol_prompt::Json;
use cpol_traffic::{Glimpse, glimpse, next_object, without_curl};
use serde::de::IgnoredAny;

/// As many as a Scenario takes.
pub(crate) const MOST_BODIES: usize = 40;

struct Row {
    /// Or else what is wrong with it, as a clause.
    body: Result<Json, String>,
    has_time: bool,
}

/// A Scenario's lookup has a `prompt` too: a list of segments.
fn is_lookup(json: &Json) -> bool {
    (json.items_of("prompt").first()).is_some_and(|it| it.as_str().is_some())
}

fn row_of(Glimpse { body, has_time }: Glimpse, line: usize) -> Option<Row> {
    let body = body.map_err(|it| {
        format!(
            "at line {line}, {}. {}",
            it.message,
            it.help.trim_end_matches('.')
        )
    });
    (!body.as_ref().is_ok_and(is_lookup)).then_some(Row { body, has_time })
}

/// One more than a Scenario takes, at most.
fn rows_in(text: &str) -> Vec<Row> {
    let mut rows = Vec::new();
    for (first_line, piece) in without_curl(text) {
        let (mut rest, mut line) = (&*piece, first_line as usize);
        while let Some(start) = next_object(rest).filter(|_| rows.len() <= MOST_BODIES) {
            let (before, json) = rest.split_at(start);
            line += before.matches('\n').count();
            let mut stream = serde_json::Deserializer::from_str(json).into_iter::<IgnoredAny>();
            let length = if let Some(Err(error)) = stream.next() {
                let body = Err(format!(
                    "it looks like a request, but is not JSON at line {}. Check its quotes and \
                     commas, and that it is not cut off",
                    line + error.line().max(1) - 1
                ));
                let has_time = false;
                rows.push(Row { body, has_time });
                json.find('\n').unwrap_or(json.len())
            } else {
                let row = Json::parse(&json[..stream.byte_offset()]).unwrap_or_default();
                rows.extend(glimpse(row).and_then(|it| row_of(it, line)));
                stream.byte_offset()
            };
            line += json[..length].matches('\n').count();
            rest = &json[length..];
        }
    }
    rows
}

/// Whether a log has more than `least` requests, and times to replay them by. So is one in which
/// none is found, as only its replay can say why.
pub(crate) fn is_traffic(text: &str, least: usize) -> bool {
    let rows = rows_in(text);
    // A runtime's pieces of a line are no JSON by themselves.
    let is_piece = |line: &str| matches!(line.split(' ').nth(2), Some("P"));
    rows.is_empty()
        || (rows.len() > least && rows.iter().any(|row| row.has_time))
        || text.lines().any(is_piece)
}

/// Up to one more than a Scenario takes.
pub(crate) fn bodies_in(text: &str) -> Result<Vec<Json>, String> {
    match rows_in(text) {
        none if none.is_empty() => {
            Err("it has no request with `messages`, `input` or a `prompt`".to_owned())
        }
        rows => rows.into_iter().map(|row| row.body).collect(),
    }
}
