//! Choosing a step: the page's timeline, and the compact picker among lookups.

use std::rc::Rc;

use cpol_session::Action;
use cpol_session::cards::{Choice, Moment, Timeline};
use cpol_syntax::words::counted;
use yew::prelude::*;

use super::tone;
use crate::Act;
use crate::widgets::{Select, button, send};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub timeline: Rc<Timeline>,
    pub act: Act,
}

#[component]
pub fn Picker(Props { timeline, act }: &Props) -> Html {
    let (current, count) = (timeline.lookup_number, timeline.lookup_count);
    let option = |Choice { number, label }: &Choice| {
        (
            number.to_string(),
            format!("Lookup {number} of {count}: {label}"),
        )
    };
    let options: Vec<_> = timeline.choices.iter().map(option).collect();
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
    let first = timeline.moments.first().map_or(0, |moment| moment.step);
    let end = first + timeline.moments.len();
    let beyond = |count: usize, side: &str, nearest: usize| {
        let words = format!("{} {side}", counted(count, "step"));
        let go = button(&words, "other", act, Action::SelectStep(nearest));
        html! { if count > 0 { <li>{go}</li> } }
    };
    html! {
        if timeline.moments.len() > 1 {
            <div class="steps">
                <ol class="timeline" aria-label="Steps">
                    {beyond(first, "earlier", first.saturating_sub(1))}
                    {for timeline.moments.iter().map(moment)}
                    {beyond(timeline.step_count - end, "later", end)}
                </ol>
                <Picker {timeline} {act} />
            </div>
        }
    }
}
