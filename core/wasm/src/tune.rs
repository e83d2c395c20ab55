//! `tune`, for JavaScript.

use cpol_core::TuneOptions;
use cpol_core::report::Objective;
use wasm_bindgen::prelude::*;

use crate::TraceInput;
use crate::convert::to_js;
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
