//! Keys and clicks that concern more than one control.

use cpol_session::Action;
use web_sys::Element;
use yew::prelude::*;

/// On a field whose typing is not in the text, and so is the browser's own to undo.
pub(crate) const OWN_UNDO: &str = "data-own-undo";

/// Ctrl+Z, Ctrl+Shift+Z and Ctrl+Y, or the same with Cmd.
pub(crate) fn undo_key(event: &KeyboardEvent) -> Option<Action> {
    match event.key().as_str() {
        _ if !(event.ctrl_key() || event.meta_key()) || event.alt_key() => None,
        "z" | "Z" if !event.shift_key() => Some(Action::Undo),
        "z" | "Z" | "y" => Some(Action::Redo),
        _ => None,
    }
}

pub fn undo_shortcut(event: &KeyboardEvent) -> Option<Action> {
    let is_own = event
        .target_dyn_into::<Element>()
        .is_some_and(|field| field.has_attribute(OWN_UNDO));
    undo_key(event)
        .filter(|_| !is_own)
        .inspect(|_| event.prevent_default())
}

/// For `pointerdown`. Leaving a field can move the button that is being pressed, so the button
/// keeps the pointer, and with it the click.
pub fn keep_click(event: &PointerEvent) -> Option<()> {
    let button = event
        .target_dyn_into::<Element>()?
        .closest("button, a, summary")
        .ok()??;
    button
        .closest(".cpol")
        .ok()??
        .query_selector("input[type=text]:focus, textarea:focus")
        .ok()??;
    button.set_pointer_capture(event.pointer_id()).ok()
}
