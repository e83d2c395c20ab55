//! The body of a Messages call, as the chat that vLLM makes of it.

use super::conversation::Conversation;
use super::openai::{tool, unknown_part};
use super::value::Value;
use crate::{Fault, Json};

/// Claude Code starts a block with this. It differs in every request, so vLLM drops it.
const BILLING_HEADER: &str = "x-anthropic-billing-header";
const OWN_BLOCKS: [&str; 5] = [
    "tool_use",
    "tool_result",
    "thinking",
    "redacted_thinking",
    "image",
];

fn texts_or_blocks(message: &Json) -> &[Json] {
    match message.get("content") {
        Some(Json::List(blocks)) => blocks,
        other => other.map(std::slice::from_ref).unwrap_or_default(),
    }
}

/// Whether it has something that only a Messages body has.
pub(super) fn is_shown_by(body: &Json) -> bool {
    let is_own = |block: &Json| {
        let text = block.as_str().or(block.text_of("text"));
        text.is_some_and(|text| text.starts_with(BILLING_HEADER))
            || (block.text_of("type")).is_some_and(|kind| OWN_BLOCKS.contains(&kind))
    };
    let mut blocks = body.items_of("messages").iter().flat_map(texts_or_blocks);
    (["system", "output_config", "stop_sequences"].iter()).any(|key| body.given(key).is_some())
        || (body.items_of("tools").iter()).any(|tool| tool.given("input_schema").is_some())
        || blocks.any(is_own)
}

/// Whether it has something that only a chat has.
pub(super) fn is_ruled_out_by(body: &Json) -> bool {
    let is_a_chats = |message: &Json| {
        matches!(message.text_of("role"), Some("tool" | "developer"))
            || message.given("tool_calls").is_some()
            || (message.items_of("content").iter()).any(|it| it.given("image_url").is_some())
    };
    (body.items_of("tools").iter()).any(|tool| tool.given("function").is_some())
        || body.items_of("messages").iter().any(is_a_chats)
}

pub(super) fn read(body: &Value, into: &mut Conversation) -> Result<(), Fault> {
    let (mut system, mut turns) = (Vec::new(), Vec::new());
    match body.get("system") {
        Some(plain) if plain.json.as_str().is_some() => system.push(plain),
        Some(blocks) => system = system_texts(&blocks)?,
        None => {}
    }
    for written in body.items_of("messages")? {
        match (
            written.required("role")?.text()?,
            written.required("content")?,
        ) {
            ("system", content) => system.extend(system_texts(&content)?),
            (role, content) => turns.push((role, written, content)),
        }
    }
    system.retain(|text| text.json.as_str() != Some(""));
    if let Some(first) = system.first() {
        into.open("system", first);
    }
    system.iter().try_for_each(|text| into.append("", text))?;
    for (role, written, content) in turns {
        turn(role, &written, &content, into)?;
    }
    into.chat.tools = body.get("tools").map(|_| Vec::new());
    for written in body.items_of("tools")? {
        let mut schema = Json::Object(written.required("input_schema")?.object()?.to_vec());
        if schema.get("type").is_none() {
            schema.put("type", "object".into());
        }
        into.add_tool(tool(&written, schema)?, &written);
    }
    into.chat.add_generation_prompt = true;
    Ok(())
}

fn texts<'a>(content: &Value<'a>) -> Result<Vec<Value<'a>>, Fault> {
    let text = |part: Value<'a>| match part.json {
        Json::Text(_) => Some(part),
        _ => part.get("text"),
    };
    Ok(content.parts()?.into_iter().filter_map(text).collect())
}

fn system_texts<'a>(content: &Value<'a>) -> Result<Vec<Value<'a>>, Fault> {
    let mut all = texts(content)?;
    all.retain(|text| !(text.text()).is_ok_and(|text| text.starts_with(BILLING_HEADER)));
    Ok(all)
}

fn turn(
    role: &str,
    written: &Value,
    content: &Value,
    into: &mut Conversation,
) -> Result<(), Fault> {
    if content.json.as_str().is_some() {
        into.open(role, written);
        return into.add_text(content);
    }
    let (results, mut rest): (Vec<_>, Vec<_>) =
        (content.parts()?.into_iter()).partition(|block| block.kind() == "tool_result");
    for block in &results {
        tool_result(block, into)?;
    }
    rest.retain(|block| match block.kind() {
        "text" => block.json.text_of("text") != Some(""),
        kind => !["redacted_thinking", "tool_reference"].contains(&kind),
    });
    if role != "user" || !rest.is_empty() {
        into.open(role, written);
    }
    for block in rest {
        match block.required("type")?.text()? {
            "text" => into.add_text(&block.required("text")?)?,
            "image" => image(&block, into)?,
            "thinking" => {
                let text = block.required("thinking")?;
                into.add_reasoning(text.text()?, &text);
            }
            "tool_use" => {
                let labels = (block.text_of("id")?, Some("function"));
                let name = block.required("name")?.text()?;
                into.add_call(labels, name, (&block, "input"))?;
            }
            other => return Err(unknown_part(&block, other)),
        }
    }
    Ok(())
}

/// Its images follow as a user's message, and the tools that it names as another of its own.
fn tool_result(block: &Value, into: &mut Conversation) -> Result<(), Fault> {
    let id = block.text_of("tool_use_id")?.unwrap_or_default();
    into.open("tool", block).tool_call_id = Some(id.to_owned());
    let Some(content) = block.get("content") else {
        return Ok(());
    };
    for text in texts(&content)? {
        into.append("\n", &text)?;
    }
    let parts = content.parts()?;
    let of_kind = |kind| parts.iter().filter(move |part| part.kind() == kind);
    if of_kind("image").next().is_some() {
        into.open("user", block);
    }
    of_kind("image").try_for_each(|part| image(part, into))?;
    if of_kind("tool_reference").next().is_some() {
        into.open("tool", block).tool_call_id = Some(id.to_owned());
    }
    let mut names = of_kind("tool_reference").filter_map(|part| part.get("tool_name"));
    names.try_for_each(|name| into.add_text(&name))
}

fn image(block: &Value, into: &mut Conversation) -> Result<(), Fault> {
    let source = block.required("source")?;
    let address = if let Some(address) = source.text_of("url")? {
        address.to_owned()
    } else {
        let kind = source.text_of("media_type")?.unwrap_or("image/jpeg");
        format!("data:{kind};base64,{}", source.required("data")?.text()?)
    };
    into.add_medium(&address, block);
    Ok(())
}
