//! A file's bytes, which a worker may wait for.

use wasm_bindgen::JsValue;
use web_sys::{Blob, FileReaderSync};

pub(crate) fn bytes_of(blob: &Blob) -> Result<js_sys::Uint8Array, JsValue> {
    let buffer = FileReaderSync::new()?.read_as_array_buffer(blob)?;
    Ok(js_sys::Uint8Array::new(&buffer))
}
