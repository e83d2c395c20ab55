//! What its reader should know of how a body was taken.

use cpol_syntax::diagnostic::{Code, Severity};

use super::conversation::Conversation;
use super::value::Value;
use super::{Request, anthropic};
use crate::{Fault, media};

#[derive(Clone, Debug, PartialEq)]
pub struct Remark {
    pub severity: Severity,
    pub code: Code,
    pub fault: Fault,
}

impl Request {
    /// None of them quotes the body.
    pub fn remarks(&self) -> Vec<Remark> {
        let (mut all, is_chat) = (Vec::new(), self.body.given("messages").is_some());
        let has = |key| is_chat && self.body.given(key).is_some();
        let mut add = |severity, code, key, message: &str, help: &str| {
            let fault = Fault::new(message, help).within(key);
            all.push(Remark {
                severity,
                code,
                fault,
            });
        };
        if has("chat_template") {
            add(
                Severity::Warning,
                Code::IgnoredKey,
                "chat_template",
                "cpol ignores `chat_template`, but vLLM either refuses it or uses it in place of \
                 the model's",
                "Give it as the tokenizer's chat_template.jinja, or a Scenario's `chatTemplate`.",
            );
        }
        if has("system") && anthropic::is_ruled_out_by(&self.body) {
            add(
                Severity::Warning,
                Code::IgnoredKey,
                "system",
                "the rest of the body is a chat's, and for a chat vLLM ignores `system`",
                "If a gateway moves it into `messages`, give the body as the gateway sends it on.",
            );
        }
        if has("model") && has("max_tokens") && self.differs_as_messages() {
            add(
                Severity::Note,
                Code::AmbiguousBody,
                "",
                "the body is read as a chat, and as a Messages call it would have other tokens",
                "If it is one, give its system text as `system`, which only that API has.",
            );
        }
        if !self.media.is_empty() {
            add(
                Severity::Note,
                Code::EstimatedTokens,
                "",
                &format!(
                    "the tokens are estimated: an image or a sound counts as {} tokens, unless a \
                     log's own count gives its length",
                    cpol_syntax::words::grouped(media::ASSUMED_TOKENS)
                ),
                "Only the model can tell its tokens. Two with the same address or bytes are alike.",
            );
        }
        if self.has_foreign_tool {
            add(
                Severity::Note,
                Code::EstimatedTokens,
                "tools",
                "the tokens are estimated: vLLM adds keys of its own to a tool that is no function",
                "Where prompts part is still right, and the counts are a little low.",
            );
        }
        all
    }

    fn differs_as_messages(&self) -> bool {
        let mut other = Conversation::default();
        !anthropic::is_ruled_out_by(&self.body)
            && !anthropic::is_shown_by(&self.body)
            && anthropic::read(&Value::root(&self.body), &mut other).is_ok()
            && (self.chat()).is_some_and(|chat| chat.messages != other.chat.messages)
    }
}
