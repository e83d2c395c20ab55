//! One row of a request log, in any of the forms that gateways write.

use std::borrow::Cow;

use cpol_base::limits;
use cpol_prompt::{Fault, Json, Request};
use cpol_syntax::door::{BODY_KEYS, TIME_KEYS};
use cpol_syntax::words::quoted;

use crate::refusal::Position;
use crate::row::without_position;
use crate::time::Time;

/// What a row says besides its request.
#[derive(Clone)]
pub(crate) struct Facts {
    /// Or else why it has none.
    pub time: Result<Time, String>,
    pub output_tokens: Option<u32>,
    pub tenant: Option<String>,
}

pub(super) enum Entry {
    /// Such as a health check.
    Other,
    /// Meant as a request, but not JSON; with where in the row that shows.
    Damaged(Fault, Position),
    Request(Result<Request, Fault>, Facts),
}

/// A lone CR is white space to JSON, so with old Mac line ends one row is many values.
pub(super) fn read(text: &[u8]) -> Vec<Entry> {
    let mut entries = Vec::new();
    for value in serde_json::Deserializer::from_slice(text).into_iter::<Json>() {
        match value {
            Ok(row) => entries.push(entry(row)),
            Err(error) => {
                entries.push(damaged(text, &error));
                break;
            }
        }
    }
    entries
}

pub(crate) fn holds_request(text: &[u8]) -> bool {
    read(text)
        .iter()
        .any(|entry| !matches!(entry, Entry::Other))
}

pub(crate) fn looks_like_request(text: &str) -> bool {
    [
        "\"messages\"",
        "\"messages\\\"",
        "\"prompt\"",
        "\"prompt\\\"",
    ]
    .iter()
    .any(|key| text.contains(key))
}

fn damaged(text: &[u8], error: &serde_json::Error) -> Entry {
    if !looks_like_request(&String::from_utf8_lossy(text)) {
        return Entry::Other;
    }
    let reason = without_position(error);
    let fault = Fault::new(
        format!("the request is not JSON: {reason}"),
        "Give each request as whole JSON, with nothing before or after it on its line.",
    );
    Entry::Damaged(
        fault,
        (error.line().max(1) as u32, error.column().max(1) as u32),
    )
}

fn entry(row: Json) -> Entry {
    let response = row.get("response").and_then(|it| unpacked(it).ok());
    let response = response.as_deref();
    let facts = Facts {
        time: time(&row).or_else(|lack| response.and_then(|it| time(it).ok()).ok_or(lack)),
        output_tokens: output_tokens(&row).or_else(|| output_tokens(response?)),
        tenant: row.given("tenant_id").map(text).filter(|it| !it.is_empty()),
    };
    match body_in(row) {
        Some(body) => Entry::Request(body.and_then(Request::new), facts),
        None => Entry::Other,
    }
}

/// JSON in a string is that JSON.
fn unpacked(value: &Json) -> Result<Cow<'_, Json>, String> {
    match value {
        Json::Text(text) => Json::parse(text).map(Cow::Owned).map_err(|it| it.message),
        other => Ok(Cow::Borrowed(other)),
    }
}

/// The request's body that a row is or holds. The error is for one in a string that is not JSON.
pub fn body_in(row: Json) -> Option<Result<Json, Fault>> {
    body(row, 2)
}

fn body(mut row: Json, depth: u32) -> Option<Result<Json, Fault>> {
    let is_request = row.given("messages").is_some() || row.given("prompt").is_some();
    // A gateway may put a copy of the messages beside the body, which also has the tools.
    for key in BODY_KEYS.into_iter().filter(|_| depth > 0) {
        let inner = match row.get_mut(key).map(std::mem::take) {
            Some(Json::Text(text)) => match Json::parse(&text) {
                Ok(inner) => inner,
                Err(error) if looks_like_request(&text) && !is_request => {
                    let message = format!("the string is not JSON: {}", error.message);
                    let help = "If the gateway cuts long bodies short, raise its limit.";
                    return Some(Err(Fault::new(message, help).within(key)));
                }
                Err(_) => continue,
            },
            inner => inner.unwrap_or_default(),
        };
        if let Some(found) = body(inner, depth - 1) {
            return Some(found);
        }
    }
    is_request.then_some(Ok(row))
}

fn text(value: &Json) -> String {
    value
        .as_str()
        .map_or_else(|| value.compact(), str::to_owned)
}

/// Whether a row has a time, readable or not.
pub fn names_a_time(row: &Json) -> bool {
    let response = row.get("response").and_then(|it| unpacked(it).ok());
    let has_key = |it: &Json| TIME_KEYS.iter().any(|key| it.given(key).is_some());
    has_key(row) || response.as_deref().is_some_and(has_key)
}

fn time(row: &Json) -> Result<Time, String> {
    let mut given = TIME_KEYS
        .iter()
        .filter_map(|key| Some((key, row.given(key)?)));
    let found = given
        .clone()
        .find_map(|(_, value)| Time::parse(&text(value)));
    found.ok_or_else(|| match given.next() {
        Some((key, value)) => {
            format!(
                "`{key}` must be a number or an RFC 3339 time, but is {}",
                quoted(&text(value))
            )
        }
        None => "this request has no time".to_owned(),
    })
}

fn output_tokens(parent: &Json) -> Option<u32> {
    let count: f64 = text(parent.get("usage")?.given("completion_tokens")?)
        .parse()
        .ok()?;
    let is_count = (0.0..=limits::PROMPT_TOKENS as f64).contains(&count) && count.fract() == 0.0;
    is_count.then_some(count as u32)
}
