//! The right side of the Lookup view.

use cpol_core::clock::Duration;
use cpol_core::playground::Outcome;
use yew::prelude::*;

use super::{Message, compare, index};
use crate::forms::{Slider, slider};
use crate::lookup::{self, Focus};
use crate::session::{Act, Action, Session};
use crate::widgets::{problems, rich, send};

/// About this many stops on the time slider, each a round number of seconds apart.
const TIME_STOPS: i64 = 200;

pub fn results(session: &Session, to: &Callback<Message>, act: &Act) -> Html {
    let (unmet, faults) = session.unmet_and_faults();
    let shown = session.outcome.as_ref().map(|outcome| {
        let wants_index = session.query.wants_index;
        html! {
            <>
                {introduction(outcome)}
                {lookup::timeline(outcome, act)}
                {lookup::explained(outcome, &Focus::of(session, true), act)}
                if outcome.lookup.is_some() {
                    {time(session, outcome, act)}
                    {compare::compare(session, outcome, to, act)}
                    <div class="card">
                        <div class="section-head">
                            <h2 class="eyebrow">{"Index"}</h2>
                            <button type="button" aria-expanded={wants_index.to_string()} onclick={send(to, Message::ShowIndex(!wants_index))}>
                                {if wants_index { "Hide the index" } else { "Show the index" }}
                            </button>
                        </div>
                        {outcome.index.as_ref().map(|view| index::index(view, outcome.selected_step))}
                    </div>
                }
            </>
        }
    });
    html! {
        <>
            {problems(&faults, act)}
            <div class={classes!("outcome", session.is_stale.then_some("stale"))}>
                {lookup::stale_mark(session)}
                {shown.unwrap_or_else(|| html! { if !session.is_stale { <p class="empty">{"Evaluating…"}</p> } })}
            </div>
            {problems(&unmet, act)}
        </>
    }
}

fn introduction(outcome: &Outcome) -> Html {
    let borrowed = outcome.borrowed.as_ref().map(|borrowed| {
        let title =
            if borrowed.title.is_empty() { String::new() } else { format!(", “{}”", borrowed.title) };
        format!(
            "This text has no Scenario, so it is tried on the last one{title}, moved to the namespace `{}`.",
            borrowed.namespace
        )
    });
    html! {
        <div class="introduction">
            if !outcome.title.is_empty() { <h2>{&outcome.title}</h2> }
            if !outcome.description.is_empty() { <p>{rich(&outcome.description)}</p> }
            {borrowed.map(|words| html! { <p class="remark">{rich(&words)}</p> })}
        </div>
    }
}

fn time(session: &Session, outcome: &Outcome, act: &Act) -> Html {
    let (horizon, later) =
        (outcome.horizon.0 / Duration::SECOND.0, session.query.later.0 / Duration::SECOND.0);
    let step = [1, 2, 5, 10, 30, 60, 300, 900, 3600]
        .into_iter()
        .find(|step| horizon / step <= TIME_STOPS)
        .unwrap_or(horizon / TIME_STOPS);
    let wait = act.reform(|seconds| Action::Wait(Duration::seconds(seconds)));
    let control = slider(&Slider {
        label: "Time after the lookup".to_owned(),
        position: (later / step) as usize,
        last: (horizon / step) as usize,
        value: later,
        bands: &session.bands.time,
        share: &|seconds| seconds as f64 / horizon as f64,
        words: &|seconds| format!("+{}", Duration::seconds(seconds)),
        on_slide: wait.reform(move |position: usize| position as i64 * step),
        on_jump: wait.clone(),
    });
    let words = if later == 0 {
        "Slide to send the same lookup later, with nothing new reported.".to_owned()
    } else {
        format!("Sent {} later.", session.query.later)
    };
    html! {
        <div class="card">
            <div class="section-head">
                <h2 class="eyebrow">{"Time"}</h2><span class="help">{words}</span>
                if later > 0 { <button type="button" class="link" onclick={send(&wait, 0)}>{"Back to its own time"}</button> }
            </div>
            {control}
        </div>
    }
}
