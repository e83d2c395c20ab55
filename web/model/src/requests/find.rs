//! Finds request bodies in what people paste: bare, in a list, in log lines or in a curl command.

use cpol_prompt::Json;
use cpol_syntax::source::Sources;
use cpol_traffic::body_in;
use serde::de::IgnoredAny;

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

/// The error is for a body that is not JSON.
pub(crate) fn bodies_in(text: &str) -> Result<Vec<Json>, String> {
    let (mut bodies, mut done) = (Vec::new(), 0);
    while let Some(start) = next_object(text, done) {
        let fault = |line: usize| {
            let line = Sources::text(text).line_number(start as u32) as usize + line.max(1) - 1;
            format!(
                "it looks like a request, but is not JSON at line {line}. Check its quotes and \
                 commas, and that it is not cut off"
            )
        };
        let mut stream =
            serde_json::Deserializer::from_str(&text[start..]).into_iter::<IgnoredAny>();
        stream
            .next()
            .transpose()
            .map_err(|error| fault(error.line()))?;
        done = start + stream.byte_offset();
        let body = Json::parse(&text[start..done]).ok().and_then(body_in);
        bodies.extend(body.transpose().map_err(|_| fault(1))?.filter(is_body));
    }
    if bodies.is_empty() {
        return Err("it has no request with `messages` or a `prompt`".to_owned());
    }
    Ok(bodies)
}
