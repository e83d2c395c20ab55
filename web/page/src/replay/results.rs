//! A finished replay's cards.

use std::rc::Rc;

use cpol_fleet::report::Replayed;
use cpol_model::replay::{Export, Message, Run};
use cpol_ui::Act;
use cpol_ui::widgets::{Problems, TextInput, button, rich, send, value_of};
use yew::prelude::*;

use super::overview::Side;
use super::{breakers, charts, load, overview, settled, tenants};
use crate::To;

pub(super) fn download(
    label: &str,
    export: Export,
    is_stale: bool,
    to: &Callback<Message>,
) -> Html {
    let onclick = send(to, Message::Download(export));
    html! { <button type="button" disabled={is_stale} {onclick}>{label}</button> }
}

fn side(result: &Replayed) -> Option<Side<'_>> {
    result.summary.as_ref().zip(result.analysis.as_ref())
}

#[derive(Properties, PartialEq)]
pub(crate) struct ResultsProps {
    pub run: Rc<Run>,
    /// The one that the cursor is on.
    pub period: Option<usize>,
    pub is_stale: bool,
    pub to: Callback<Message>,
    pub page: To,
    pub act: Act,
    /// The request that was picked.
    pub children: Html,
}

#[component]
pub(crate) fn Results(props: &ResultsProps) -> Html {
    let ResultsProps {
        run,
        period: cursor,
        is_stale,
        to,
        page,
        act,
        children,
    } = props;
    let Some(current @ (_, analysis)) = side(&run.current) else {
        return Html::default();
    };
    let baseline = run.baseline.as_ref().and_then(side);
    let refused = run.baseline.as_ref().filter(|_| baseline.is_none());
    let baseline_error = refused.and_then(|it| it.diagnostics.first());
    let (last, period) = (analysis.timeline.len() - 1, cursor.unwrap_or(0));
    let when = charts::clock(analysis.timeline[period.min(last)].end_seconds);
    let oninput =
        to.reform(|event: InputEvent| Message::Point(value_of(&event).parse().unwrap_or(0)));
    let on_pick = to.reform(Message::Explain);
    // Those of a stale run point at lines that may have moved.
    let warnings = if *is_stale {
        Vec::new()
    } else {
        run.current.diagnostics.clone()
    };
    html! {
        <>
            if let Some(it) = &run.current.settled { {settled::card(it)} }
            {overview::verdict(&analysis.verdict, (&analysis.assumptions, analysis.fleet.as_ref()),
                &analysis.traces, download("Download as a Replay", Export::Fleet, *is_stale, to))}
            if !is_stale {
                {settled::next_steps(analysis.cliff.as_ref(), run.current.settled.is_some(), page)}
            }
            <Problems all={warnings} {act} />
            if let Some(error) = baseline_error {
                <p class="stale-mark" role="alert">
                    {"The baseline could not be replayed: "}{rich(&error.message)}{"."}
                </p>
            }
            {overview::overview(current, baseline)}
            {overview::measured(&analysis.measured)}
            {breakers::card(&run.current.breakers, &analysis.traces, *is_stale, page)}
            {tenants::table_of(&analysis.tenants)}
            <div class="card">
                <div class="section-head">
                    <h2 class="eyebrow">
                        {"Over time"}if !analysis.tenants.is_empty() { {", all tenants"} }
                    </h2>
                    <span class="help">{"Pick a moment to see one of its requests."}</span>
                    {download("Download Markdown", Export::Markdown, *is_stale, to)}
                    {download("Download JSON", Export::Json, *is_stale, to)}
                    {download("Download CSV", Export::Csv, *is_stale, to)}
                </div>
                {charts::over_time(analysis, baseline.map(|(_, it)| it), *cursor, to)}
                <div class="moment">
                    <input type="range" aria-label="Moment" aria-valuetext={when.clone()} min="0"
                        max={last.to_string()} value={period.to_string()} {oninput} />
                    {button(&format!("Explain a request at {when}"), "", &on_pick, period)}
                    {button("Explain its slowest", "", to, Message::ExplainSlowest(period))}
                    <TextInput label="Request number" placeholder="or a number" value=""
                        is_apart=true on_finish={to.reform(Message::ExplainNumber)} />
                </div>
            </div>
            {children.clone()}
            {load::by_replica(analysis)}
            {overview::losses(analysis)}
        </>
    }
}
