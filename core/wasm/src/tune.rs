//! `tune` and `size`, for JavaScript.

use cpol_core::TuneOptions;
use cpol_core::report::Objective;
use wasm_bindgen::prelude::*;

use crate::TraceInput;
use crate::convert::{duration, to_js};
use crate::texts::Texts;

#[wasm_bindgen]
#[expect(
    clippy::needless_pass_by_value,
    reason = "wasm-bindgen cannot lend strings in a slice"
)]
pub fn tune(
    texts: &Texts,
    trace: TraceInput,
    objective: &str,
    keep: Vec<String>,
) -> Result<JsValue, JsValue> {
    let objective = Objective::from_name(objective).ok_or_else(|| {
        let names = Objective::NAMES.join(", ");
        js_sys::TypeError::new(&format!(
            "tune's objective is one of {names}, not {objective}."
        ))
    })?;
    let options = TuneOptions::default().objective(objective);
    let options = keep.iter().fold(options, |all, field| all.keep(field));
    to_js(&cpol_core::tune(
        &texts.0,
        &trace.finish(),
        &options,
        &mut |_| {},
    ))
}

#[wasm_bindgen]
pub fn size(texts: &Texts, trace: TraceInput, max_ttft: &str) -> Result<JsValue, JsValue> {
    let max_ttft = duration("maxTtft", max_ttft)?;
    to_js(&cpol_core::size(
        &texts.0,
        &trace.finish(),
        max_ttft,
        &mut |_| {},
    ))
}
