//! The wasm with the tokenizer's libraries, which a worker fetches only for a job that needs them.
//!
//! `web/worker/src/tokens.rs` calls it. It throws a [`Fault`] as a string of JSON.

use std::sync::Arc;

use cpol_base::clock::Instant;
use cpol_prompt::request::Chat;
use cpol_prompt::{Fault, Json, Tokenizer};
use cpol_tokenizer::{ChatTemplate, Files};
use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

fn main() {
    console_error_panic_hook::set_once();
}

fn thrown<T>(outcome: Result<T, Fault>) -> Result<T, String> {
    outcome.map_err(|fault| serde_json::to_string(&fault).unwrap_or_default())
}

#[wasm_bindgen]
pub struct Loaded(Tokenizer);

/// `files` has bytes, or nothing, for each of a model's files in their order.
#[wasm_bindgen]
pub fn load(name: &str, files: Vec<JsValue>) -> Result<Loaded, String> {
    let bytes = |file: JsValue| Some(file.dyn_ref::<Uint8Array>()?.to_vec());
    let all: Vec<_> = files.into_iter().map(bytes).collect();
    let files = Files {
        contents: std::array::from_fn(|at| all.get(at)?.as_deref()),
        listing: &[],
    };
    thrown(cpol_tokenizer::load(name, files)).map(Loaded)
}

/// A template alone. `named_tokens` are a real tokenizer's, as [`Loaded::named_tokens`] gives them.
#[wasm_bindgen]
pub fn compile(text: &str, named_tokens: Option<String>) -> Result<Loaded, String> {
    let estimate = Tokenizer::estimate();
    let named: Option<Vec<_>> = named_tokens.and_then(|json| serde_json::from_str(&json).ok());
    let compiled = match named {
        Some(named) => {
            ChatTemplate::new(text, &named).map(|it| estimate.with_template(Arc::new(it)))
        }
        None => cpol_tokenizer::with_template(&estimate, text),
    };
    thrown(compiled).map(Loaded)
}

#[wasm_bindgen]
impl Loaded {
    /// `chat` is as [`Chat::to_json`] gives it.
    pub fn render(&self, chat: &str, now: i128) -> Result<String, String> {
        let chat = Chat::from_json(&Json::parse(chat).unwrap_or_default());
        thrown(self.0.render(&chat, Instant(now)))
    }

    pub fn encode(&self, text: &str, special: bool) -> Result<Vec<u32>, String> {
        thrown(self.0.encoder().encode(text, special))
    }

    /// Each token as its id, its start and its end.
    pub fn locate(&self, text: &str, special: bool) -> Result<Vec<u32>, String> {
        let tokens = thrown(self.0.encoder().locate(text, special))?.into_iter();
        let flat = tokens.flat_map(|token| [token.id, token.start as u32, token.end as u32]);
        Ok(flat.collect())
    }

    pub fn decode(&self, ids: &[u32]) -> Result<String, String> {
        thrown(self.0.encoder().decode(ids))
    }

    pub fn doubt(&self) -> Option<String> {
        self.0.encoder().doubt()
    }

    pub fn named_tokens(&self) -> String {
        serde_json::to_string(&self.0.encoder().named_tokens()).unwrap_or_default()
    }
}
