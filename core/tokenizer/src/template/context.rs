//! The variables that vLLM gives a template.

use cpol_base::clock::Instant;
use cpol_prompt::Json;
use cpol_prompt::request::{Chat, Message};
use minijinja::Value;

use super::bounds::{dict, list};
use super::python::strftime;

/// What vLLM reads off a template's text.
#[derive(Clone, Copy)]
pub(super) struct Habits {
    pub takes_parts: bool,
    pub knows_developer: bool,
}

pub(super) fn variables(
    chat: &Chat,
    habits: Habits,
    named_tokens: &[(Value, Value)],
    now: Instant,
) -> Value {
    let given = |items: &Option<Vec<Json>>| items.as_ref().map(|it| list(it.iter().map(value)));
    let clock = Value::from_function(move |format: &str| strftime(format, now));
    let defaults = [
        ("strftime_now", clock),
        ("tools", given(&chat.tools).into()),
        ("documents", ().into()),
    ];
    let fixed = [
        ("documents", given(&chat.documents)),
        ("messages", Some(messages(&chat.messages, habits))),
        (
            "add_generation_prompt",
            Some(chat.add_generation_prompt.into()),
        ),
    ];
    let fixed = (fixed.into_iter()).filter_map(|(name, value)| Some((name.into(), value?)));
    dict(
        (defaults.into_iter())
            .map(|(name, value)| (name.into(), value))
            .chain(named_tokens.iter().cloned())
            .chain(chat.kwargs.iter().map(entry))
            .chain(fixed),
    )
}

fn entry((key, json): &(String, Json)) -> (Value, Value) {
    (key.into(), value(json))
}

fn value(json: &Json) -> Value {
    match json {
        Json::Null => ().into(),
        Json::Bool(flag) => (*flag).into(),
        Json::Int(number) => i64::try_from(*number).map_or((*number).into(), Value::from),
        Json::Float(number) => (*number).into(),
        Json::Text(text) => text.into(),
        Json::List(items) => list(items.iter().map(value)),
        Json::Object(entries) => dict(entries.iter().map(entry)),
    }
}

fn messages(all: &[Message], habits: Habits) -> Value {
    let converts = !habits.knows_developer && all.iter().any(|it| it.role == "developer");
    let is_system = |it: &&Message| converts && ["system", "developer"].contains(&&*it.role);
    let one = |it: &Message| {
        let role = if is_system(&it) { "system" } else { &it.role };
        let content = if habits.takes_parts && role != "tool" {
            let part = |text: &String| [("type", "text"), ("text", text)].map(texts);
            list(it.parts.iter().map(|text| dict(part(text))))
        } else {
            text(it, habits).into()
        };
        message(role, content, it)
    };
    if !all.iter().skip(1).any(|it| is_system(&it)) {
        return list(all.iter().map(one));
    }
    let systems = all.iter().filter(is_system).map(|it| text(it, habits));
    let systems: Vec<_> = systems.filter(|text| !text.is_empty()).collect();
    // It is a string even for a template that takes parts.
    let merged = message("system", systems.join("\n\n").into(), &Message::default());
    let others = all.iter().filter(|it| !is_system(it)).map(one);
    list([merged].into_iter().chain(others))
}

fn texts((key, text): (&str, &str)) -> (Value, Value) {
    (key.into(), text.into())
}

/// vLLM skips an empty part, unless it has wrapped that for a template that takes parts.
fn text(message: &Message, habits: Habits) -> String {
    let parts = message.parts.iter().map(String::as_str);
    let kept = parts.filter(|part| habits.takes_parts || !part.is_empty());
    kept.collect::<Vec<_>>().join("\n")
}

/// `rest` has what follows the content.
fn message(role: &str, content: Value, rest: &Message) -> Value {
    let text = |text: &Option<String>| text.as_ref().map(Value::from);
    let calls = (!rest.calls.is_empty()).then(|| list(rest.calls.iter().map(value)));
    let entries = [
        ("role", Some(role.into())),
        ("content", Some(content)),
        ("tool_calls", calls),
        ("reasoning", text(&rest.reasoning)),
        ("reasoning_content", text(&rest.reasoning)),
        ("tool_call_id", text(&rest.tool_call_id)),
        ("name", text(&rest.name)),
    ];
    dict((entries.into_iter()).filter_map(|(key, value)| Some((key.into(), value?))))
}
