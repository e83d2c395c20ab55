//! Several files that count as one text.

use cpol_core::Source;
use wasm_bindgen::prelude::*;

use crate::convert::to_js;
use crate::prompts::Tokenizer;

#[wasm_bindgen]
#[derive(Default)]
pub struct Texts(pub(crate) Vec<Source>);

#[wasm_bindgen]
impl Texts {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn add(&mut self, name: &str, bytes: &[u8]) {
        self.0.push(Source::from_bytes(name, bytes));
    }

    pub fn diagnose(self) -> Result<JsValue, JsValue> {
        to_js(&cpol_core::diagnose(&self.0))
    }

    pub fn fleet(self, tokenizer: &Tokenizer) -> Result<JsValue, JsValue> {
        to_js(&cpol_core::fleet(
            &self.0,
            &tokenizer.0.trace_reader("").finish(),
        ))
    }
}
