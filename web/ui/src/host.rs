//! What the TypeScript glue provides: the things that need `import()` or `import.meta.url`.

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[derive(Clone, PartialEq)]
    pub type Host;

    #[wasm_bindgen(method, catch, js_name = loadEditor)]
    pub(crate) async fn load_editor(this: &Host) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(method, catch, js_name = startWorker)]
    pub fn start_worker(this: &Host) -> Result<web_sys::Worker, JsValue>;
}

pub fn to_js(value: &impl serde::Serialize) -> JsValue {
    value
        .serialize(&serde_wasm_bindgen::Serializer::json_compatible())
        .unwrap_or(JsValue::NULL)
}
