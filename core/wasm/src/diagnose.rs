//! `diagnose`, which takes several files.

use cpol_core::Source;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
#[derive(Default)]
pub struct Exports(Vec<Source>);

#[wasm_bindgen]
impl Exports {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn add(&mut self, name: &str, bytes: &[u8]) {
        self.0.push(Source::from_bytes(name, bytes));
    }

    pub fn diagnose(self) -> Result<JsValue, JsValue> {
        crate::convert::to_js(&cpol_core::diagnose(&self.0))
    }
}
