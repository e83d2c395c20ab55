//! The playground's workers. `web/glue/worker.ts` hands each its jobs, one at a time.

mod blob;
mod tokens;

use std::cell::RefCell;

use cpol_model::File;
use cpol_model::job::{Scope, Worker, WorkerState};
use cpol_model::tokenizers::Kit;
use cpol_prompt::{Fault, Tokenizer};
use tokens::IS_MISSED;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, DedicatedWorkerGlobalScope};

use crate::blob::bytes_of;

const PIECE_BYTES: f64 = 1e6;
/// A file that is read in less time has no share in a job's progress.
const QUICK_READ_MS: f64 = 500.0;

thread_local! {
    static STATE: RefCell<WorkerState> = RefCell::default();
}

fn main() {
    console_error_panic_hook::set_once();
}

struct WorkerScope {
    /// Each at its id.
    files: js_sys::Array,
}

impl WorkerScope {
    fn blob(&self, file: &File) -> Option<Blob> {
        self.files.get(file.id.0 as u32).dyn_into().ok()
    }
}

impl Scope for WorkerScope {
    fn read(&self, file: &File, push: &mut dyn FnMut(&[u8], bool) -> bool) -> Option<()> {
        let (blob, began, mut start) = (self.blob(file)?, js_sys::Date::now(), 0.0);
        while start < blob.size() && !IS_MISSED.get() {
            let piece = blob.slice_with_f64_and_f64(start, start + PIECE_BYTES);
            let is_slow = js_sys::Date::now() - began > QUICK_READ_MS;
            if !push(&bytes_of(&piece.ok()?).ok()?.to_vec(), is_slow) {
                break;
            }
            start += PIECE_BYTES;
        }
        (!IS_MISSED.get()).then_some(())
    }

    fn tokenizer(&self, kit: &Kit) -> Result<Tokenizer, Fault> {
        let files = kit.files.each_ref().map(|file| self.blob(file.as_ref()?));
        Ok(tokens::tokenizer(kit, files))
    }

    fn with_template(&self, tokenizer: &Tokenizer, text: &str) -> Result<Tokenizer, Fault> {
        tokens::with_template(tokenizer, text)
    }

    fn post(&self, reply: &str) {
        let scope: DedicatedWorkerGlobalScope = js_sys::global().unchecked_into();
        if !IS_MISSED.get() {
            // A string can always be posted.
            drop(scope.post_message(&reply.into()));
        }
    }
}

#[wasm_bindgen(js_name = provideTokens)]
pub fn provide_tokens(module: tokens::Module) {
    tokens::MODULE.get_or_init(|| module);
}

/// False if the job needs the tokenizer's wasm first. It has then posted no result.
#[wasm_bindgen]
pub fn run(worker: &str, job: &str, files: js_sys::Array) -> Result<bool, String> {
    let worker = Worker::from_name(worker).ok_or("there is no such worker")?;
    let outcome = STATE.with_borrow_mut(|state| state.serve(worker, job, &WorkerScope { files }));
    if IS_MISSED.take() {
        STATE.take();
        return Ok(false);
    }
    outcome.map(|()| true)
}
