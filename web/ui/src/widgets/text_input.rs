//! A field for text. It is never rewritten while it is being typed in.

use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::{value_of, when};
use crate::gestures::{OWN_UNDO, undo_key};

#[derive(Properties, PartialEq)]
pub struct TextInputProps {
    pub label: AttrValue,
    pub value: AttrValue,
    #[prop_or_default]
    pub placeholder: AttrValue,
    /// Hears each keystroke.
    #[prop_or_default]
    pub on_input: Option<Callback<String>>,
    /// Hears Enter, or leaving the field, if anything was typed.
    #[prop_or_default]
    pub on_finish: Callback<String>,
    /// What is typed here is no part of the text.
    #[prop_or_default]
    pub is_apart: bool,
    #[prop_or_default]
    pub is_multiline: bool,
}

#[component]
pub fn TextInput(props: &TextInputProps) -> Html {
    let (node, redraw) = (use_node_ref(), use_force_update());
    let is_typing = use_mut_ref(|| false);
    let (is_apart, is_live, is_multiline) =
        (props.is_apart, props.on_input.is_some(), props.is_multiline);
    use_effect({
        let (node, is_typing, value) = (node.clone(), is_typing.clone(), props.value.clone());
        move || {
            let Some(field) = node.cast::<HtmlInputElement>() else {
                return;
            };
            if !*is_typing.borrow() && value != field.value() {
                field.set_value(&value);
            }
            let is_uncommitted = !is_live && value != field.value();
            drop(field.toggle_attribute_with_force(OWN_UNDO, is_apart || is_uncommitted));
        }
    });
    let oninput = {
        let (is_typing, redraw, on_input) =
            (is_typing.clone(), redraw.clone(), props.on_input.clone());
        move |event: InputEvent| {
            is_typing.replace(true);
            match &on_input {
                Some(on_input) => on_input.emit(value_of(&event)),
                None => redraw.force_update(),
            }
        }
    };
    // With a value to finish on, or else dropping what was typed. Either way it shows the truth
    // again.
    let on_finish = props.on_finish.clone();
    let stop_typing = Callback::from(move |typed: Option<String>| {
        if is_typing.replace(false)
            && let Some(typed) = typed
        {
            on_finish.emit(typed);
        }
        redraw.force_update();
    });
    let onblur = when(&stop_typing, |event: FocusEvent| {
        // Going to another window does not leave the field.
        let field: HtmlInputElement = event.target_unchecked_into();
        field
            .owner_document()?
            .has_focus()
            .unwrap_or(true)
            .then(|| Some(field.value()))
    });
    let onkeydown = when(&stop_typing, move |event: KeyboardEvent| {
        let field: HtmlInputElement = event.target_unchecked_into();
        match event.key().as_str() {
            "Enter" if !is_multiline && !event.is_composing() => Some(Some(field.value())),
            "Escape" if !is_live => Some(None),
            _ => undo_key(&event)
                .filter(|_| !field.has_attribute(OWN_UNDO))
                .and(Some(None)),
        }
    });
    let TextInputProps {
        label, placeholder, ..
    } = props;
    html! {
        if is_multiline {
            <textarea ref={node} aria-label={label} {placeholder} {oninput} {onblur} {onkeydown} />
        } else {
            <input ref={node} type="text" aria-label={label} {placeholder} spellcheck="false"
                autocomplete="off" autocapitalize="off" {oninput} {onblur} {onkeydown} />
        }
    }
}
