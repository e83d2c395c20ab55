//! What the page hears from the whole window: undo keys, dropped files, a pasted manifest, a new
//! link.

use cpol_model::Message;
use cpol_ui::undo_shortcut;
use gloo::events::{EventListener, EventListenerOptions};
use gloo::utils::window;
use wasm_bindgen::JsCast;
use yew::prelude::*;

use crate::{To, files};

pub(crate) fn listen(to: &To) -> Vec<EventListener> {
    let on = |name: &'static str, hear: fn(&Event) -> Option<Message>| {
        let to = to.clone();
        EventListener::new_with_options(
            &window(),
            name,
            EventListenerOptions {
                phase: gloo::events::EventListenerPhase::Capture,
                passive: false,
            },
            move |event| {
                if let Some(message) = hear(event) {
                    to.emit(message);
                }
            },
        )
    };
    vec![
        on("keydown", |event| {
            undo_shortcut(event.dyn_ref()?).map(Message::Act)
        }),
        on("hashchange", |_| Some(Message::FragmentChanged)),
        on("pagehide", |_| Some(Message::Leaving)),
        on("dragover", |event| {
            event.prevent_default();
            None
        }),
        on("drop", |event| {
            let file = event
                .dyn_ref::<DragEvent>()?
                .data_transfer()?
                .files()?
                .get(0)?;
            // The editor would otherwise insert the file's text as well.
            event.prevent_default();
            event.stop_propagation();
            Some(Message::OpenFile(files::remember(file)))
        }),
        on("paste", |event| {
            let is_in_field = event
                .target_dyn_into::<web_sys::Element>()?
                .closest("input, textarea, [contenteditable]")
                .ok()?
                .is_some();
            let text = event
                .dyn_ref::<web_sys::ClipboardEvent>()?
                .clipboard_data()?
                .get_data("text/plain")
                .ok()?;
            (!is_in_field && text.contains("apiVersion")).then_some(Message::Pasted(text))
        }),
    ]
}
