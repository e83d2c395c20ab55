//! A control for a field of the Scenario or the Replay.

use std::rc::Rc;

use cpol_session::Action;
use cpol_session::cards::Control;
use cpol_session::edit::{Edit, Entry};
use yew::prelude::*;

use crate::Act;
use crate::widgets::{Select, TextInput, rich};

/// `owner` tells it from the same field of another row.
pub(super) fn input(control: &Control, owner: &str, act: &Act) -> Html {
    let (place, label) = (
        control.place.clone(),
        format!("{} {owner}", control.name).trim().to_owned(),
    );
    let on_commit =
        act.reform(move |text| Action::Edit(Edit::Set(place.clone(), Entry::Text(text))));
    if control.choices.is_empty() {
        return html! {
            <TextInput {label} value={control.value.clone()} is_live={!control.is_required}
                placeholder={control.placeholder.clone()} {on_commit} />
        };
    }
    let value = if control.value.is_empty() {
        &control.choices[0]
    } else {
        &control.value
    };
    let unlisted = Some(value).filter(|value| !control.choices.contains(value));
    let options: Vec<_> = control
        .choices
        .iter()
        .chain(unlisted)
        .map(|choice| (choice.clone(), choice.clone()))
        .collect();
    html! { <Select {label} value={value.clone()} {options} on_pick={on_commit} /> }
}

/// Side by side, each with its name above it.
pub(super) fn cells(controls: &[Control], owner: &str, act: &Act) -> Html {
    html! {
        <div class="fields">
            for control in controls {
                <label class="field" title={control.help.replace('`', "")}>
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
            <div class="knob">
                <label class="knob-head">
                    <span class="knob-name">{&control.name}</span>{input(control, "", &props.act)}
                </label>
                <p class="help">{rich(&control.help)}</p>
            </div>
        }
    }
}
