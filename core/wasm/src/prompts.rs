//! Requests, logs and their tokenizer.

use js_sys::{JSON, Uint8Array};
use wasm_bindgen::prelude::*;

use crate::convert::to_js;

#[wasm_bindgen]
pub struct Tokenizer(pub(crate) cpol_core::Tokenizer);

#[wasm_bindgen]
#[expect(
    clippy::needless_pass_by_value,
    reason = "wasm-bindgen cannot lend what is optional or in a list"
)]
impl Tokenizer {
    pub fn estimate() -> Self {
        Self(cpol_core::Tokenizer::estimate())
    }

    #[wasm_bindgen(js_name = fromFiles)]
    pub fn from_files(
        name: &str,
        tokenizer: &[u8],
        config: Option<Vec<u8>>,
        template: Option<Vec<u8>>,
    ) -> Result<Self, JsValue> {
        let (config, template) = (config.as_deref(), template.as_deref());
        match cpol_core::Tokenizer::from_files(name, tokenizer, config, template) {
            Ok(tokenizer) => Ok(Self(tokenizer)),
            Err(diagnostic) => Err(to_js(&diagnostic)?),
        }
    }

    pub fn prompts(&self, files: Vec<Uint8Array>, block_size: usize) -> Result<JsValue, JsValue> {
        let named = |(at, file): (usize, &Uint8Array)| (format!("requests[{at}]"), file.to_vec());
        let files: Vec<_> = files.iter().enumerate().map(named).collect();
        let files: Vec<_> = files
            .iter()
            .map(|(name, file)| (&**name, &**file))
            .collect();
        // JSON is several times faster than setting each token id.
        let result = self.0.prompts(&files, block_size);
        JSON::parse(&serde_json::to_string(&result).map_err(JsError::from)?)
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
