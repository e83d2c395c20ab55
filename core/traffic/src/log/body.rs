//! What in a row is a request, and whether the log has all of its text.

use cpol_prompt::request::PREVIOUS_RESPONSE;
use cpol_prompt::{Fault, Json};
use memchr::memmem;

use super::layout::unpack;
use crate::left_out::{Lack, Reason};

/// A request's own keys. No other is kept, as a row may have API keys and addresses beside them.
const OWN_KEYS: [&str; 38] = [
    "model",
    "messages",
    "prompt",
    "input",
    "instructions",
    "system",
    "tools",
    "tool_choice",
    "documents",
    "add_generation_prompt",
    "continue_final_message",
    "add_special_tokens",
    "truncate_prompt_tokens",
    "truncation_side",
    "chat_template",
    "chat_template_kwargs",
    "reasoning",
    "reasoning_effort",
    "output_config",
    "cache_salt",
    PREVIOUS_RESPONSE,
    "max_tokens",
    "max_completion_tokens",
    "max_output_tokens",
    "n",
    "stream",
    "stream_options",
    "temperature",
    "top_p",
    "top_k",
    "seed",
    "stop",
    "stop_sequences",
    "frequency_penalty",
    "presence_penalty",
    "parallel_tool_calls",
    "response_format",
    "thinking",
];

const CUT: &str = "LiteLLM cuts long texts. Raise its `MAX_STRING_LENGTH_PROMPT_IN_DB`, or log \
    through a callback that keeps them whole.";
const REDACTED: &str = "Unset LiteLLM's `turn_off_message_logging`, and send no header or key \
    setting that redacts messages.";
/// What gateways put in a text's place, as compact JSON has it.
const MARKERS: [(&str, Reason, &str); 8] = [
    ("(litellm_truncated skipped ", Reason::Cut, CUT),
    ("...truncated by litellm, ", Reason::Cut, CUT),
    (":\"redacted-by-litellm\"", Reason::Redacted, REDACTED),
    (":\"REDACTED_BY_LITELM\"", Reason::Redacted, REDACTED),
    (":\"redacted by litellm. ", Reason::Redacted, REDACTED),
    (
        ":\"<truncated due to size exceeding",
        Reason::Cut,
        "Langfuse drops an input past its limit on an event's size. Log at the gateway.",
    ),
    (
        ":\"<fully masked due to failed",
        Reason::Redacted,
        "Langfuse's `mask` function failed. Mend it, or do without.",
    ),
    (
        "\"content\":\"[REDACTED]\"",
        Reason::Redacted,
        "Turn the gateway's redaction of messages off.",
    ),
];

pub(super) fn is_body(value: &Json) -> bool {
    let has = |key| value.given(key).is_some();
    let is_list_or_text = |key| matches!(value.get(key), Some(Json::List(_) | Json::Text(_)));
    // An embeddings call has `input` too.
    let is_responses = match value.get("input") {
        Some(Json::List(items)) => items.first().is_some_and(|it| it.as_object().is_some()),
        Some(Json::Text(_)) if !has("encoding_format") && !has("dimensions") => {
            let mut entries = value.as_object().into_iter().flatten();
            has("model") || has("instructions") || entries.all(|it| OWN_KEYS.contains(&&*it.0))
        }
        _ => false,
    };
    is_list_or_text("messages") || is_list_or_text("prompt") || is_responses
}

pub(super) fn is_conversation(value: &Json) -> bool {
    let first = value.as_list().and_then(<[_]>::first);
    first.is_some_and(|it| it.given("role").is_some())
}

/// Moves into `body` those of a request's own keys that `from` has, and that it lacks.
pub(super) fn take_own_keys(from: &mut Json, body: &mut Json) {
    let Json::Object(entries) = unpack(from) else {
        return;
    };
    for (key, value) in entries {
        if OWN_KEYS.contains(&&**key) && body.get(key).is_none() && *value != Json::Null {
            body.put(key, std::mem::take(value));
        }
    }
}

/// With the body as compact JSON.
pub(super) fn whole(mut body: Json) -> Result<(Json, String), Lack> {
    for key in ["messages", "tools"] {
        body.get_mut(key).map(unpack);
    }
    let text = body.compact();
    let has = |marker: &str| memmem::find(text.as_bytes(), marker.as_bytes()).is_some();
    let Some((_, reason, help)) = MARKERS.iter().find(|(marker, ..)| has(marker)) else {
        return Ok((body, text));
    };
    let message =
        format!("its text was {reason} before it was logged, so its tokens cannot be known");
    Err((*reason, Fault::new(message, *help)))
}
