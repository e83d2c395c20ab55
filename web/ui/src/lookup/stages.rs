//! The stages before and after the lanes, as a row of chips.

use cpol_explain::report::{Lookup, Phase, StageResult};
use cpol_server::lookup::State;
use yew::prelude::*;

use crate::widgets::{rich, tooltip};

pub(super) fn row(title: &'static str, phase: Phase, lookup: &Lookup) -> Html {
    let stages = || {
        lookup
            .stages
            .iter()
            .filter(move |stage| stage.phase == phase)
    };
    let is_unreached = stages().all(|stage| stage.state == State::NotReached);
    // A gate speaks only when it fires; a fallback that was tried says what it found.
    let told = stages().filter(|stage| {
        stage.state == State::Fired
            || (phase == Phase::Fallback && stage.state != State::NotReached)
    });
    html! {
        <div class={classes!("stage-row", phase.as_str())}>
            <span class="eyebrow">{title}</span>
            <div>
                <ul aria-label={title}>
                    {for stages().map(chip)}
                    if is_unreached { <li class="aside" aria-hidden="true">{"not reached"}</li> }
                </ul>
                for stage in told {
                    <p class="help"><b>{&stage.label}</b>{": "}{rich(&stage.detail)}</p>
                }
            </div>
        </div>
    }
}

fn chip(stage: &StageResult) -> Html {
    let (sign, words) = match (stage.state, stage.phase) {
        (State::Passed, Phase::Fallback) => ("○", "no answer"),
        (State::Fired, Phase::Fallback) => ("▶", "answered"),
        (State::Passed, _) => ("✓", "passed"),
        (State::Fired, _) => ("✕", "fired"),
        (State::Off, _) => ("–", "off"),
        (State::NotReached, _) => ("·", "not reached"),
    };
    html! {
        <li class={classes!("chip", stage.state.as_str())}
            title={tooltip(&format!("{words}: {}", stage.detail))}>
            <span aria-hidden="true">{sign}</span>{&stage.label}
            <span class="unseen">{": "}{words}</span>
        </li>
    }
}
