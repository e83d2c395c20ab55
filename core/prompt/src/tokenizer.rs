//! From a request to its tokens.

use std::fmt;
use std::sync::Arc;

use cpol_base::clock::Instant;
use cpol_base::limits;
use cpol_syntax::words::{grouped, quoted};
use serde::{Deserialize, Serialize};

use crate::estimate::{ChatMl, RoughSplit};
use crate::request::Prompt;
use crate::{Fault, Request};

/// A chat template.
pub trait Template: Send + Sync {
    /// The text of a request that has messages. `now` is what `strftime_now` tells.
    fn render(&self, request: &Request, now: Instant) -> Result<String, Fault>;
}

/// Text to tokens and back. With `special`, it adds the tokens that it puts around a whole text.
pub trait Encoder: Send + Sync {
    fn encode(&self, text: &str, special: bool) -> Result<Vec<u32>, Fault>;

    /// The same tokens as [`Self::encode`], each with its place.
    fn locate(&self, text: &str, special: bool) -> Result<Vec<Token>, Fault>;

    /// With the special tokens kept. Empty if the ids cannot be read back.
    fn decode(&self, ids: &[u32]) -> Result<String, Fault>;

    /// What a template knows as `bos_token` and the like: each name with its text.
    fn named_tokens(&self) -> Vec<(String, String)> {
        Vec::new()
    }
}

/// A token and its bytes in the text. Tokens that share a character may each span all of it, and
/// one that was added spans nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Token {
    pub id: u32,
    pub start: usize,
    pub end: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tokenized {
    pub text: String,
    pub ids: Vec<u32>,
}

/// An encoder and perhaps a template. Clones share both.
#[derive(Clone)]
pub struct Tokenizer {
    name: Arc<str>,
    template: Option<Arc<dyn Template>>,
    encoder: Arc<dyn Encoder>,
    is_estimate: bool,
}

impl Tokenizer {
    pub fn new(name: &str, template: Option<Arc<dyn Template>>, encoder: Arc<dyn Encoder>) -> Self {
        Self {
            name: name.into(),
            template,
            encoder,
            is_estimate: false,
        }
    }

    /// `ChatML` framing and a rough split into tokens.
    pub fn estimate() -> Self {
        Self {
            is_estimate: true,
            ..Self::new("estimate", Some(Arc::new(ChatMl)), Arc::new(RoughSplit))
        }
    }

    pub fn with_template(self, template: Arc<dyn Template>) -> Self {
        Self {
            template: Some(template),
            ..self
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn is_estimate(&self) -> bool {
        self.is_estimate
    }

    pub fn template(&self) -> Option<&Arc<dyn Template>> {
        self.template.as_ref()
    }

    pub fn encoder(&self) -> &Arc<dyn Encoder> {
        &self.encoder
    }

    pub fn tokenize(&self, request: &Request, now: Instant) -> Result<Tokenized, Fault> {
        let text = self.text(request, now)?;
        let ids = match request.prompt() {
            Prompt::Chat(_) => self.encoder.encode(&text, false)?,
            Prompt::Text(_) => self.encoder.encode(&text, true)?,
            Prompt::Ids(ids) => ids.clone(),
        };
        if ids.len() as u64 > limits::PROMPT_TOKENS {
            let limit = grouped(limits::PROMPT_TOKENS);
            let message = format!("the prompt has more than {limit} tokens");
            return Err(Fault::new(message, "Shorten it."));
        }
        Ok(Tokenized { text, ids })
    }

    /// The text that the model is given.
    pub fn text(&self, request: &Request, now: Instant) -> Result<String, Fault> {
        match (request.prompt(), &self.template) {
            (Prompt::Chat(_), Some(template)) => match template.render(request, now)? {
                text if text.is_empty() => Err(Fault::new(
                    "the chat template writes nothing for this request",
                    "Check that the template is whole, and that it knows the messages' roles.",
                )),
                text => Ok(text),
            },
            (Prompt::Chat(_), None) => Err(Fault::new(
                format!("the tokenizer {} has no chat template", quoted(&self.name)),
                "Add the model's chat_template.jinja or tokenizer_config.json, or use its \
                 instruction-tuned variant.",
            )),
            (Prompt::Text(text), _) => Ok(text.clone()),
            (Prompt::Ids(ids), _) => self.encoder.decode(ids),
        }
    }
}

impl fmt::Debug for Tokenizer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Tokenizer").field(&self.name).finish()
    }
}
