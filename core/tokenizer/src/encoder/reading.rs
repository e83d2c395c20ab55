//! `tokenizer.json`, read part by part.
//!
//! That leaves out its truncation, padding and dropout, which are for training, names the part that
//! is wrong, and spares the library two copies of the vocabulary.

use serde::Deserialize;
use serde_json::Value;
use tokenizers::models::bpe::BPE;
use tokenizers::models::unigram::Unigram;
use tokenizers::{
    AddedToken, DecoderWrapper, Encoding, ModelWrapper, NormalizedString, Normalizer,
    NormalizerWrapper, PostProcessor, PostProcessorWrapper, PreTokenizerWrapper, Result, Token,
    Tokenizer,
};

/// In a frame, it stands for the text's own tokens.
pub(super) const TEXT: u32 = u32::MAX;

fn part<'a, T: Deserialize<'a>>(json: &'a Value, key: &str) -> Result<T> {
    T::deserialize(&json[key]).map_err(|error| format!("in `{key}`, {error}").into())
}

/// The tokenizer, and its frames.
pub(super) fn read(json: &Value) -> Result<(Tokenizer, [Vec<u32>; 2])> {
    let mut model: ModelWrapper = match json["model"]["type"].as_str() {
        Some("BPE") => part::<BPE>(json, "model")?.into(),
        Some("Unigram") => part::<Unigram>(json, "model")?.into(),
        _ => part(json, "model")?,
    };
    if let ModelWrapper::BPE(bpe) = &mut model {
        bpe.dropout = None;
    }
    let normalizer: Option<NormalizerWrapper> = part(json, "normalizer")?;
    let added: Option<Vec<AddedToken>> = part(json, "added_tokens")?;
    let added = added.unwrap_or_default();
    if let Some(normalizer) = &normalizer {
        check_none_vanishes(&added, normalizer)?;
    }
    let mut tokenizer = Tokenizer::new(model);
    tokenizer
        .with_normalizer(normalizer)?
        .with_pre_tokenizer(part::<Option<PreTokenizerWrapper>>(json, "pre_tokenizer")?)
        .with_decoder(part::<Option<DecoderWrapper>>(json, "decoder")?)
        .add_tokens(added)?;

    let processor: Option<PostProcessorWrapper> = part(json, "post_processor")?;
    let frame = |special| -> Result<Vec<u32>> {
        let mut text = Encoding::from_tokens(vec![Token::new(TEXT, String::new(), (0, 0))], 0);
        if let Some(processor) = &processor {
            text = processor.process(text, None, special)?;
        }
        Ok(text.get_ids().to_vec())
    };
    Ok((tokenizer, [frame(false)?, frame(true)?]))
}

/// The library would find such a token between any two bytes.
fn check_none_vanishes(added: &[AddedToken], normalizer: &NormalizerWrapper) -> Result<()> {
    for token in added.iter().filter(|token| token.normalized) {
        let mut text = NormalizedString::from(token.content.as_str());
        normalizer.normalize(&mut text)?;
        if text.is_empty() && !token.content.is_empty() {
            return Err(format!("its normalizer erases the token {:?}", token.content).into());
        }
    }
    Ok(())
}
