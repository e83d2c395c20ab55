//! Choosing a step: the page's timeline, and the compact picker among lookups.

use std::rc::Rc;

use cpol_session::Action;
use cpol_session::cards::{Moment, Timeline};
use yew::prelude::*;

use super::tone;
use crate::Act;
use crate::widgets::{Select, send};

/// The picker lists this many lookups on each side of the selected one.
const NEIGHBOURS: usize = 500;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub timeline: Rc<Timeline>,
    pub act: Act,
}

#[component]
pub fn Picker(Props { timeline, act }: &Props) -> Html {
    let (current, count) = (timeline.lookup_number, timeline.lookup_count);
    let option = |number: usize| (number.to_string(), format!("Lookup {number} of {count}"));
    let options: Vec<_> = (current.saturating_sub(NEIGHBOURS).max(1)
        ..=count.min(current + NEIGHBOURS))
        .map(option)
        .collect();
    let on_pick = act.reform(|number: String| Action::SelectLookup(number.parse().unwrap_or(1)));
    html! {
        if count > 1 {
            <Select class="picker" label="Lookup" value={current.to_string()} {options} {on_pick} />
        }
    }
}

#[component]
pub fn Steps(Props { timeline, act }: &Props) -> Html {
    let moment = |moment: &Moment| {
        let (class, label, detail) = match moment.lookup {
            Some((number, code)) => (tone(code), format!("lookup {number}"), code.to_string()),
            None => ("other", moment.label.clone(), moment.detail.clone()),
        };
        let is_selected = moment.step == timeline.selected_step;
        html! {
            <li>
                <button type="button" {class} aria-current={is_selected.then_some("step")}
                    onclick={send(act, Action::SelectStep(moment.step))}>
                    <b>{label}</b><span>{detail}</span>
                </button>
            </li>
        }
    };
    html! {
        if timeline.moments.len() > 1 {
            <div class="steps">
                <ol class="timeline" aria-label="Steps">
                    {for timeline.moments.iter().map(moment)}
                </ol>
                <Picker {timeline} {act} />
            </div>
        }
    }
}
