//! One message of a chat.

use cpol_syntax::words::quoted;

use super::fields::{expected, list, object, optional_text, required_text};
use super::tool;
use crate::{Fault, Json};

#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    pub role: String,
    /// The texts of its content: one for a string, and none for null.
    pub parts: Vec<String>,
    /// What a template sees after `role` and `content`: any of `tool_calls`, with their arguments
    /// parsed, `reasoning`, `reasoning_content`, `tool_call_id` and `name`.
    pub extras: Vec<(String, Json)>,
}

impl Message {
    pub fn new(role: &str, parts: Vec<String>) -> Self {
        Self {
            role: role.to_owned(),
            parts,
            extras: Vec::new(),
        }
    }

    /// Its content for a template that takes a string.
    pub fn text(&self) -> String {
        self.parts.join("\n")
    }

    pub fn extra(&self, key: &str) -> Option<&Json> {
        let found = self.extras.iter().find(|(name, _)| name == key);
        found.map(|(_, value)| value)
    }
}

pub(super) fn read(written: &Json) -> Result<Message, Fault> {
    let role = required_text(object(written)?, "role")?;
    let parts = match written.given("content") {
        None => Vec::new(),
        Some(Json::Text(text)) => vec![text.clone()],
        Some(Json::List(_)) => list(written, "content", part)?.unwrap_or_default(),
        Some(other) => {
            return Err(expected("a string or a list of parts", other).within("content"));
        }
    };
    let mut message = Message::new(role, parts);
    let mut add = |key: &str, value| message.extras.push((key.to_owned(), value));
    if role == "assistant" {
        if written.given("audio").is_some() {
            return Err(not_text("audio").within("audio"));
        }
        let calls = list(written, "tool_calls", tool::call)?;
        if let Some(calls) = calls.filter(|calls| !calls.is_empty()) {
            add("tool_calls", Json::List(calls));
        }
        let older_name = optional_text(written, "reasoning_content")?;
        if let Some(reasoning) = optional_text(written, "reasoning")?.or(older_name) {
            add("reasoning", reasoning.into());
            add("reasoning_content", reasoning.into());
        }
    }
    for key in ["tool_call_id", "name"] {
        if let Some(text) = optional_text(written, key)? {
            add(key, text.into());
        }
    }
    Ok(message)
}

fn part(written: &Json) -> Result<String, Fault> {
    if let Json::Text(text) = written {
        return Ok(text.clone());
    }
    // vLLM tells a part with no type by its key.
    let first_key = written.as_object().and_then(<[_]>::first);
    let kind = optional_text(object(written)?, "type")?;
    let kind = kind.or(first_key.map(|(key, _)| key.as_str()));
    let key = match kind.unwrap_or("text") {
        "text" | "input_text" | "output_text" => "text",
        key @ ("refusal" | "thinking") => key,
        other => return Err(not_text(other)),
    };
    required_text(written, key).map(str::to_owned)
}

fn not_text(kind: &str) -> Fault {
    let media = [
        ("image", "an image"),
        ("audio", "audio"),
        ("video", "a video"),
    ];
    match media.iter().find(|(word, _)| kind.contains(word)) {
        Some((_, medium)) => Fault::new(
            format!("{medium} cannot be tokenized here: only the model can tell its tokens"),
            "Remove this part, or put a text part in its place.",
        ),
        None => Fault::new(
            format!("a part of type {} cannot be tokenized here", quoted(kind)),
            "Only parts of type `text` can. Remove this one, or put a text part in its place.",
        ),
    }
}
