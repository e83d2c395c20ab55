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

pub(crate) fn duration(name: &str, text: &str) -> Result<std::time::Duration, JsValue> {
    cpol_base::clock::Duration::length(text).ok_or_else(|| {
        let message = format!(
            "{name} is a duration with its unit, such as \"2.5s\" or \"168h\", not \"{text}\"."
        );
        js_sys::TypeError::new(&message).into()
    })
}
