//! The playground's worker. `web/glue/worker.ts` hands it one job at a time.

use std::cell::RefCell;

use cpol_core::playground::{Job, Reply, TraceChoice};
use cpol_core::{Trace, TraceReader};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, DedicatedWorkerGlobalScope, FileReaderSync};

const PIECE_BYTES: f64 = 4e6;
const WORKLOAD_SEED: u64 = 1;

thread_local! {
    /// A sweep or an explanation usually follows a replay of the same trace.
    static LAST_TRACE: RefCell<(Option<TraceChoice>, Trace)> = RefCell::default();
}

fn main() {}

fn post(reply: &Reply) -> Result<(), JsValue> {
    let scope: DedicatedWorkerGlobalScope = js_sys::global().unchecked_into();
    scope.post_message(&serde_json::to_string(reply).map_err(JsError::from)?.into())
}

fn load(choice: &TraceChoice, file: Option<&Blob>) -> Result<Trace, JsValue> {
    let (name, file) = match choice {
        TraceChoice::Workload(workload) => return Ok(workload.trace(WORKLOAD_SEED)),
        TraceChoice::File { name, .. } => (name, file.ok_or("the trace file is gone")?),
    };
    let (mut reader, disk, mut start) = (TraceReader::new(name), FileReaderSync::new()?, 0.0);
    reader.expect_bytes(file.size() as u64);
    while start < file.size() {
        let piece = disk.read_as_array_buffer(&file.slice_with_f64_and_f64(start, start + PIECE_BYTES)?)?;
        if !reader.push(&js_sys::Uint8Array::new(&piece).to_vec()) {
            break;
        }
        start += PIECE_BYTES;
    }
    Ok(reader.finish())
}

#[wasm_bindgen]
pub fn run(job: &str, file: Option<Blob>) -> Result<(), JsValue> {
    let job: Job = serde_json::from_str(job).map_err(JsError::from)?;
    LAST_TRACE.with_borrow_mut(|(loaded, trace)| {
        if let Some(choice) = job.trace().filter(|choice| loaded.as_ref() != Some(choice)) {
            (*loaded, *trace) = (Some(choice.clone()), load(choice, file.as_ref())?);
        }
        let mut told = 0.0;
        post(&job.run(trace, &mut |share| {
            if share >= told + 0.02 {
                told = share;
                // A lost progress message costs nothing.
                let _ = post(&Reply::Progress(share));
            }
        }))
    })
}
