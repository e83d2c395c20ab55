//! One of a tuning's trials, with the way to apply it and to go back.

use cpol_fleet::report::Ttft;
use cpol_fleet::{percent, time};
use cpol_model::replay::{TuneMessage, Tuning};
use cpol_tune::report::Objective;
use cpol_tune::report::Trial;
use cpol_ui::widgets::{Select, send_once, when};
use yew::prelude::*;

const ROUGH: &str = "A rough trial, with coarser blocks. Apply it and run it for exact figures.";

pub(super) fn described(trial: &Trial) -> String {
    let changes = trial
        .changes
        .iter()
        .map(|it| format!("{}: {}", it.field, it.value));
    match changes.collect::<Vec<_>>().join(", ") {
        none if none.is_empty() => "the current policy".to_owned(),
        some => some,
    }
}

#[derive(Properties, PartialEq)]
pub(super) struct TrialsProps {
    pub tuning: Tuning,
    pub in_use: Option<usize>,
    pub is_stale: bool,
    pub to: Callback<TuneMessage>,
}

#[component]
pub(super) fn Trials(props: &TrialsProps) -> Html {
    let TrialsProps { tuning, to, .. } = props;
    let Some((at, trial)) = tuning.selected().map(|at| (at, &tuning.trials[at])) else {
        return Html::default();
    };
    let wait = |trial: &Trial| micros(tuning.objective(), trial.ttft_micros);
    let mut all: Vec<_> = tuning.trials.iter().enumerate().collect();
    all.sort_by_key(|(_, trial)| wait(trial));
    let option = |(at, trial): (usize, &Trial)| {
        let figures = format!("{}, {}", time(wait(trial)), percent(trial.reuse));
        (at.to_string(), format!("{figures} · {}", described(trial)))
    };
    let options: Vec<_> = all.into_iter().map(option).collect();
    let on_pick = when(to, |at: String| at.parse().ok().map(TuneMessage::Select));
    let heading = match (Some(at) == tuning.best(), &tuning.tuned) {
        (true, Some(_)) => "Recommended",
        (true, None) => "Best so far",
        _ if trial.changes.is_empty() => "Current",
        _ => "Trial",
    };
    let is_in_use = props.in_use == Some(at);
    // One button does both, so that it keeps the focus.
    let (label, onclick) = if is_in_use && !trial.changes.is_empty() {
        ("Undo this policy", send_once(to, TuneMessage::Revert))
    } else {
        ("Apply this policy", send_once(to, TuneMessage::Apply(at)))
    };
    let disabled = if is_in_use {
        trial.changes.is_empty()
    } else {
        props.is_stale
    };
    html! {
        <div class="trial">
            <h3 class="eyebrow">{heading}</h3>
            <p class="figure">
                <b>{time(wait(trial))}</b>{format!(" and {} reused", percent(trial.reuse))}
            </p>
            <ul>
                for it in &trial.changes {
                    <li><code>{format!("{}: {}", it.field, it.value)}</code></li>
                }
                if trial.changes.is_empty() { <li>{"The policy that was tuned, as it was."}</li> }
            </ul>
            if trial.rough { <p class="help">{ROUGH}</p> }
            <div class="toolbar">
                <button type="button" class={classes!((!is_in_use).then_some("primary"))}
                    {disabled} {onclick}>{label}</button>
                if is_in_use && !props.is_stale { <span class="badge">{"applied"}</span> }
            </div>
            <Select label="Trial" value={at.to_string()} {options} {on_pick} />
        </div>
    }
}

pub(super) fn micros(objective: Objective, ttft: Ttft) -> u64 {
    if objective == Objective::P90 {
        ttft.p90
    } else {
        ttft.mean
    }
}
