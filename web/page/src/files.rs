//! The user's files. The model knows each by a number, and a worker is sent the file itself.

use std::cell::RefCell;

use cpol_model::{Contents, File, FileId};
use cpol_syntax::bytes::unpacked;
use cpol_ui::widgets::when;
use gloo::file::Blob;
use gloo::file::futures::{read_as_bytes, read_as_text};
use web_sys::{FileList, HtmlInputElement};
use yew::prelude::*;

thread_local! {
    /// Handles, not contents.
    static FILES: RefCell<Vec<web_sys::File>> = RefCell::default();
}

pub(crate) fn remember_one(file: web_sys::File) -> File {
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

pub(crate) fn remember(list: &FileList) -> Vec<File> {
    (0..list.length())
        .filter_map(|at| list.get(at))
        .map(remember_one)
        .collect()
}

pub(crate) async fn read(file: &File, most: u64) -> Option<Contents> {
    let bytes = read_as_bytes(&Blob::from(handle(file.id)?).slice(0, most))
        .await
        .ok()?;
    let plain = Blob::new(&*unpacked(&bytes, most >= file.bytes));
    let text = read_as_text(&plain).await.ok()?;
    Some(Contents { bytes, text })
}

pub(crate) fn handle(FileId(number): FileId) -> Option<web_sys::File> {
    FILES.with_borrow(|files| files.get(number).cloned())
}

/// It clears the input, so that the same file can be picked again.
pub(crate) fn on_pick(to: &Callback<Vec<File>>) -> Callback<Event> {
    when(to, |event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        let files = remember(&input.files()?);
        input.set_value("");
        Some(files)
    })
}

pub(crate) fn open_button(label: &'static str, to: &Callback<Vec<File>>) -> Html {
    html! {
        <label class="button">
            {label}<input type="file" class="unseen" multiple=true onchange={on_pick(to)} />
        </label>
    }
}
