//! A model's own tokenizer and chat template, for cpol.
//!
//! - A template gives the text that Python's Jinja gives under vLLM, or else an error. Its time and
//!   its memory are bounded, whatever it does.
//! - An encoder gives the tokens of the `tokenizers` crate, and encodes a repeated part only once.
//! - Without the feature `encoder` there are only templates, which are a fraction of the size.

#[cfg(feature = "encoder")]
mod choice;
#[cfg(feature = "encoder")]
mod doubt;
#[cfg(feature = "encoder")]
mod encoder;
#[cfg(feature = "encoder")]
mod files;
mod library;
mod template;

use std::sync::Arc;

use cpol_prompt::{Fault, Tokenizer};
#[cfg(feature = "encoder")]
pub use files::{Files, load};
use library::{shortened, survive};
pub use template::ChatTemplate;

/// Many templates fail without these.
const ESTIMATED_TOKENS: [(&str, &str); 2] = [("bos_token", ""), ("eos_token", "<|im_end|>")];

/// The tokenizer with a template's text in place of its own. It keeps `bos_token` and the like.
pub fn with_template(tokenizer: &Tokenizer, text: &str) -> Result<Tokenizer, Fault> {
    let mut named = tokenizer.encoder().named_tokens();
    if tokenizer.is_estimate() {
        named.extend(ESTIMATED_TOKENS.map(|(name, text)| (name.to_owned(), text.to_owned())));
    }
    let template = ChatTemplate::new(text, &named)?;
    Ok(tokenizer.clone().with_template(Arc::new(template)))
}
