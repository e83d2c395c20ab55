//! Values on their way in and out.

use cpol_core::Source;
use serde::Serialize;
use wasm_bindgen::JsValue;

pub(crate) fn to_js(result: &impl Serialize) -> Result<JsValue, JsValue> {
    Ok(result.serialize(&serde_wasm_bindgen::Serializer::json_compatible())?)
}

pub(crate) fn source(bytes: &[u8]) -> [Source; 1] {
    [Source::from_bytes("", bytes)]
}
