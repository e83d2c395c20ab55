//! A control for a field of the Scenario or the Replay.

use std::rc::Rc;

use cpol_session::Action;
use cpol_session::cards::Control;
use cpol_session::edit::{Edit, Entry};
use yew::prelude::*;

use crate::Act;
use crate::widgets::{Select, TextInput, rich, tooltip, when};

/// A field that edits the text at each keystroke. `edit` gets `None` while it is empty on the way
/// to another value, and an empty string if it is left so.
pub(super) fn live(
    act: &Act,
    edit: impl Fn(Option<String>) -> Option<Edit> + 'static,
) -> (Callback<String>, Callback<String>) {
    let send = when(act, move |entered| edit(entered).map(Action::Edit));
    let is_empty = |typed: &str| typed.trim().is_empty();
    (
        send.reform(move |typed: String| Some(typed).filter(|typed| !is_empty(typed))),
        when(&send, move |typed: String| {
            is_empty(&typed).then(|| Some(String::new()))
        }),
    )
}

/// `owner` tells it from the same field of another row.
pub(super) fn input(control: &Control, owner: &str, act: &Act) -> Html {
    let (place, label) = (
        control.place.clone(),
        format!("{} {owner}", control.name).trim().to_owned(),
    );
    let (is_required, is_prose) = (control.is_required, control.is_prose);
    let (on_input, on_finish) = live(act, move |entered| {
        let entry = match entered {
            Some(words) if is_prose && !words.is_empty() => Entry::Name(words),
            Some(typed) if !(is_required && typed.is_empty()) => Entry::Text(typed),
            _ if is_required => return None,
            _ => Entry::Blank,
        };
        Some(Edit::Set(place.clone(), entry))
    });
    if control.choices.is_empty() {
        return html! {
            <TextInput {label} value={control.value.trim_end().to_owned()} is_multiline={is_prose}
                placeholder={control.placeholder.clone()} {on_input} {on_finish} />
        };
    }
    let default = control
        .choices
        .iter()
        .find(|choice| **choice == control.placeholder);
    let value = Some(&control.value)
        .filter(|value| !value.is_empty())
        .or(default)
        .unwrap_or(&control.choices[0]);
    let words = |choice: &String| {
        if choice.is_empty() {
            "absent".to_owned()
        } else {
            choice.clone()
        }
    };
    let unlisted = Some(value).filter(|value| !control.choices.contains(value));
    let options: Vec<_> = control
        .choices
        .iter()
        .chain(unlisted)
        .map(|choice| (choice.clone(), words(choice)))
        .collect();
    let on_pick = move |choice: String| {
        if choice.is_empty() {
            &on_finish
        } else {
            &on_input
        }
        .emit(choice);
    };
    html! { <Select {label} value={value.clone()} {options} {on_pick} /> }
}

/// Side by side, each with its name above it.
pub fn cells(controls: &[Control], owner: &str, act: &Act) -> Html {
    html! {
        <div class="fields">
            for control in controls {
                <label class="field" title={tooltip(&control.help)}>
                    <span>{&control.name}</span>{input(control, owner, act)}
                </label>
            }
        </div>
    }
}

#[derive(Properties, PartialEq)]
pub struct RowsProps {
    pub controls: Rc<[Control]>,
    pub act: Act,
}

/// One under another, each with its name beside it and its help below.
#[component]
pub fn Rows(props: &RowsProps) -> Html {
    html! {
        for control in props.controls.iter() {
            <div class={classes!("knob", control.is_prose.then_some("prose"))}>
                <label class="knob-head">
                    <span class="knob-name">{&control.name}</span>{input(control, "", &props.act)}
                </label>
                <p class="help">{rich(&control.help)}</p>
            </div>
        }
    }
}
