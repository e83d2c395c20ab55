//! From a request to its tokens.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use cpol_base::clock::Instant;
use cpol_base::limits;
use cpol_syntax::words::{grouped, quoted};
use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use crate::estimate::{ChatMl, RoughSplit};
use crate::request::{Chat, Prompt};
use crate::{Fault, Request, media};

/// A chat template.
pub trait Template: Send + Sync {
    /// `now` is what `strftime_now` tells.
    fn render(&self, chat: &Chat, now: Instant) -> Result<String, Fault>;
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

    /// Why vLLM's tokens for this model are not these, as a clause.
    fn doubt(&self) -> Option<String> {
        None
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
    /// The text of the `config.json` that came with it.
    model_config: Option<Arc<str>>,
    /// The tokens in each image or sound that a log has had, by its hash.
    media_lengths: Arc<HashMap<u64, u32>>,
}

impl Tokenizer {
    pub fn new(name: &str, template: Option<Arc<dyn Template>>, encoder: Arc<dyn Encoder>) -> Self {
        Self {
            name: name.into(),
            template,
            encoder,
            is_estimate: false,
            model_config: None,
            media_lengths: Arc::default(),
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

    pub fn with_model_config(self, bytes: Option<&[u8]>) -> Self {
        Self {
            model_config: bytes.map(|it| cpol_syntax::bytes::text_of(it).into()),
            ..self
        }
    }

    pub fn model_config(&self) -> Option<&Arc<str>> {
        self.model_config.as_ref()
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it is the built-in one.
    pub fn is_estimate(&self) -> bool {
        self.is_estimate
    }

    pub fn is_exact(&self) -> bool {
        !self.is_estimate && self.encoder.doubt().is_none()
    }

    /// The label on a model's tokenizer that is not exact.
    pub fn doubt(&self) -> Option<Fault> {
        Some(Fault::new(
            format!("the tokens are estimated, as {}", self.encoder.doubt()?),
            "Causes within your own text still hold. For exact tokens, log `prompt` as token ids.",
        ))
    }

    pub fn template(&self) -> Option<&Arc<dyn Template>> {
        self.template.as_ref()
    }

    pub fn encoder(&self) -> &Arc<dyn Encoder> {
        &self.encoder
    }

    pub fn tokenize(&self, request: &Request, now: Instant) -> Result<Tokenized, Fault> {
        let text = self.text(request, now)?;
        let mut ids = match request.prompt() {
            Prompt::Ids(ids) => ids.clone(),
            _ => self.encode(&text, request)?,
        };
        check_length(ids.len())?;
        request.truncate(&mut ids);
        Ok(Tokenized { text, ids })
    }

    /// `text` is the request's, or one like it.
    pub fn encode(&self, text: &str, request: &Request) -> Result<Vec<u32>, Fault> {
        let special = request.has_special_tokens;
        let encode = |at: Range<usize>| {
            self.encoder
                .encode(&text[at.clone()], special && at.start == 0)
        };
        self.around_media(text, encode, |id, _| id)
    }

    /// The same tokens, each with its place.
    pub(crate) fn locate(&self, text: &str, request: &Request) -> Result<Vec<Token>, Fault> {
        let locate = |at: Range<usize>| {
            let special = request.has_special_tokens && at.start == 0;
            let mut tokens = self.encoder.locate(&text[at.clone()], special)?;
            for token in &mut tokens {
                (token.start, token.end) = (token.start + at.start, token.end + at.start);
            }
            Ok(tokens)
        };
        self.around_media(text, locate, |id, &Range { start, end }| Token {
            id,
            start,
            end,
        })
    }

    fn around_media<T>(
        &self,
        text: &str,
        encode: impl Fn(Range<usize>) -> Result<Vec<T>, Fault>,
        stand_in: impl Fn(u32, &Range<usize>) -> T,
    ) -> Result<Vec<T>, Fault> {
        let mut markers = media::markers(text).peekable();
        let end = |next: Option<&(Range<usize>, _)>| next.map_or(text.len(), |it| it.0.start);
        let mut tokens = encode(0..end(markers.peek()))?;
        while let Some((marker, hash)) = markers.next() {
            let length = self.media_lengths.get(&hash).copied();
            let run = media::stand_ins(hash, length.unwrap_or(media::ASSUMED_TOKENS));
            tokens.extend(run.map(|id| stand_in(id, &marker)));
            tokens.extend(encode(marker.end..end(markers.peek()))?);
            check_length(tokens.len())?;
        }
        Ok(tokens)
    }

    pub(crate) fn knows_media(&self, request: &Request) -> bool {
        (request.media().iter()).all(|hash| self.media_lengths.contains_key(hash))
    }

    /// Gives its new images and sounds the lengths that make its tokens as many as were `logged`.
    /// They keep those, or else a later turn would not continue this one.
    pub(crate) fn learn_media(
        &mut self,
        request: &Request,
        now: Instant,
        logged: Option<u32>,
    ) -> Result<(), Fault> {
        let mut new = request.media().to_vec();
        new.retain(|hash| !self.media_lengths.contains_key(hash));
        let mut length = media::ASSUMED_TOKENS;
        if let Some(logged) = logged.filter(|_| !new.is_empty()) {
            let assumed = self.tokenize(request, now)?.ids.len();
            let rest = assumed.saturating_sub(new.len() * length as usize);
            length = ((logged as usize).saturating_sub(rest) / new.len()).max(1) as u32;
        }
        Arc::make_mut(&mut self.media_lengths).extend(new.into_iter().map(|hash| (hash, length)));
        Ok(())
    }

    /// The text that the model is given, before any truncation.
    pub fn text(&self, request: &Request, now: Instant) -> Result<String, Fault> {
        match request.prompt() {
            Prompt::Chat(chat) => self.render(chat, now),
            Prompt::Text(text) => Ok(text.clone()),
            Prompt::Ids(ids) => self.encoder.decode(ids),
        }
    }

    pub fn render(&self, chat: &Chat, now: Instant) -> Result<String, Fault> {
        if chat.continues {
            return self.render_unfinished(chat, now);
        }
        let template = self.template.as_ref().ok_or_else(|| {
            Fault::new(
                format!("the tokenizer {} has no chat template", quoted(&self.name)),
                "Add the model's chat_template.jinja or tokenizer_config.json, or use its \
                 instruction-tuned variant.",
            )
        })?;
        match template.render(chat, now)? {
            text if text.is_empty() => Err(Fault::new(
                "the chat template writes nothing for this request",
                "Check that the template is whole, and that it knows the messages' roles.",
            )),
            text => Ok(text),
        }
    }

    /// A mark at the end of the last content shows where to cut, and its space whether the
    /// template trims.
    fn render_unfinished(&self, chat: &Chat, now: Instant) -> Result<String, Fault> {
        const MARK: &str = "CONTINUED_HERE ";
        let mut marked = Chat {
            continues: false,
            ..chat.clone()
        };
        if let Some(last) = marked.messages.last_mut() {
            let ending = last.parts.pop().unwrap_or_default();
            last.parts.push(ending + MARK);
        }
        let text = self.render(&marked, now)?;
        match text.rsplit_once(MARK.trim_end()) {
            Some((before, after)) if after.starts_with(' ') => Ok(before.to_owned()),
            Some((before, _)) => Ok(before.trim_end().to_owned()),
            None => Err(Fault::new(
                "the chat template leaves out the message that is to be continued",
                "vLLM would refuse this too. Do without `continue_final_message`.",
            )),
        }
    }
}

fn check_length(tokens: usize) -> Result<(), Fault> {
    if tokens as u64 <= limits::PROMPT_TOKENS {
        return Ok(());
    }
    let limit = grouped(limits::PROMPT_TOKENS);
    let message = format!("the prompt has more than {limit} tokens");
    Err(Fault::new(message, "Shorten it."))
}

impl fmt::Debug for Tokenizer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Tokenizer").field(&self.name).finish()
    }
}
