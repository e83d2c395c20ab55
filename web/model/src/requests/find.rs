//! Finds request bodies in what people paste: bare, in a list, in log lines or in a curl command.

use cpol_prompt::Json;
use cpol_syntax::source::Sources;
use cpol_traffic::body_in;
use serde::de::IgnoredAny;

use crate::is_manifest;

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

/// Empty if `text` is something else. The error is for a body that is not JSON.
pub(crate) fn bodies_in(text: &str) -> Result<Vec<Json>, String> {
    if !["messages", "prompt"].iter().any(|key| text.contains(key)) {
        return Ok(Vec::new());
    }
    let (mut bodies, mut rest, mut done) = (Vec::new(), String::new(), 0);
    let mut fault = None;
    while let Some(start) = next_object(text, done) {
        let mut stream = serde_json::Deserializer::from_str(&text[start..]).into_iter();
        let end = match stream.next() {
            Some(Ok(IgnoredAny)) => start + stream.byte_offset(),
            Some(Err(error)) => {
                fault = Some((start, error.line()));
                break;
            }
            None => break,
        };
        let body = Json::parse(&text[start..end]).ok().and_then(body_in);
        if let Some(Err(_)) = body {
            fault = Some((start, 1));
            break;
        }
        let body = body.and_then(Result::ok).filter(is_body);
        rest += &text[done..if body.is_some() { start } else { end }];
        bodies.extend(body);
        done = end;
    }
    // A prompt may speak of manifests, so only what lies outside the bodies counts.
    if fault.is_none() || bodies.is_empty() {
        rest += &text[done..];
    }
    if is_manifest(&rest) {
        return Ok(Vec::new());
    }
    match fault {
        None => Ok(bodies),
        Some((start, line)) => {
            let line = Sources::text(text).line_number(start as u32) as usize + line.max(1) - 1;
            Err(format!(
                "it looks like a request, but is not JSON at line {line}. Check its quotes and \
                 commas, and that it is not cut off"
            ))
        }
    }
}
