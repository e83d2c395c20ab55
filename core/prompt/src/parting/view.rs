//! A request's body in one spelling, so that two can be compared and edited value by value.

use std::fmt::Write;

use crate::request::{Message, Prompt};
use crate::{Json, Request};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Step {
    Key(String),
    At(usize),
}

impl Step {
    pub(super) fn key(name: &str) -> Self {
        Self::Key(name.to_owned())
    }

    pub(super) fn is(&self, name: &str) -> bool {
        matches!(self, Self::Key(key) if key == name)
    }
}

/// It is a body itself, of which only what a template sees is left. Each content is a list of
/// strings, and arguments are parsed.
pub(super) fn of(request: &Request) -> Json {
    let Prompt::Chat(chat) = request.prompt() else {
        let prompt = match request.prompt() {
            Prompt::Text(text) => text.as_str().into(),
            _ => Json::Null,
        };
        return Json::object([("prompt", prompt)]);
    };
    let list = |items: &Option<Vec<Json>>| items.clone().map_or(Json::Null, Json::List);
    Json::object([
        (
            "messages",
            Json::List(chat.messages.iter().map(message).collect()),
        ),
        ("tools", list(&chat.tools)),
        ("documents", list(&chat.documents)),
        (
            "add_generation_prompt",
            Json::Bool(chat.add_generation_prompt),
        ),
        ("chat_template_kwargs", Json::Object(chat.kwargs.clone())),
    ])
}

fn message(message: &Message) -> Json {
    let parts = message.parts.iter().cloned().map(Json::Text).collect();
    let mut entries = vec![
        ("role".to_owned(), message.role.as_str().into()),
        ("content".to_owned(), Json::List(parts)),
    ];
    let extras = message.extras.iter();
    entries.extend(
        extras
            .filter(|(key, _)| key != "reasoning_content")
            .cloned(),
    );
    Json::Object(entries)
}

pub(super) fn items<'a>(parent: &'a Json, key: &str) -> &'a [Json] {
    parent.get(key).and_then(Json::as_list).unwrap_or_default()
}

pub(super) fn at<'a>(view: &'a Json, path: &[Step]) -> Option<&'a Json> {
    path.iter().try_fold(view, |value, step| match step {
        Step::Key(key) => value.get(key),
        Step::At(at) => value.as_list()?.get(*at),
    })
}

pub(super) fn at_mut<'a>(view: &'a mut Json, path: &[Step]) -> Option<&'a mut Json> {
    path.iter()
        .try_fold(view, |value, step| match (step, value) {
            (Step::Key(key), value) => value.get_mut(key),
            (Step::At(at), Json::List(items)) => items.get_mut(*at),
            _ => None,
        })
}

pub(super) fn with(view: &Json, path: &[Step], value: Json) -> Json {
    let mut edited = view.clone();
    if let Some(place) = at_mut(&mut edited, path) {
        *place = value;
    }
    edited
}

/// No deeper than a tool, a document, a message's key or one of its calls: breakers are grouped
/// by it.
pub(super) fn shown(path: &[Step]) -> String {
    let depth = match path {
        [_, _, key, ..] if key.is("tool_calls") && path[0].is("messages") => 4,
        [section, ..] if section.is("messages") => 3,
        _ => 2,
    };
    let mut text = String::new();
    for step in path.iter().take(depth) {
        match step {
            Step::Key(key) => text.extend([if text.is_empty() { "" } else { "." }, key]),
            Step::At(at) => _ = write!(text, "[{at}]"),
        }
    }
    text
}

/// The request's own body, with what `edited` changes in its view. No message has come or gone.
pub(super) fn written_back(request: &Request, edited: &Json) -> Json {
    let (mut body, view) = (request.body().clone(), of(request));
    for key in ["prompt", "documents"] {
        if let Some(value) = edited.get(key).filter(|value| view.get(key) != Some(value)) {
            put(&mut body, key, value.clone());
        }
    }
    if view.get("tools") != edited.get("tools") {
        let known = || {
            items(&view, "tools")
                .iter()
                .zip(items(request.body(), "tools"))
        };
        let as_written = |tool| {
            known()
                .find(|(it, _)| *it == tool)
                .map_or(tool, |(_, it)| it)
        };
        let tools = items(edited, "tools").iter().map(as_written).cloned();
        put(&mut body, "tools", Json::List(tools.collect()));
    }
    if let Some(Json::List(messages)) = body.get_mut("messages") {
        let versions = items(&view, "messages")
            .iter()
            .zip(items(edited, "messages"));
        for (written, (old, new)) in messages.iter_mut().zip(versions) {
            write_message(written, old, new);
        }
    }
    body
}

fn write_message(written: &mut Json, old: &Json, new: &Json) {
    for (key, value) in new.as_object().unwrap_or_default() {
        let values = value.as_list().unwrap_or_default();
        let value = match (key.as_str(), values) {
            _ if old.get(key) == Some(value) => continue,
            ("content", [only]) if items(written, key).is_empty() => only.clone(),
            ("content", parts) => Json::List(parts.iter().map(written_part).collect()),
            ("tool_calls", calls) => Json::List(calls.iter().map(written_call).collect()),
            _ => value.clone(),
        };
        put(written, key, value);
    }
}

fn written_part(text: &Json) -> Json {
    Json::object([("type", "text".into()), ("text", text.clone())])
}

fn written_call(call: &Json) -> Json {
    let path = ["function", "arguments"].map(Step::key);
    let arguments = at(call, &path).map(Json::compact).unwrap_or_default();
    with(call, &path, Json::Text(arguments))
}

fn put(object: &mut Json, key: &str, value: Json) {
    if let Some(place) = object.get_mut(key) {
        *place = value;
    } else if let Json::Object(entries) = object {
        entries.push((key.to_owned(), value));
    }
}
