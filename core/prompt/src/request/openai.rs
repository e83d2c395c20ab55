//! The body of a chat completions call.

use cpol_syntax::words::quoted;

use super::conversation::Conversation;
use super::value::Value;
use crate::{Fault, Json};

/// Keys of a message that hold nothing for a template, or that are read.
const KNOWN_KEYS: [&str; 14] = [
    "role",
    "content",
    "parts",
    "name",
    "tool_call_id",
    "refusal",
    "audio",
    "function_call",
    "id",
    "type",
    "status",
    "finish_reason",
    "cache_control",
    "provider_specific_fields",
];

pub(super) fn read(body: &Value, into: &mut Conversation) -> Result<(), Fault> {
    for written in body.items_of("messages")? {
        message(&written, into)?;
    }
    into.chat.tools = body.get("tools").map(|_| Vec::new());
    for written in body.items_of("tools")? {
        let function = written.required("function")?;
        let parameters = function.get("parameters").map(|it| it.object());
        let parameters = parameters.transpose()?.map(|it| Json::Object(it.to_vec()));
        into.add_tool(tool(&function, parameters.unwrap_or_default())?, &written);
    }
    if let Some(documents) = body.get("documents") {
        let object = |it: &Value| it.object().map(|_| it.json.clone());
        let all: Result<_, _> = documents.items()?.iter().map(object).collect();
        into.chat.documents = Some(all?);
    }
    into.chat.add_generation_prompt = body.flag_of("add_generation_prompt")?.unwrap_or(true);
    into.chat.continues = body.flag_of("continue_final_message")?.unwrap_or(false);
    if into.chat.continues && into.chat.add_generation_prompt {
        return Err(body.required("continue_final_message")?.fault(
            "a message cannot be continued while a new one is opened",
            "vLLM refuses this. Add `\"add_generation_prompt\": false`.",
        ));
    }
    Ok(())
}

/// With its own keys in vLLM's order.
pub(super) fn tool(function: &Value, parameters: Json) -> Result<Json, Fault> {
    let description = function.text_of("description")?;
    let entries = [
        ("name", function.required("name")?.text()?.into()),
        ("description", description.map_or(Json::Null, Json::from)),
        ("parameters", parameters),
    ];
    let flags = ["strict", "defer_loading"].into_iter();
    let flags = flags.filter_map(|key| Some((key, function.json.given(key)?.clone())));
    Ok(as_tool(Json::object(entries.into_iter().chain(flags))))
}

pub(super) fn as_tool(function: Json) -> Json {
    Json::object([("type", "function".into()), ("function", function)])
}

pub(super) fn message(written: &Value, into: &mut Conversation) -> Result<(), Fault> {
    let role = written.required("role")?.text()?;
    let message = into.open(role, written);
    message.name = written.text_of("name")?.map(str::to_owned);
    message.tool_call_id = written.text_of("tool_call_id")?.map(str::to_owned);
    match written.get("content") {
        Some(written) => content(&written, into)?,
        None => {
            for part in written.items_of("parts")? {
                telemetry_part(&part, into)?;
            }
        }
    }
    if role == "assistant" {
        for call in written.items_of("tool_calls")? {
            let function = call.required("function")?;
            let name = function.required("name")?.text()?;
            let labels = (call.text_of("id")?, call.text_of("type")?);
            into.add_call(labels, name, (&function, "arguments"))?;
        }
        if let Some(text) = (written.get("reasoning")).or_else(|| written.get("reasoning_content"))
        {
            into.add_reasoning(text.text()?, &text);
        }
    }
    let is_empty = into.chat.messages.last().is_some_and(|it| {
        it.parts.iter().all(String::is_empty) && it.calls.is_empty() && it.reasoning.is_none()
    });
    match unknown_key(written).filter(|_| is_empty) {
        Some(key) => Err(written.fault(
            format!("the message has no `content`, but has {}", quoted(key)),
            "cpol does not know that key, and will not take the message as empty. Give its text \
             as `content`.",
        )),
        None => Ok(()),
    }
}

/// One that may hold the message's text.
fn unknown_key<'a>(message: &Value<'a>) -> Option<&'a str> {
    let holds_text = |value: &Json| match value {
        Json::Text(text) => !text.is_empty(),
        Json::List(items) => !items.is_empty(),
        Json::Object(entries) => !entries.is_empty(),
        _ => false,
    };
    let mut entries = message.json.as_object()?.iter();
    let found = entries.find(|(key, value)| holds_text(value) && !KNOWN_KEYS.contains(&&**key));
    found.map(|(key, _)| key.as_str())
}

pub(super) fn content(written: &Value, into: &mut Conversation) -> Result<(), Fault> {
    written.parts()?.iter().try_for_each(|it| part(it, into))
}

fn part(written: &Value, into: &mut Conversation) -> Result<(), Fault> {
    if written.json.as_str().is_some() {
        return into.add_text(written);
    }
    // vLLM tells a part with no type by its key.
    let first_key = written.object()?.first().map(|(key, _)| key.as_str());
    match written.text_of("type")?.or(first_key).unwrap_or("text") {
        "text" | "input_text" | "output_text" => into.add_text(&written.required("text")?),
        key @ ("refusal" | "thinking") => into.add_text(&written.required(key)?),
        kind if ["image", "audio", "video"]
            .iter()
            .any(|it| kind.contains(it)) =>
        {
            let keys = [kind, "image_url", "uuid", "file_id"];
            let holder = keys.iter().find_map(|key| written.get(key));
            let holder = holder.map_or_else(|| written.required(kind), Ok)?.json;
            let source = (holder.as_str()).or(holder.text_of("url").or(holder.text_of("data")));
            into.add_medium(source.unwrap_or(&holder.compact()), written);
            Ok(())
        }
        other => Err(unknown_part(written, other)),
    }
}

/// As OpenTelemetry writes a message.
fn telemetry_part(written: &Value, into: &mut Conversation) -> Result<(), Fault> {
    match written.required("type")?.text()? {
        "text" => into.add_text(&written.required("content")?)?,
        "reasoning" => {
            let text = written.required("content")?;
            into.add_reasoning(text.text()?, &text);
        }
        "tool_call" => {
            let labels = (written.text_of("id")?, Some("function"));
            let name = written.required("name")?.text()?;
            into.add_call(labels, name, (written, "arguments"))?;
        }
        "tool_call_response" => {
            let response = written.required("response")?;
            let text = response.json.as_str().map(str::to_owned);
            into.add_part(&text.unwrap_or_else(|| response.json.compact()), &response);
            if let Some(message) = into.chat.messages.last_mut() {
                message.tool_call_id = written.text_of("id")?.map(str::to_owned);
            }
        }
        "uri" => into.add_medium(written.required("uri")?.text()?, written),
        "blob" => into.add_medium(written.required("content")?.text()?, written),
        other => return Err(unknown_part(written, other)),
    }
    Ok(())
}

pub(super) fn unknown_part(written: &Value, kind: &str) -> Fault {
    written.fault(
        format!("vLLM takes no part of type {}", quoted(kind)),
        "Remove it, or put a text part in its place.",
    )
}
