//! A tokenizer from a model's files.

use std::collections::HashSet;
use std::sync::Arc;

use cpol_base::model_files::{self as file, Each};
use cpol_prompt::{Fault, Tokenizer};
use cpol_syntax::bytes::text_of;
use cpol_syntax::door::FileKind;
use serde_json::{Value, json};

use crate::choice::Templates;
use crate::doubt::{self, Doubted};
use crate::encoder::ModelEncoder;
use crate::shortened;

const NAMED_TOKENS: [&str; 7] = [
    "bos_token",
    "eos_token",
    "unk_token",
    "sep_token",
    "pad_token",
    "cls_token",
    "mask_token",
];

/// A model's files.
#[derive(Clone, Copy, Debug, Default)]
pub struct Files<'a> {
    pub contents: Each<&'a [u8]>,
    /// The names of all in its folder. Empty if those are not known.
    pub listing: &'a [String],
}

impl<'a> Files<'a> {
    /// The first three, which are all that most models need.
    pub fn main(tokenizer: &'a [u8], config: Option<&'a [u8]>, template: Option<&'a [u8]>) -> Self {
        let mut files = Self::default();
        files.contents[..3].copy_from_slice(&[Some(tokenizer), config, template]);
        files
    }

    pub(crate) fn get(&self, name: &str) -> Option<&'a [u8]> {
        self.contents[file::place(name)?]
    }

    /// Null if it is absent.
    pub(crate) fn json(&self, name: &str) -> Result<Value, Fault> {
        let json = self.get(name).map_or(Ok(Value::Null), object);
        json.map_err(|reason| unusable(name, &reason))
    }
}

/// A template that does not compile fails each chat, and not this: another may take its place.
pub fn load(name: &str, files: Files) -> Result<Tokenizer, Fault> {
    let mut config = files.json(file::CONFIG)?;
    // transformers reads the older file only where the config lacks the newer key.
    if config.get("added_tokens_decoder").is_none()
        && let Value::Object(map) = files.json(file::SPECIAL_TOKENS)?
    {
        map.into_iter().for_each(|(key, token)| config[key] = token);
    }
    let named: Vec<_> = (NAMED_TOKENS.iter())
        .filter_map(|&key| Some((key.to_owned(), content(&config[key])?.to_owned())))
        .collect();
    let template = Templates::of(&files, &config, &named)?;
    let mut json = files.json(file::TOKENIZER)?;
    let doubt = doubt::of(name, &files, &config, &json);
    let encoder = if json.is_object() {
        add_tokens(&config, &mut json);
        let encoder = ModelEncoder::new(&json, named.clone());
        Arc::new(encoder.map_err(|reason| unusable(file::TOKENIZER, &reason))?)
    } else if doubt.is_some() {
        Tokenizer::estimate().encoder().clone()
    } else {
        return Err(Fault::new(
            "it has no tokenizer.json",
            "Give a model or a folder with a tokenizer.json. For a GGUF or other conversion, name \
             the original.",
        ));
    };
    let new = |template, encoder| {
        Tokenizer::new(name, template, encoder).with_model_config(files.get(file::MODEL_CONFIG))
    };
    let Some(reason) = doubt else {
        return Ok(new(template, encoder));
    };
    let template = template.or_else(|| Tokenizer::estimate().template().cloned());
    let encoder = Doubted {
        encoder,
        reason,
        named,
    };
    Ok(new(template, Arc::new(encoder)))
}

fn content(token: &Value) -> Option<&str> {
    token.as_str().or(token["content"].as_str())
}

/// Adds the tokens that only the config has, in the order in which transformers does.
fn add_tokens(config: &Value, json: &mut Value) {
    let numbered = config["added_tokens_decoder"]
        .as_object()
        .into_iter()
        .flatten();
    let mut numbered: Vec<_> = numbered.collect();
    numbered.sort_by_key(|(id, _)| id.parse::<u64>().ok());
    let lists = ["additional_special_tokens", "extra_special_tokens"];
    let listed = lists
        .iter()
        .filter_map(|key| config[key].as_array())
        .flatten();
    let special = NAMED_TOKENS.iter().map(|key| &config[key]).chain(listed);
    let tokens = numbered
        .into_iter()
        .map(|(_, token)| (token, token["special"] == true));
    let mut all = json["added_tokens"].as_array().cloned().unwrap_or_default();
    let mut known: HashSet<String> = all.iter().filter_map(content).map(str::to_owned).collect();
    for (token, is_special) in tokens.chain(special.map(|token| (token, true))) {
        if let Some(text) =
            content(token).filter(|it| !it.is_empty() && known.insert((*it).to_owned()))
        {
            let flag = |key: &str| token[key] == true;
            all.push(json!({
                "content": text,
                "special": is_special,
                "normalized": token["normalized"].as_bool().unwrap_or(!is_special),
                "single_word": flag("single_word"),
                "lstrip": flag("lstrip"),
                "rstrip": flag("rstrip"),
            }));
        }
    }
    // One that is no list is left for the reader to name.
    if json["added_tokens"].is_null() || json["added_tokens"].is_array() {
        json["added_tokens"] = all.into();
    }
}

fn object(bytes: &[u8]) -> Result<Value, String> {
    let text = text_of(bytes);
    match serde_json::from_str(&text) {
        Ok(object @ Value::Object(_)) => Ok(object),
        Ok(_) => Err("it is not a JSON object".to_owned()),
        Err(error) => Err(match FileKind::of(&text) {
            FileKind::Tokenizer | FileKind::TokenizerConfig | FileKind::Unknown => {
                format!("it is not JSON ({error})")
            }
            other => {
                let (what, help) = other.words();
                format!("it is {what}. {}", help.trim_end_matches('.'))
            }
        }),
    }
}

fn unusable(file: &str, reason: &str) -> Fault {
    Fault::new(
        format!("{file} cannot be used: {}", shortened(reason)),
        format!("Get the model's {file} again, whole and unchanged."),
    )
}
