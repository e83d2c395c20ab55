//! The user's files. The model knows each by a number, and a worker is sent the file itself.

use std::cell::RefCell;

use cpol_model::{File, FileId};
use web_sys::HtmlInputElement;
use yew::prelude::*;

thread_local! {
    /// Handles, not contents.
    static FILES: RefCell<Vec<web_sys::File>> = RefCell::default();
}

pub(crate) fn remember(file: web_sys::File) -> File {
    FILES.with_borrow_mut(|files| {
        let known = File {
            id: FileId(files.len()),
            name: file.name(),
            bytes: file.size() as u64,
        };
        files.push(file);
        known
    })
}

pub(crate) fn handle(FileId(number): FileId) -> Option<web_sys::File> {
    FILES.with_borrow(|files| files.get(number).cloned())
}

/// For a file input's `onchange`. It clears the input, so that the same file can be picked again.
pub(crate) fn on_pick(to: Callback<File>) -> Callback<Event> {
    Callback::from(move |event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        if let Some(file) = input.files().and_then(|files| files.get(0)) {
            to.emit(remember(file));
        }
        input.set_value("");
    })
}
