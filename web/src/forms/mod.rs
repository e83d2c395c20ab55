//! The controls. Each one asks the core for an edit of the text.

mod knobs;
mod replicas;
mod slider;

use cpol_core::playground::{Control, Edit, Entry, HoldForm, SegmentForm};
use yew::prelude::*;

pub use knobs::knobs;
pub use replicas::replicas;
pub use slider::{Slider, slider};

use crate::session::{Act, Action};
use crate::widgets::{Select, TextInput, icon_button, rich, send};

/// `owner` tells it from the same field of another row.
fn input(control: &Control, owner: &str, act: &Act) -> Html {
    let (place, label) = (control.place.clone(), format!("{} {owner}", control.name).trim().to_owned());
    let on_commit = act.reform(move |text| Action::Edit(Edit::Set(place.clone(), Entry::Text(text))));
    if control.choices.is_empty() {
        // A required value that was emptied on the way to another would take its row with it.
        let is_live = !matches!(&*control.name, "id" | "tokens");
        return html! { <TextInput {label} value={control.value.clone()} placeholder={control.placeholder.clone()} {is_live} {on_commit} /> };
    }
    let value = if control.value.is_empty() { &control.choices[0] } else { &control.value };
    let unlisted = Some(value).filter(|value| !control.choices.contains(value));
    let options: Vec<_> =
        control.choices.iter().chain(unlisted).map(|choice| (choice.clone(), choice.clone())).collect();
    html! { <Select {label} value={value.clone()} {options} on_pick={on_commit} /> }
}

/// With its name above it, for a row of many.
fn cell(control: &Control, owner: &str, act: &Act) -> Html {
    html! { <label class="field" title={control.help.replace('`', "")}><span>{&control.name}</span>{input(control, owner, act)}</label> }
}

/// With its name beside it and its help below.
pub fn rows(controls: &[Control], act: &Act) -> Html {
    let row = |control: &Control| {
        html! {
            <div class="knob">
                <label class="knob-head"><span class="knob-name">{&control.name}</span>{input(control, "", act)}</label>
                <p class="help">{rich(&control.help)}</p>
            </div>
        }
    };
    controls.iter().map(row).collect()
}

/// A prompt as a row of segments, each removable, with a menu to add one.
pub fn prompt(form: &HoldForm, segments: &[SegmentForm], owner: &str, act: &Act) -> Html {
    const MOST_SHOWN: usize = 40;
    let Some(names) = &form.prompt else {
        return html! { <p class="help">{"Written with wire hashes; edit them in the YAML."}</p> };
    };
    let place = form.place.key("prompt");
    let chip = |(at, name): (usize, &String)| {
        let remove = send(act, Action::Edit(Edit::Remove(place.item(at))));
        html! { <span class="segment">{name}{icon_button("✕", format!("Remove {name} from the prompt {owner}"), remove)}</span> }
    };
    let choices = segments.iter().map(|segment| (segment.name.clone(), segment.name.clone()));
    let options: Vec<_> = std::iter::once((String::new(), "+ segment".to_owned())).chain(choices).collect();
    let (end, label) = (place.item(names.len()), format!("Add a segment to the prompt {owner}"));
    let on_pick = act.reform(move |name| Action::Edit(Edit::Set(end.clone(), Entry::Name(name))));
    html! { <div class="prompt">{for names.iter().take(MOST_SHOWN).enumerate().map(chip)}<Select class="add" {label} value="" {options} {on_pick} /></div> }
}
