//! One lookup on screen: the verdict, the gates, the lanes, the fallbacks and one lane in detail.

mod detail;
mod lanes;
mod steps;

use cpol_core::playground::Outcome;
use cpol_core::report::{Candidate, Lookup, Phase, StageResult, State};
use yew::prelude::*;

pub use steps::{picker, timeline};

use crate::session::{Act, Session};
use crate::widgets::rich;

/// What the reader is looking at.
pub struct Focus<'a> {
    pub lane: Option<&'a str>,
    pub filter: Option<&'a str>,
    /// Whether some lane is shown in detail even if none was picked.
    pub always_details: bool,
}

impl<'a> Focus<'a> {
    pub fn of(session: &'a Session, always_details: bool) -> Self {
        Self { lane: session.lane.as_deref(), filter: Some(&session.query.lane_filter), always_details }
    }

    /// The picked lane, or else the near miss: the dropped one that got furthest.
    fn candidate<'l>(&self, lookup: &'l Lookup) -> Option<&'l Candidate> {
        let picked = lookup.candidates.iter().find(|candidate| Some(&*candidate.replica_id) == self.lane);
        let nearness =
            |candidate: &&Candidate| (candidate.dropped_at, candidate.strip.len(), candidate.cause);
        picked.or_else(|| lookup.candidates.iter().rev().max_by_key(nearness).filter(|_| self.always_details))
    }
}

pub fn stale_mark(session: &Session) -> Html {
    let words = if session.outcome.is_some() {
        "Stale: this is the last result from before the error."
    } else {
        "Fix the error to see a result."
    };
    html! { if session.is_stale { <p class="stale-mark">{words}</p> } }
}

pub fn explained(outcome: &Outcome, focus: &Focus, act: &Act) -> Html {
    let Some(lookup) = &outcome.lookup else {
        return html! { <p class="empty">{"There is no lookup yet. Add a Scenario with a lookup step to see its answer."}</p> };
    };
    let selected = focus.candidate(lookup);
    html! {
        <>
            {verdict(lookup)}
            <div class="pipeline">
                {stage_row("Request gates", Phase::Request, lookup)}
                {lanes::lanes(outcome, lookup, selected, focus.filter, act)}
                {stage_row("Fallbacks", Phase::Fallback, lookup)}
            </div>
            {selected.map(|candidate| detail::detail(lookup, candidate, act))}
        </>
    }
}

/// The class that colours a reason code: a real match, a guess, or nothing.
pub fn tone(code: cpol_core::ReasonCode) -> &'static str {
    match code {
        cpol_core::ReasonCode::PrefixMatch => "hit",
        cpol_core::ReasonCode::TenantHot | cpol_core::ReasonCode::AffinityHint => "guess",
        _ => "none",
    }
}

fn verdict(lookup: &Lookup) -> Html {
    let response = &lookup.response;
    html! {
        <div class={classes!("verdict", tone(response.reason_code))} data-reason-code={response.reason_code.as_str()} role="status">
            <p class="headline">
                <span class="code">{response.reason_code.as_str()}</span>
                if let Some(top) = response.replica_scores.first() {
                    <span class="winner">{" → "}{&top.replica_id}</span>
                }
            </p>
            <p>{rich(&lookup.summary)}</p>
        </div>
    }
}

fn stage_row(title: &'static str, phase: Phase, lookup: &Lookup) -> Html {
    let stages = || lookup.stages.iter().filter(move |stage| stage.phase == phase);
    let is_unreached = stages().all(|stage| stage.state == State::NotReached);
    // A gate speaks only when it fires; a fallback that was tried says what it found.
    let told = stages().filter(|stage| {
        stage.state == State::Fired || (phase == Phase::Fallback && stage.state != State::NotReached)
    });
    html! {
        <div class={classes!("stage-row", phase.as_str())}>
            <span class="eyebrow">{title}</span>
            <div>
                <ul aria-label={title}>
                    {for stages().map(chip)}
                    if is_unreached { <li class="aside" aria-hidden="true">{"not reached"}</li> }
                </ul>
                {for told.map(|stage| html! { <p class="help"><b>{&stage.label}</b>{": "}{rich(&stage.detail)}</p> })}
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
        <li class={classes!("chip", stage.state.as_str())} title={format!("{words}: {}", stage.detail.replace('`', ""))}>
            <span aria-hidden="true">{sign}</span>{&stage.label}<span class="unseen">{": "}{words}</span>
        </li>
    }
}
