//! Keys of a body that play no part here, though vLLM lets them change a prompt or its reuse.

use cpol_base::clock::Instant;

use crate::request::Chat;
use crate::{Fault, Json, Request, Tokenizer};

const EFFORT: &str = "reasoning_effort";
const KWARGS: &str = "chat_template_kwargs";

impl Tokenizer {
    /// The first such key, for a warning. `text` is the request's own at `now`.
    pub fn unheeded_key(&self, request: &Request, now: Instant, text: &str) -> Option<Fault> {
        let (body, is_chat) = (request.body(), request.chat().is_some());
        let is = |key, value| body.get(key) == Some(&Json::Bool(value));
        let changes_the_text = |other| self.text(&other, now).ok().as_deref() != Some(text);
        let (key, effect, help) = if body.given("cache_salt").is_some() {
            (
                "cache_salt",
                "shares no block between requests whose salts differ",
                "If they do, less is reused than is shown. Look at one salt's requests at a time.",
            )
        } else if with_effort_as_kwargs(request).is_some_and(changes_the_text) {
            (
                EFFORT,
                "gives it to the chat template, which then writes another prompt",
                "Put it in `chat_template_kwargs`, with `enable_thinking`, which is false for \
                 `none` and else true.",
            )
        } else if is_chat && body.given("chat_template").is_some() {
            (
                "chat_template",
                "either refuses it or uses it in place of the model's",
                "Give it as the tokenizer's chat_template.jinja, or a Scenario's `chatTemplate`.",
            )
        } else if is("add_special_tokens", is_chat) {
            (
                "add_special_tokens",
                "lets it decide whether a token such as BOS comes first",
                "For exact tokens, give `prompt` as a list of ids.",
            )
        } else if body.given("truncate_prompt_tokens").is_some() {
            (
                "truncate_prompt_tokens",
                "cuts a longer prompt down to that length",
                "If a prompt is longer, give it as it is after the cut.",
            )
        } else if is_chat && is("continue_final_message", true) {
            (
                "continue_final_message",
                "leaves the last message open",
                "Only the prompt's last few tokens differ.",
            )
        } else {
            return None;
        };
        let message = format!("cpol ignores `{key}`, but vLLM {effect}");
        Some(Fault::new(message, help).within(key))
    }
}

/// The request as vLLM hands it to the template. `None` if it states no effort.
fn with_effort_as_kwargs(request: &Request) -> Option<Request> {
    let (Chat { kwargs, .. }, body) = (request.chat()?, request.body());
    let effort = body.given(EFFORT)?;
    let thinks = Json::Bool(effort.as_str() != Some("none"));
    // Of a repeated key, a template sees the last.
    let kwargs = [("enable_thinking".to_owned(), thinks)]
        .into_iter()
        .chain(kwargs.iter().cloned())
        .chain([(EFFORT.to_owned(), effort.clone())]);
    let mut entries = body.as_object()?.to_vec();
    entries.retain(|(key, _)| key != KWARGS);
    entries.push((KWARGS.to_owned(), Json::Object(kwargs.collect())));
    Request::new(Json::Object(entries)).ok()
}
