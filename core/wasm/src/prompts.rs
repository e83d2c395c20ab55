//! Requests, logs and their tokenizer.

use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

use crate::convert::to_js;

#[wasm_bindgen]
pub struct Tokenizer(pub(crate) cpol_core::Tokenizer);

#[wasm_bindgen]
#[expect(
    clippy::needless_pass_by_value,
    reason = "wasm-bindgen cannot lend what is in a list"
)]
impl Tokenizer {
    pub fn estimate() -> Self {
        Self(cpol_core::Tokenizer::estimate())
    }

    /// `contents` are those of the files with these `names`.
    #[wasm_bindgen(js_name = fromFolder)]
    pub fn from_folder(
        name: &str,
        names: Vec<String>,
        contents: Vec<Uint8Array>,
    ) -> Result<Self, JsValue> {
        let contents: Vec<_> = contents.iter().map(Uint8Array::to_vec).collect();
        let files = names.iter().zip(&contents);
        let files: Vec<_> = files.map(|(name, bytes)| (&**name, &**bytes)).collect();
        match cpol_core::Tokenizer::from_folder(name, &files) {
            Ok(tokenizer) => Ok(Self(tokenizer)),
            Err(diagnostic) => Err(to_js(&diagnostic)?),
        }
    }

    pub fn part(
        &self,
        earlier: &[u8],
        later: &[u8],
        block_size: usize,
    ) -> Result<JsValue, JsValue> {
        to_js(&self.0.part(earlier, later, block_size))
    }
}
