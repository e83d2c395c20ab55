//! Keyboard shortcuts.

use cpol_session::Action;
use yew::KeyboardEvent;

/// Ctrl+Z, Ctrl+Shift+Z and Ctrl+Y, or the same with Cmd.
pub fn undo_shortcut(event: &KeyboardEvent) -> Option<Action> {
    let action = match event.key().as_str() {
        _ if !(event.ctrl_key() || event.meta_key()) || event.alt_key() => return None,
        "z" | "Z" if event.shift_key() => Action::Redo,
        "z" | "Z" => Action::Undo,
        "y" => Action::Redo,
        _ => return None,
    };
    event.prevent_default();
    Some(action)
}
