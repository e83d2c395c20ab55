//! Choosing a step: the page's timeline, and the compact picker among lookups.

use cpol_core::playground::{Moment, Outcome};
use yew::prelude::*;

use super::tone;
use crate::session::{Act, Action};
use crate::widgets::{Select, send};

/// The picker lists this many lookups on each side of the selected one.
const NEIGHBOURS: usize = 500;

pub fn picker(outcome: &Outcome, act: &Act) -> Html {
    let (current, count) = (outcome.lookup_number, outcome.lookup_count);
    let option = |number: usize| (number.to_string(), format!("Lookup {number} of {count}"));
    let options: Vec<_> =
        (current.saturating_sub(NEIGHBOURS).max(1)..=count.min(current + NEIGHBOURS)).map(option).collect();
    let on_pick = act.reform(|number: String| Action::SelectLookup(number.parse().unwrap_or(1)));
    html! { if count > 1 { <Select class="picker" label="Lookup" value={current.to_string()} {options} {on_pick} /> } }
}

pub fn timeline(outcome: &Outcome, act: &Act) -> Html {
    let moment = |moment: &Moment| {
        let (class, label, detail) = match &moment.lookup {
            Some((number, verdict)) => {
                (tone(verdict.code), format!("lookup {number}"), verdict.code.to_string())
            }
            None => ("other", moment.label.clone(), moment.detail.clone()),
        };
        html! {
            <li>
                <button type="button" {class} aria-current={(moment.step == outcome.selected_step).then_some("step")}
                    onclick={send(act, Action::SelectStep(moment.step))}><b>{label}</b><span>{detail}</span></button>
            </li>
        }
    };
    html! {
        if outcome.timeline.len() > 1 {
            <div class="steps">
                <ol class="timeline" aria-label="Steps">{for outcome.timeline.iter().map(moment)}</ol>
                {picker(outcome, act)}
            </div>
        }
    }
}
