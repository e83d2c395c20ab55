//! What the page hears from the whole window: undo keys, dropped files, a paste, a new link, other
//! tabs, and its own closing.

use cpol_model::{Message, PasteTarget, opens_paste};
use cpol_session::Action;
use cpol_ui::{keep_click, undo_shortcut};
use gloo::events::{EventListener, EventListenerOptions, EventListenerPhase};
use gloo::utils::{document, window};
use wasm_bindgen::JsCast;
use web_sys::{ClipboardEvent, Element, HtmlElement};
use yew::prelude::*;

use crate::{To, files};

const OPTIONS: EventListenerOptions = EventListenerOptions {
    phase: EventListenerPhase::Capture,
    passive: false,
};

const PROMPT: &str = ".passage";

fn is_within(event: &Event, selector: &str) -> bool {
    let target = event.target_dyn_into::<Element>();
    target.is_some_and(|it| it.closest(selector).is_ok_and(|found| found.is_some()))
}

pub(crate) fn listen(to: &To) -> Vec<EventListener> {
    let on = |name: &'static str, hear: fn(&Event) -> Option<Message>| {
        let to = to.clone();
        EventListener::new_with_options(&window(), name, OPTIONS, move |event| {
            if let Some(message) = hear(event) {
                to.emit(message);
            }
        })
    };
    vec![
        on("keydown", |event| match undo_shortcut(event.dyn_ref()?)? {
            // One too many would take the field away with its document, or swap the document.
            Action::Undo
                if is_within(event, PROMPT) || event.dyn_ref::<KeyboardEvent>()?.repeat() =>
            {
                Some(Message::UndoHere)
            }
            action => Some(Message::Act(action)),
        }),
        on("pointerdown", |event| {
            keep_click(event.dyn_ref()?).and(None)
        }),
        on("hashchange", |_| Some(Message::FragmentChanged)),
        on("storage", |_| Some(Message::StorageChanged)),
        on("visibilitychange", |_| Some(Message::Leaving)),
        on("beforeunload", |_| {
            // What is being typed in a field counts once the field is left.
            drop(
                document()
                    .active_element()?
                    .dyn_ref::<HtmlElement>()?
                    .blur(),
            );
            None
        }),
        on("pagehide", |_| Some(Message::Leaving)),
        on("dragover", |event| {
            event.prevent_default();
            None
        }),
        on("drop", dropped),
        on("paste", pasted),
    ]
}

/// While this lives, the browser asks before it closes the tab.
pub(crate) fn hold_open() -> EventListener {
    EventListener::new_with_options(&window(), "beforeunload", OPTIONS, Event::prevent_default)
}

fn dropped(event: &Event) -> Option<Message> {
    let files = event
        .dyn_ref::<DragEvent>()?
        .data_transfer()?
        .files()
        .filter(|files| files.length() > 0)?;
    // The editor would otherwise insert the file's text as well.
    event.prevent_default();
    event.stop_propagation();
    Some(Message::OpenFiles(files::remember(&files)))
}

/// A prompt keeps everything.
fn pasted(event: &Event) -> Option<Message> {
    let is_in = |selector| is_within(event, selector);
    let text = event
        .dyn_ref::<ClipboardEvent>()?
        .clipboard_data()?
        .get_data("text/plain")
        .ok()?;
    let keeps = |selector, target| is_in(selector) && !opens_paste(&text, target);
    if is_in(PROMPT)
        || keeps(".editor", PasteTarget::Editor)
        || keeps("input[type=text], textarea", PasteTarget::Field)
    {
        return None;
    }
    // The Open panel's box gets the text too, in case it is refused.
    if !is_in("dialog textarea") {
        event.prevent_default();
    }
    Some(Message::Pasted(text))
}
