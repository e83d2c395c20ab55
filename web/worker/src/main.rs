//! The playground's workers. `web/glue/worker.ts` hands each its jobs, one at a time.

use std::cell::RefCell;

use cpol_model::File;
use cpol_model::job::{Desk, Scope, Worker};
use cpol_traffic::{Trace, TraceReader};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, DedicatedWorkerGlobalScope, FileReaderSync};

const PIECE_BYTES: f64 = 4e6;

thread_local! {
    static DESK: RefCell<Desk> = RefCell::default();
}

fn main() {
    console_error_panic_hook::set_once();
}

struct WorkerScope {
    /// Each at its id.
    files: js_sys::Array,
}

fn read(name: &str, file: &Blob) -> Result<Trace, JsValue> {
    let (mut reader, disk, mut start) = (TraceReader::new(name), FileReaderSync::new()?, 0.0);
    reader.expect_bytes(file.size() as u64);
    while start < file.size() {
        let piece = file.slice_with_f64_and_f64(start, start + PIECE_BYTES)?;
        if !reader
            .push(&js_sys::Uint8Array::new(&disk.read_as_array_buffer(&piece)?.into()).to_vec())
        {
            break;
        }
        start += PIECE_BYTES;
    }
    Ok(reader.finish())
}

impl Scope for WorkerScope {
    fn read_trace(&self, File { name, id, .. }: &File) -> Result<Trace, String> {
        let trace = self
            .files
            .get(id.0 as u32)
            .dyn_into()
            .ok()
            .and_then(|file| read(name, &file).ok());
        trace.ok_or_else(|| format!("`{name}` has changed or gone since it was opened"))
    }

    fn post(&self, reply: &str) {
        let scope: DedicatedWorkerGlobalScope = js_sys::global().unchecked_into();
        // A string can always be posted.
        drop(scope.post_message(&reply.into()));
    }
}

#[wasm_bindgen]
pub fn run(worker: &str, job: &str, files: js_sys::Array) -> Result<(), String> {
    let worker = Worker::from_name(worker).ok_or("there is no such worker")?;
    DESK.with_borrow_mut(|desk| desk.serve(worker, job, &WorkerScope { files }))
}
