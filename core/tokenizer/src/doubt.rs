//! The models whose tokens vLLM does not take from `tokenizer.json` and a Jinja template.

use std::sync::Arc;

use cpol_base::model_files as file;
use cpol_prompt::{Encoder, Fault, Token};
use serde_json::Value;

use crate::Files;

/// A clause that names the case. `tokenizer` is null if the model has none.
pub(crate) fn of(
    name: &str,
    files: &Files,
    config: &Value,
    tokenizer: &Value,
) -> Option<&'static str> {
    let model = files.json(file::MODEL_CONFIG).unwrap_or_default();
    let name = name.to_ascii_lowercase();
    let is_built = |wanted: &str| {
        let mut all = model["architectures"].as_array().into_iter().flatten();
        all.any(|it| it.as_str().is_some_and(|it| it.starts_with(wanted)))
    };
    let has_token = |wanted: &str| {
        let mut all = tokenizer["added_tokens"].as_array().into_iter().flatten();
        all.any(|token| token["content"] == wanted)
    };
    let lists = |start: &str| files.listing.iter().any(|it| it.starts_with(start));
    let class = config["tokenizer_class"].as_str().unwrap_or_default();

    let is_mistrals = if files.listing.is_empty() {
        name.starts_with("mistralai/") || files.get(file::MISTRAL_CONFIG).is_some()
    } else {
        (lists("tekken.json") || lists("tokenizer.model.v"))
            && (lists("consolidated") || tokenizer.is_null())
    };
    let is_deepseeks = if model["architectures"].is_array() {
        is_built("DeepseekV32") || is_built("DeepseekV4")
    } else {
        has_token("｜DSML｜")
            || ["deepseek-v3.2", "deepseek-v4"]
                .iter()
                .any(|it| name.contains(it))
    };
    let is_kimis = class.contains("TikToken") || lists("tiktoken.model") || name.contains("kimi");
    let cases = [
        (
            model["model_type"] == "gpt_oss"
                || (has_token("<|channel|>") && has_token("<|return|>")),
            "vLLM writes gpt-oss's prompts with its harmony library, and uses no Jinja template",
        ),
        (
            is_mistrals,
            "vLLM gives a repository in Mistral's own format to Mistral's library, and uses no \
             Jinja template",
        ),
        (
            is_deepseeks,
            "vLLM writes the prompts of DeepSeek V3.2 and V4 with code of their own, and uses no \
             Jinja template",
        ),
        (
            is_kimis && tokenizer.is_null(),
            "Kimi K2 and its kin have a tiktoken vocabulary, and no tokenizer.json",
        ),
        (
            class.starts_with("LlamaTokenizer")
                && tokenizer["normalizer"].to_string().contains("\"Prepend\""),
            "transformers rebuilds the normalizer of an old LlamaTokenizer, which moves spaces",
        ),
    ];
    cases
        .into_iter()
        .find_map(|(holds, case)| holds.then_some(case))
}

/// An encoder with its label.
pub(crate) struct Doubted {
    pub encoder: Arc<dyn Encoder>,
    pub reason: &'static str,
    pub named: Vec<(String, String)>,
}

impl Encoder for Doubted {
    fn encode(&self, text: &str, special: bool) -> Result<Vec<u32>, Fault> {
        self.encoder.encode(text, special)
    }

    fn locate(&self, text: &str, special: bool) -> Result<Vec<Token>, Fault> {
        self.encoder.locate(text, special)
    }

    fn decode(&self, ids: &[u32]) -> Result<String, Fault> {
        self.encoder.decode(ids)
    }

    fn named_tokens(&self) -> Vec<(String, String)> {
        self.named.clone()
    }

    fn doubt(&self) -> Option<String> {
        Some(self.reason.to_owned())
    }
}
