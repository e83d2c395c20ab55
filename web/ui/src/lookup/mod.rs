//! One lookup on screen: the verdict, the gates, the lanes, the fallbacks and one lane in detail.

mod detail;
mod lanes;
mod stages;
mod steps;
mod strip;

use std::rc::Rc;

use cpol_explain::report::{Lookup, Phase};
use cpol_server::lookup::ReasonCode;
use cpol_session::cards::Lanes;
pub use steps::{Picker, Steps};
use yew::prelude::*;

use crate::Act;
use crate::widgets::rich;

#[derive(Properties, PartialEq)]
pub struct ExplainedProps {
    pub lanes: Option<Rc<Lanes>>,
    /// The lane that the reader has picked.
    pub picked: Option<String>,
    /// What the reader has typed to find a lane. `None` where that cannot be done.
    pub filter: Option<String>,
    /// Whether the near miss is shown in detail if no lane was picked.
    pub always_details: bool,
    pub act: Act,
}

#[component]
pub fn Explained(props: &ExplainedProps) -> Html {
    let ExplainedProps {
        lanes,
        picked,
        filter,
        always_details,
        act,
    } = props;
    let Some(lanes) = lanes else {
        let words = "There is no lookup yet. Add a Scenario with a lookup step to see its answer.";
        return html! { <p class="empty">{words}</p> };
    };
    let lookup = &lanes.lookup;
    let picked = lookup
        .candidates
        .iter()
        .find(|it| Some(&it.replica_id) == picked.as_ref());
    let selected = picked.or_else(|| lanes.near_miss().filter(|_| *always_details));
    html! {
        <>
            {verdict(lookup)}
            <div class="pipeline">
                {stages::row("Request gates", Phase::Request, lookup)}
                {lanes::table(lanes, selected, filter.as_deref(), act)}
                {stages::row("Fallbacks", Phase::Fallback, lookup)}
            </div>
            if let Some(candidate) = selected {
                <detail::Detail request={lookup.request.clone()} candidate={candidate.clone()}
                    {act} />
            }
        </>
    }
}

/// The words over a result while the text has an error.
pub fn stale_mark(has_result: bool) -> Html {
    let words = if has_result {
        "Stale: this is the last result from before the error."
    } else {
        "Fix the error to see a result."
    };
    html! { <p class="stale-mark">{words}</p> }
}

/// The class that colours a reason code: a real match, a guess, or nothing.
pub fn tone(code: ReasonCode) -> &'static str {
    match code {
        ReasonCode::PrefixMatch => "hit",
        ReasonCode::TenantHot | ReasonCode::AffinityHint => "guess",
        _ => "none",
    }
}

fn verdict(
    Lookup {
        response, summary, ..
    }: &Lookup,
) -> Html {
    let code = response.reason_code;
    html! {
        <div class={classes!("verdict", tone(code))} data-reason-code={code.as_str()} role="status">
            <p class="headline">
                <span class="code">{code.as_str()}</span>
                if let Some(top) = response.replica_scores.first() {
                    <span class="winner">{" → "}{&top.replica_id}</span>
                }
            </p>
            <p>{rich(summary)}</p>
        </div>
    }
}
