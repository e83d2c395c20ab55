//! A prompt as a row of segments, each removable, with a menu to add one.

use std::rc::Rc;

use cpol_input::shapes::scenario::PROMPT;
use cpol_session::Action;
use cpol_session::cards::Segments;
use cpol_session::edit::{Edit, Entry, Place};
use yew::prelude::*;

use crate::Act;
use crate::widgets::{Select, left_out, remove_button};

const MOST_SHOWN: usize = 40;

#[derive(Properties, PartialEq)]
pub struct PromptProps {
    /// Of the hold or the request.
    pub place: Place,
    /// `None` if it is written with wire fields.
    pub names: Option<Vec<String>>,
    pub segments: Rc<Segments>,
    pub owner: AttrValue,
    pub act: Act,
}

#[component]
pub fn Prompt(props: &PromptProps) -> Html {
    let PromptProps {
        place,
        names,
        segments,
        owner,
        act,
    } = props;
    let Some(names) = names else {
        return html! { <p class="help">{"Written with wire hashes; edit them in the YAML."}</p> };
    };
    let place = place.field(&PROMPT);
    let chip = |(at, name): (usize, &String)| {
        let remove = Action::Edit(Edit::Remove(place.item(at)));
        let what = format!("{name} from the prompt {owner}");
        html! { <span class="segment">{name}{remove_button(&what, act, remove)}</span> }
    };
    let choices = segments
        .shown
        .iter()
        .map(|segment| (segment.name.clone(), segment.name.clone()));
    let options: Vec<_> = std::iter::once((String::new(), "+ segment".to_owned()))
        .chain(choices)
        .collect();
    let (end, label) = (
        place.item(names.len()),
        format!("Add a segment to the prompt {owner}"),
    );
    let on_pick = act.reform(move |name| Action::Edit(Edit::Set(end.clone(), Entry::Name(name))));
    html! {
        <div class="prompt">
            {for names.iter().take(MOST_SHOWN).enumerate().map(chip)}
            {left_out(names.len().saturating_sub(MOST_SHOWN), "segment")}
            <Select class="add" is_action=true {label} value="" {options} {on_pick} />
        </div>
    }
}
