//! One lookup on screen: the verdict, the gates, the lanes, the fallbacks and one lane in detail.

mod detail;
mod lanes;
mod parting;
mod passages;
mod stages;
mod steps;
mod strip;

use std::rc::Rc;

use cpol_base::clock::Duration;
use cpol_explain::report::{Lookup, Phase};
use cpol_server::lookup::ReasonCode;
use cpol_session::cards::Lanes;
use cpol_session::{Borrowed, Session};
pub use parting::{DrawParting, draw_parting};
pub use steps::{Picker, Steps};
use yew::prelude::*;

use crate::Act;
use crate::widgets::{Problems, rich};

/// Under more lanes than this, a picked one's detail would be a screen away from it.
const FEW_LANES: usize = 8;

#[derive(Properties, PartialEq)]
pub struct ExplainedProps {
    pub lanes: Option<Rc<Lanes>>,
    /// The lane that the reader has picked.
    pub picked: Option<String>,
    /// What the reader has typed to find a lane.
    pub filter: String,
    /// How far past its own time the lookup is sent.
    #[prop_or_default]
    pub later: Duration,
    /// A line for under each lane, from its replica's id.
    #[prop_or_default]
    pub note: Option<Callback<String, String>>,
    /// Where a replica's prompt and the request's part, from its id.
    #[prop_or_default]
    pub parting: Option<Callback<String, Option<Html>>>,
    /// Whether the near miss is shown in detail if no lane was picked.
    pub always_details: bool,
    /// Then no lane can be picked.
    #[prop_or_default]
    pub is_picture: bool,
    pub act: Act,
}

#[component]
pub fn Explained(props: &ExplainedProps) -> Html {
    let ExplainedProps {
        lanes,
        picked,
        later,
        parting,
        always_details,
        act,
        ..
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
    let detail = selected.map(|candidate| {
        let parting = parting
            .as_ref()
            .and_then(|it| it.emit(candidate.replica_id.clone()));
        html! {
            <detail::Detail request={lookup.request.clone()} candidate={candidate.clone()}
                is_picked={picked.is_some()} {parting} {act} />
        }
    });
    let is_inline = picked.is_some() && lookup.candidates.len() > FEW_LANES;
    let (inline, below) = if is_inline {
        (detail, None)
    } else {
        (None, detail)
    };
    html! {
        <>
            {verdict(lookup, *later)}
            <div class="pipeline">
                {stages::row("Request gates", Phase::Request, lookup)}
                {lanes::table(lanes, selected, inline.as_ref(), props)}
                {stages::row("Fallbacks", Phase::Fallback, lookup)}
            </div>
            {below.unwrap_or_default()}
        </>
    }
}

/// The result in an embed. A picture is the same, so that the live one can take its place.
pub fn answer(session: &Session, draw: Option<DrawParting>, is_picture: bool, act: &Act) -> Html {
    html! {
        <>
            <Problems all={session.unmet_and_faults().1} {act} />
            <div class={classes!("outcome", session.is_stale.then_some("stale"))}>
                if session.is_stale { {stale_mark(session.outcome.is_some())} }
                if let Some(outcome) = &session.outcome {
                    if let Some(it) = &outcome.introduction.borrowed { {borrowed_remark(it)} }
                    <Picker timeline={&outcome.timeline} {act} />
                    <Explained lanes={outcome.lanes.clone()} picked={session.lane.clone()}
                        filter={session.query.lanes.filter.clone()} {is_picture} {act}
                        always_details={outcome.partings.is_some()}
                        parting={draw.and_then(|draw| draw(outcome, act))} />
                }
            </div>
        </>
    }
}

pub fn borrowed_remark(
    Borrowed {
        title, namespace, ..
    }: &Borrowed,
) -> Html {
    html! {
        <p class="remark">
            {"This text has no Scenario, so it is tried on "}
            if title.is_empty() { {"the last one"} } else { {"“"}{title}{"”"} }
            {", moved to the namespace "}<code>{namespace}</code>{"."}
        </p>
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

fn verdict(lookup: &Lookup, later: Duration) -> Html {
    let Lookup {
        response, summary, ..
    } = lookup;
    let code = response.reason_code;
    html! {
        <div class={classes!("verdict", tone(code))} data-reason-code={code.as_str()} role="status">
            <p class="headline">
                <span class="code">{code.as_str()}</span>
                if let Some(top) = response.replica_scores.first() {
                    <span class="winner">{" → "}{&top.replica_id}</span>
                }
                if lookup.request.estimated {
                    {" "}<span class="badge">{"estimated tokens"}</span>
                }
                if later != Duration::ZERO {
                    {" "}<span class="badge">{format!("sent {later} later")}</span>
                }
            </p>
            <p>{rich(summary)}</p>
        </div>
    }
}
