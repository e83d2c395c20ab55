//! Guards around the libraries that run a tokenizer and a template.

use std::panic::{AssertUnwindSafe, catch_unwind};

/// The last resort against a library's panic. Wasm cannot unwind, so known causes are vetted.
pub(crate) fn survive<T>(work: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err("the library that runs it gave up".to_owned()))
}

/// A library's message may repeat any amount of its input.
pub(crate) fn shortened(message: &str) -> String {
    const CHARACTERS: usize = 500;
    match message.char_indices().nth(CHARACTERS) {
        Some((end, _)) => format!("{}…", &message[..end]),
        None => message.to_owned(),
    }
}
