//! How a log is to be read, and its requests in pieces.

use std::collections::BTreeMap;

use cpol_core::{LogField, LogOptions, PromptReader};
use js_sys::{Array, JSON, Reflect};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

use crate::prompts::Tokenizer;
use crate::texts::Texts;

#[derive(Deserialize)]
struct Written {
    fields: Option<BTreeMap<LogField, String>>,
    models: Option<Vec<String>>,
    adapters: Option<Vec<String>>,
    excerpts: Option<bool>,
    texts: Option<bool>,
}

#[wasm_bindgen]
pub struct Reading(pub(crate) LogOptions);

#[wasm_bindgen]
impl Reading {
    /// The `options` win over the Replay in `texts`.
    #[wasm_bindgen(constructor)]
    pub fn new(texts: &Texts, options: JsValue) -> Result<Self, JsValue> {
        let written: Written = serde_wasm_bindgen::from_value(options).map_err(|error| {
            js_sys::TypeError::new(&format!("An option for reading the log is wrong. {error}"))
        })?;
        let options = cpol_core::log_options(&texts.0)
            .models(written.models.unwrap_or_default())
            .adapters(written.adapters.unwrap_or_default())
            .excerpts(written.excerpts.unwrap_or(false))
            .texts(written.texts.unwrap_or(true));
        let fields = written.fields.into_iter().flatten();
        Ok(Self(fields.fold(options, |all, (field, path)| {
            all.field(field, path)
        })))
    }

    #[wasm_bindgen(js_name = ofAnyModel)]
    pub fn of_any_model(&self) -> Self {
        Self(self.0.clone().of_any_model())
    }
}

/// The prompts go to JavaScript as they come, so that wasm never holds them all.
#[wasm_bindgen]
pub struct PromptInput {
    reader: PromptReader,
    prompts: Array,
}

/// JSON is several times faster than setting each token id.
fn parsed(value: &impl Serialize) -> Result<JsValue, JsValue> {
    JSON::parse(&serde_json::to_string(value).map_err(JsError::from)?)
}

#[wasm_bindgen]
impl PromptInput {
    #[wasm_bindgen(constructor)]
    pub fn new(tokenizer: &Tokenizer, block_size: usize, reading: &Reading) -> Self {
        Self {
            reader: (tokenizer.0.prompt_reader(block_size)).with_options(reading.0.clone()),
            prompts: Array::new(),
        }
    }

    #[wasm_bindgen(js_name = nextFile)]
    pub fn next_file(&mut self, name: &str) {
        self.reader.next_file(name);
    }

    pub fn push(&mut self, piece: &[u8]) -> Result<bool, JsValue> {
        let goes_on = self.reader.push(piece);
        for prompt in self.reader.take() {
            self.prompts.push(&parsed(&prompt)?);
        }
        Ok(goes_on)
    }

    pub fn finish(mut self) -> Result<JsValue, JsValue> {
        let mut result = self.reader.finish();
        for prompt in std::mem::take(&mut result.prompts) {
            self.prompts.push(&parsed(&prompt)?);
        }
        let result = parsed(&result)?;
        Reflect::set(&result, &"prompts".into(), &self.prompts)?;
        Ok(result)
    }
}
