//! The body of a Responses call, as the chat that vLLM makes of it.

use cpol_syntax::words::quoted;

use super::conversation::Conversation;
use super::value::Value;
use super::{Message, PREVIOUS_RESPONSE, openai};
use crate::{Fault, Json};

/// Those of the `openai` package's type for a function, which vLLM prints whole.
const FUNCTION_KEYS: [&str; 9] = [
    "name",
    "parameters",
    "strict",
    "type",
    "allowed_callers",
    "async_",
    "defer_loading",
    "description",
    "output_schema",
];

pub(super) fn read(body: &Value, into: &mut Conversation) -> Result<(), Fault> {
    if let Some(past) = body.get(PREVIOUS_RESPONSE) {
        return Err(past.fault(
            "the earlier turns are kept by the server, and are not in the body",
            "Only a request that sends its whole conversation has tokens that can be known.",
        ));
    }
    let instructions = body.get("instructions");
    if let Some(text) = instructions.filter(|it| it.json.as_str() != Some("")) {
        into.open("system", &text);
        into.add_text(&text)?;
    }
    let input = body.required("input")?;
    if input.json.as_str().is_some() {
        into.open("user", &input);
        into.add_text(&input)?;
    } else {
        input.items()?.iter().try_for_each(|it| item(it, into))?;
    }
    if body.json.text_of("tool_choice") != Some("none") {
        for written in body.items_of("tools")? {
            tool(&written, into)?;
        }
    }
    into.chat.continues = body.json.items_of("input").last().is_some_and(|last| {
        matches!(last.text_of("type"), None | Some("message" | "reasoning"))
            && matches!(last.text_of("status"), Some("in_progress" | "incomplete"))
    });
    into.chat.add_generation_prompt = !into.chat.continues;
    Ok(())
}

/// Goes on with the assistant's last message, if that `has_room`.
fn as_assistant(written: &Value, has_room: fn(&Message) -> bool, into: &mut Conversation) {
    let last = into.chat.messages.last();
    if !last.is_some_and(|it| it.role == "assistant" && has_room(it)) {
        into.open("assistant", written);
    }
}

fn first_text<'a>(written: &Value<'a>, key: &str) -> Result<Option<Value<'a>>, Fault> {
    let parts = written.get(key).map(|it| it.parts()).transpose()?;
    Ok(match parts.into_iter().flatten().next() {
        Some(text) if text.json.as_str().is_some() => Some(text),
        part => part.and_then(|part| part.get("text")),
    })
}

fn in_namespace(namespace: Option<&str>, name: &str) -> String {
    namespace.map_or(name.to_owned(), |it| format!("{it}__{name}"))
}

fn item(written: &Value, into: &mut Conversation) -> Result<(), Fault> {
    match written.kind() {
        "function_call" => {
            let name = written.required("name")?.text()?;
            let name = in_namespace(written.text_of("namespace")?, name);
            as_assistant(written, |_| true, into);
            let labels = (written.text_of("call_id")?, Some("function"));
            into.add_call(labels, &name, (written, "arguments"))
        }
        "function_call_output" => {
            into.open("tool", written).tool_call_id = written.text_of("call_id")?.map(Into::into);
            openai::content(&written.required("output")?, into)
        }
        "reasoning" => {
            let encrypted = written.get("encrypted_content");
            if let Some(secret) = encrypted.filter(|it| it.json.as_str() != Some("")) {
                let help = "vLLM refuses this, so the request was for another provider.";
                return Err(secret.fault("the reasoning is encrypted", help));
            }
            as_assistant(written, |it| it.reasoning.is_none(), into);
            match first_text(written, "content")?.or(first_text(written, "summary")?) {
                Some(text) => into.add_reasoning(text.text()?, &text),
                None => into.add_reasoning("", written),
            }
            Ok(())
        }
        "" | "message" => match first_text(written, "content")? {
            Some(text) if written.json.text_of("role") == Some("assistant") => {
                as_assistant(written, |it| it.parts.is_empty(), into);
                into.add_text(&text)
            }
            _ => openai::message(written, into),
        },
        other => Err(written.fault(
            format!("vLLM takes no item of type {}", quoted(other)),
            "It takes messages, `reasoning`, `function_call` and `function_call_output`.",
        )),
    }
}

fn tool(written: &Value, into: &mut Conversation) -> Result<(), Fault> {
    let function = |written: &Value, namespace| {
        let entry = |key| (key, written.json.get(key).cloned().unwrap_or_default());
        let mut function = Json::object(FUNCTION_KEYS.map(entry));
        let name = in_namespace(namespace, written.required("name")?.text()?);
        function.put("name", Json::Text(name));
        Ok::<_, Fault>(openai::as_tool(function))
    };
    let kind = written.required("type")?.text()?;
    into.has_foreign_tool |= kind != "function";
    match kind {
        "function" => into.add_tool(function(written, None)?, written),
        "namespace" => {
            let inner = written.items_of("tools")?;
            for inner in inner.iter().filter(|it| it.kind() == "function") {
                into.add_tool(function(inner, written.text_of("name")?)?, inner);
            }
        }
        _ => into.add_tool(openai::as_tool(written.json.clone()), written),
    }
    Ok(())
}
