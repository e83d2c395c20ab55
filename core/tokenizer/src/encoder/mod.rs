//! The `tokenizers` crate's tokens, without encoding a repeated part again.
//!
//! A text is cut only where the library would part it anyway, so the parts' tokens are the whole's.
//! That is done twice: before added tokens, which costs next to nothing, and then, for a part that
//! is new, within what the library's normalizer makes of it.

mod memo;
mod reading;
mod seams;
mod vetting;

use cpol_base::limits::PROMPT_TOKENS;
use cpol_prompt::{Encoder, Fault, Token};
use cpol_syntax::words::grouped;
use memo::{Key, Memo};
use seams::{Markers, parts_at_spaces, phrases};
use tokenizers::normalizer::Range;
use tokenizers::{
    Model, NormalizedString, OffsetReferential, OffsetType, PreTokenizedString, PreTokenizer,
    Tokenizer,
};

use crate::{shortened, survive};

/// The library takes some fifty times as much memory.
const TEXT_BYTES: usize = 16 << 20;

pub(crate) struct ModelEncoder {
    /// It has no post-processor, which would move the tokens' places.
    library: Tokenizer,
    /// What the post-processor makes of a text, without the special tokens and with them.
    frames: [Vec<u32>; 2],
    markers: Markers,
    parts_at_spaces: bool,
    memo: Memo,
    named_tokens: Vec<(String, String)>,
}

impl ModelEncoder {
    pub(crate) fn new(
        json: &serde_json::Value,
        named_tokens: Vec<(String, String)>,
    ) -> Result<Self, String> {
        vetting::vet(json)?;
        survive(|| {
            let (library, frames) = reading::read(json).map_err(|error| error.to_string())?;
            Ok(Self {
                markers: Markers::new(&library)?,
                parts_at_spaces: library.get_pre_tokenizer().is_some_and(parts_at_spaces),
                library,
                frames,
                memo: Memo::default(),
                named_tokens,
            })
        })
    }

    /// Stops soon after the most tokens that a prompt may have.
    fn encode_parts(&self, text: &str) -> tokenizers::Result<Vec<u32>> {
        let mut ids = Vec::with_capacity(text.len() / 4);
        for part in self.markers.parts(text) {
            let encode = |ids: &mut _| self.encode_new_part(part, ids);
            self.memo.recall(Key::raw(part), &mut ids, encode)?;
            if ids.len() as u64 > PROMPT_TOKENS {
                break;
            }
        }
        Ok(ids)
    }

    fn encode_new_part(&self, part: &str, ids: &mut Vec<u32>) -> tokenizers::Result<()> {
        let added = self.library.get_added_vocabulary();
        let mut splits = added.extract_and_normalize(self.library.get_normalizer(), part);
        let mut order = tokens_of(&splits).into_iter();
        // It visits the splits that are not added tokens.
        splits.split(|_, split| {
            ids.extend(order.by_ref().map_while(|tokens| tokens).flatten());
            self.encode_split(&split, ids)?;
            Ok(None::<NormalizedString>)
        })?;
        ids.extend(order.flatten().flatten());
        Ok(())
    }

    fn encode_split(&self, split: &NormalizedString, ids: &mut Vec<u32>) -> tokenizers::Result<()> {
        for range in phrases(split.get(), self.parts_at_spaces) {
            let key = Key::normalized(&split.get()[range.clone()]);
            let is_first = range.start == 0 && split.offsets_original().0 == 0;
            let encode = |ids: &mut _| {
                let phrase = split.slice(Range::Normalized(range));
                self.encode_phrase(phrase.ok_or("its normalizer lost its place")?, ids)
            };
            // Metaspace may mark the start of the whole text, and no other.
            if is_first {
                encode(ids)?;
            } else {
                self.memo.recall(key, ids, encode)?;
            }
        }
        Ok(())
    }

    fn encode_phrase(
        &self,
        phrase: NormalizedString,
        ids: &mut Vec<u32>,
    ) -> tokenizers::Result<()> {
        let mut words = PreTokenizedString::from(phrase);
        if let Some(pre_tokenizer) = self.library.get_pre_tokenizer() {
            pre_tokenizer.pre_tokenize(&mut words)?;
        }
        for (word, ..) in words.get_splits(OffsetReferential::Normalized, OffsetType::None) {
            let tokens = self.library.get_model().tokenize(word)?;
            ids.extend(tokens.iter().map(|token| token.id));
        }
        Ok(())
    }

    fn framed<T: Clone>(
        &self,
        text: &str,
        special: bool,
        added: fn(u32) -> T,
        encode: impl FnOnce() -> tokenizers::Result<Vec<T>>,
    ) -> Result<Vec<T>, Fault> {
        let too_long =
            |limit| Fault::new(format!("the prompt has more than {limit}"), "Shorten it.");
        if text.len() > TEXT_BYTES {
            return Err(too_long(format!("{} MiB of text", TEXT_BYTES >> 20)));
        }
        let own = attempt(encode)?;
        if own.len() as u64 > PROMPT_TOKENS {
            return Err(too_long(format!("{} tokens", grouped(PROMPT_TOKENS))));
        }
        let frame = &self.frames[usize::from(special)];
        if frame == &[reading::TEXT] {
            return Ok(own);
        }
        let expand = |&id| {
            if id == reading::TEXT {
                own.clone()
            } else {
                vec![added(id)]
            }
        };
        Ok(frame.iter().flat_map(expand).collect())
    }
}

/// For each split, its ids if it has any yet.
fn tokens_of(splits: &PreTokenizedString) -> Vec<Option<Vec<u32>>> {
    let ids = |tokens: &Vec<tokenizers::Token>| tokens.iter().map(|token| token.id).collect();
    let splits = splits.get_splits(OffsetReferential::Normalized, OffsetType::None);
    (splits.iter().map(|(.., tokens)| tokens.as_ref().map(ids))).collect()
}

fn attempt<T>(work: impl FnOnce() -> tokenizers::Result<T>) -> Result<T, Fault> {
    survive(|| work().map_err(|error| error.to_string())).map_err(|reason| {
        Fault::new(
            format!("tokenizer.json fails on this text: {}", shortened(&reason)),
            "Get the model's tokenizer.json again, whole and unchanged.",
        )
    })
}

impl Encoder for ModelEncoder {
    fn encode(&self, text: &str, special: bool) -> Result<Vec<u32>, Fault> {
        self.framed(text, special, |id| id, || self.encode_parts(text))
    }

    fn locate(&self, text: &str, special: bool) -> Result<Vec<Token>, Fault> {
        let added = |id| {
            let (start, end) = (0, 0);
            Token { id, start, end }
        };
        let mut tokens = self.framed(text, special, added, || {
            let encoding = self.library.encode(text, false)?;
            let places = encoding.get_ids().iter().zip(encoding.get_offsets());
            let token = |(&id, &(start, end))| Token { id, start, end };
            Ok(places.map(token).collect())
        })?;
        // An added token at the end stands there, and not at the start.
        let mut reached = 0;
        for token in &mut tokens {
            if token.end == 0 {
                (token.start, token.end) = (reached, reached);
            }
            reached = token.end;
        }
        Ok(tokens)
    }

    fn decode(&self, ids: &[u32]) -> Result<String, Fault> {
        if ids.iter().any(|&id| self.library.id_to_token(id).is_none()) {
            return Ok(String::new());
        }
        attempt(|| self.library.decode(ids, false))
    }

    fn named_tokens(&self) -> Vec<(String, String)> {
        self.named_tokens.clone()
    }
}
