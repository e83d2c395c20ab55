//! What a fleet settles to, and the way there.

use cpol_fleet::USUAL_HORIZON_HOURS;
use cpol_fleet::report::{Cliff, Milestone, Settled};
use cpol_model::Message;
use cpol_model::replay::{self, OutlookChange};
use cpol_syntax::markdown::Table;
use cpol_syntax::words::capitalised;
use cpol_tune::tables;
use cpol_ui::widgets::{button, rich, table};
use yew::prelude::*;

use super::overview::tone;
use super::plot::{Mark, Plot, Series, as_percent, as_time, plot};
use crate::To;

pub(super) fn table_of(it: &Table) -> Html {
    let headings: Vec<_> = it
        .headings
        .iter()
        .map(|it| capitalised(if it.is_empty() { "routing" } else { it }))
        .collect();
    let headings: Vec<&str> = headings.iter().map(String::as_str).collect();
    let rows = it
        .rows
        .iter()
        .map(|row| row.iter().map(|cell| rich(cell)).collect());
    html! { if !it.rows.is_empty() { {table("numbers", &it.title, &headings, rows)} } }
}

/// From an empty index to the horizon. Nothing, if the traffic does not go on.
pub(super) fn course(courses: &[(&str, &[Milestone])]) -> Html {
    let first = courses.first().map_or(&[][..], |(_, it)| it);
    let positions: Vec<_> = first
        .iter()
        .map(|it| tables::hour(it.end_seconds))
        .collect();
    let draw = |title, format, value: fn(&Milestone) -> f64| {
        let line = |(name, course): &(&str, &[Milestone])| Series {
            name: (*name).to_owned(),
            class: match *name {
                "current" => "guess",
                "round-robin" => "none",
                tables::CURED => "cured",
                _ => "hit",
            },
            mark: Mark::Line,
            values: course.iter().map(|it| Some(value(it))).collect(),
        };
        plot(&Plot {
            title,
            series: courses.iter().map(line).collect(),
            format,
            positions: &positions,
            events: &[],
            cursor: None,
            on_pick: None,
        })
    };
    html! {
        if positions.len() > 1 {
            <div class="plots course">
                {draw("Reuse, on the way to the horizon", as_percent, |it| it.reuse)}
                {draw("Mean time to first token, likewise", as_time,
                    |it| it.ttft_micros.mean as f64)}
            </div>
        }
    }
}

pub(super) fn card(settled: &Settled) -> Html {
    let figures = (settled.reuse, settled.ttft_micros);
    html! {
        <div class="card settled">
            if settled.course.len() > 1 {
                <div class={classes!("verdict", tone(settled.verdict.effect))}
                    data-settled={settled.verdict.effect.as_str()}>
                    <p class="finding">{rich(&settled.verdict.summary)}</p>
                </div>
                {course(&[("this policy", &settled.course)])}
                {table_of(&tables::beside_baselines("Once settled", figures, &settled.baselines))}
            }
            <p class="help">{&settled.stretch}</p>
        </div>
    }
}

/// Where a replay's verdict leads: to the lookup that met its cliff, and on to the horizon.
pub(super) fn next_steps(cliff: Option<&Cliff>, is_settled: bool, page: &To) -> Html {
    let horizon = format!("{USUAL_HORIZON_HOURS}h");
    let explain = |at: usize| Message::Replay(replay::Message::ExplainNumber((at + 1).to_string()));
    html! {
        <p class="next-steps">
            if let Some(at) = cliff.and_then(|it| it.request) {
                {button("See the first lookup that missed it", "link", page, explain(at))}
            }
            if !is_settled {
                {button(&format!("Does it last {horizon}?"), "link", page,
                    Message::Outlook(OutlookChange::Horizon(horizon.clone())))}
            }
        </p>
    }
}
