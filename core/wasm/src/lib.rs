//! The JavaScript API. It only converts.

mod convert;
pub mod log;
pub mod prompts;
pub mod texts;
pub mod tune;

use std::time::Duration;

use cpol_core::report::Lookup;
use cpol_core::{Source, Trace, TraceReader};
use js_sys::{Array, JSON, Reflect};
use wasm_bindgen::prelude::*;

use crate::convert::{source, to_js};
use crate::texts::Texts;

/// A panic would otherwise show only as `unreachable executed`.
#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
}

#[wasm_bindgen]
pub fn check(text: &[u8]) -> Result<JsValue, JsValue> {
    to_js(&cpol_core::check(&source(text)))
}

#[wasm_bindgen]
pub fn evaluate(text: &[u8], tokenizer: &prompts::Tokenizer) -> Result<JsValue, JsValue> {
    let mut evaluation = tokenizer.0.evaluate(&source(text));
    let lookups = std::mem::take(&mut evaluation.lookups).into_iter();
    let lookups: Array = lookups
        .map(|it| lookup_to_js(&it))
        .collect::<Result<_, _>>()?;
    let result = to_js(&evaluation)?;
    Reflect::set(&result, &"lookups".into(), &lookups)?;
    Ok(result)
}

#[wasm_bindgen]
pub fn picture(text: &[u8], lookup: usize, tokenizer: &prompts::Tokenizer) -> js_sys::Promise {
    let drawing = (tokenizer.0).lend(|it| cpol_picture::picture(&source(text), lookup, it));
    wasm_bindgen_futures::future_to_promise(async { to_js(&drawing.await) })
}

/// JSON is several times faster than setting each field, but has no infinite score.
fn lookup_to_js(lookup: &Lookup) -> Result<JsValue, JsValue> {
    let runs = lookup.candidates.iter().filter_map(|it| it.run.as_ref());
    let offers = lookup.response.replica_scores.iter();
    let mut scores = (runs.map(|run| run.score)).chain(offers.map(|offer| offer.score));
    if scores.all(f32::is_finite) {
        JSON::parse(&serde_json::to_string(lookup).map_err(JsError::from)?)
    } else {
        to_js(lookup)
    }
}

#[wasm_bindgen]
pub fn diff(
    old: &[u8],
    new: &[u8],
    scenario: &[u8],
    tokenizer: &prompts::Tokenizer,
) -> Result<JsValue, JsValue> {
    to_js(&tokenizer.0.diff(
        &Source::from_bytes("old", old),
        &Source::from_bytes("new", new),
        &Source::from_bytes("scenario", scenario),
    ))
}

/// A trace on its way in, a piece at a time, so that wasm never holds the whole file.
#[wasm_bindgen]
pub struct TraceInput {
    reader: TraceReader,
    neighbours: Vec<(String, Trace)>,
    scale: Option<f64>,
    horizon: Option<Duration>,
}

#[wasm_bindgen]
impl TraceInput {
    #[wasm_bindgen(constructor)]
    pub fn new(
        name: &str,
        bytes: f64,
        tokenizer: &prompts::Tokenizer,
        reading: &log::Reading,
    ) -> Self {
        let mut reader = tokenizer
            .0
            .trace_reader(name)
            .with_options(reading.0.clone());
        reader.expect_bytes(bytes as u64);
        Self {
            reader,
            neighbours: Vec::new(),
            scale: None,
            horizon: None,
        }
    }

    pub fn push(&mut self, piece: &[u8]) -> bool {
        self.reader.push(piece)
    }

    #[wasm_bindgen(js_name = nextFile)]
    pub fn next_file(&mut self, name: &str) {
        self.reader.next_file(name);
    }

    #[wasm_bindgen(js_name = addTenant)]
    pub fn add_tenant(&mut self, tenant: String, trace: Self) {
        self.neighbours.push((tenant, trace.finish()));
    }

    #[wasm_bindgen(js_name = setOutlook)]
    pub fn set_outlook(
        &mut self,
        scale: Option<f64>,
        horizon: Option<String>,
    ) -> Result<(), JsValue> {
        self.scale = scale;
        self.horizon = horizon
            .map(|it| convert::duration("horizon", &it))
            .transpose()?;
        Ok(())
    }

    fn finish(self) -> Trace {
        let add = |all: Trace, (tenant, trace): (String, Trace)| all.with_tenant(&tenant, trace);
        let trace = self.neighbours.into_iter().fold(self.reader.finish(), add);
        let trace = self.scale.into_iter().fold(trace, Trace::with_scale);
        self.horizon.into_iter().fold(trace, Trace::with_horizon)
    }
}

#[wasm_bindgen]
pub fn replay(texts: &Texts, trace: TraceInput) -> Result<JsValue, JsValue> {
    to_js(&cpol_core::replay(&texts.0, &trace.finish(), &mut |_| {}))
}

#[wasm_bindgen]
#[expect(
    clippy::needless_pass_by_value,
    reason = "wasm-bindgen cannot lend strings in a slice"
)]
pub fn sweep(
    texts: &Texts,
    trace: TraceInput,
    field: &str,
    values: Vec<String>,
) -> Result<JsValue, JsValue> {
    to_js(&cpol_core::sweep(
        &texts.0,
        &trace.finish(),
        field,
        &values,
        &mut |_| {},
    ))
}

#[wasm_bindgen(js_name = shareTrace)]
pub fn share_trace(trace: TraceInput, block_size: usize) -> Result<JsValue, JsValue> {
    to_js(&cpol_core::share_trace(&trace.finish(), block_size))
}
