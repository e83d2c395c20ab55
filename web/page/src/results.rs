//! The right side of the Lookup screen.

use std::rc::Rc;

use cpol_base::clock::Duration;
use cpol_session::cards::{Band, Introduction};
use cpol_session::{Action, Axis, Outcome, Session};
use cpol_ui::Act;
use cpol_ui::forms::Slider;
use cpol_ui::lookup::{Explained, Steps, borrowed_remark, draw_parting, stale_mark};
use cpol_ui::widgets::{Problems, button, rich};
use yew::prelude::*;

use crate::To;
use crate::compare::Compare;
use crate::index::Index;

pub(crate) fn layout(session: &Session, to: &To, act: &Act) -> Html {
    let (unmet, faults) = session.unmet_and_faults();
    html! {
        <>
            {crate::guide_links::problems(faults, act)}
            <div class={classes!("outcome", session.is_stale.then_some("stale"))}>
                if session.is_stale { {stale_mark(session.outcome.is_some())} }
                if let Some(outcome) = &session.outcome {
                    {cards(session, outcome, to, act)}
                } else if !session.is_stale {
                    <p class="empty">{"Evaluating…"}</p>
                }
            </div>
            <Problems all={unmet} {act} />
        </>
    }
}

fn cards(session: &Session, outcome: &Outcome, to: &To, act: &Act) -> Html {
    let (query, viewpoint) = (&session.query, &session.query.viewpoint);
    let has_expect = (session.forms.request.as_ref()).is_some_and(|it| it.expect.is_some());
    html! {
        <>
            <Heading introduction={&outcome.introduction} />
            <Steps timeline={&outcome.timeline} {act} />
            <Explained lanes={outcome.lanes.clone()} picked={session.lane.clone()}
                filter={query.lanes.filter.clone()} later={viewpoint.later}
                always_details=true parting={draw_parting(outcome, act)} {act} />
            if let Some(lanes) = &outcome.lanes {
                <Time horizon={outcome.horizon} later={viewpoint.later}
                    answer={lanes.lookup.response.to_string()} {has_expect}
                    bands={session.bands.time.clone()} {act} />
                <Compare comparison={outcome.comparison.clone()}
                    is_pinned={viewpoint.baseline.is_some()} is_stale={session.is_stale}
                    {to} {act} />
                <Index view={outcome.index.clone()} is_open={query.wants_index}
                    step={outcome.timeline.selected_step} later={viewpoint.later} {to} />
            }
        </>
    }
}

#[derive(Properties, PartialEq)]
struct HeadingProps {
    introduction: Rc<Introduction>,
}

#[component]
fn Heading(props: &HeadingProps) -> Html {
    let Introduction {
        title,
        description,
        borrowed,
    } = &*props.introduction;
    html! {
        <div class="introduction">
            if !title.is_empty() { <h2>{title}</h2> }
            if !description.is_empty() { <p>{rich(description)}</p> }
            if let Some(borrowed) = borrowed { {borrowed_remark(borrowed)} }
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct TimeProps {
    horizon: Duration,
    later: Duration,
    /// A narrow screen has the verdict out of sight.
    answer: String,
    has_expect: bool,
    bands: Vec<Band>,
    act: Act,
}

#[component]
fn Time(props: &TimeProps) -> Html {
    let TimeProps {
        horizon,
        later,
        answer,
        has_expect,
        bands,
        act,
    } = props;
    let seconds = |duration: &Duration| duration.0 / Duration::SECOND.0;
    let wait = act.reform(|seconds| Action::Wait(Duration::seconds(seconds)));
    html! {
        <div class="card time">
            <div class="section-head">
                <h2 class="eyebrow">{"Time"}</h2>
                if *later == Duration::ZERO {
                    <span class="help">
                        {"Slide to send the same lookup later, with nothing new reported."}
                    </span>
                } else {
                    <span class="help">
                        {format!("Sent {later} later, it gets {answer}.")}
                        if *has_expect { {rich(" Its `expect` is still judged at its own time.")} }
                    </span>
                    {button("Back to its own time", "link", &wait, 0)}
                }
            </div>
            <Slider label="Time after the lookup" axis={Axis::Time(seconds(horizon))}
                value={seconds(later)} bands={bands.clone()} on_change={&wait} />
        </div>
    }
}
