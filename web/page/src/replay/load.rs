//! Each replica's load over time, as a strip that deepens with its unfinished requests.

use cpol_fleet::report::{Analysis, Condition, ReplicaLoad};
use cpol_fleet::time;
use cpol_syntax::words::{counted, grouped};
use cpol_ui::widgets::{left_out, pod_name, rich};
use yew::prelude::*;

use super::charts::{clock, event_positions};
use super::plot::event_lines;

const MOST_SHOWN: usize = 40;

pub(super) fn by_replica(analysis: &Analysis) -> Html {
    let mut shown: Vec<&ReplicaLoad> = analysis.replicas.iter().collect();
    if shown.len() > MOST_SHOWN {
        shown.sort_by_key(|it| {
            (
                it.condition != Condition::Overloaded,
                it.condition != Condition::Idle,
            )
        });
        shown.truncate(MOST_SHOWN);
    }
    let most = analysis
        .replicas
        .iter()
        .flat_map(|it| &it.peak_unfinished)
        .flatten()
        .copied()
        .max()
        .unwrap_or(0);
    let end = analysis
        .timeline
        .last()
        .map_or(0.0, |period| period.end_seconds);
    let events = event_lines(&event_positions(analysis));
    html! {
        <div class="card">
            <h2 class="eyebrow">{"Load on each replica"}</h2>
            <p>{rich(&analysis.balance)}</p>
            <ul class="bar-list load">
                for replica in &shown { {row(replica, analysis, most, &events)} }
            </ul>
            {left_out(analysis.replicas.len() - shown.len(), "replica")}
            <p class="help">
                {format!("From 0s to {}. The stronger the colour, the more ", clock(end))}
                {format!("requests were waiting or running, up to {}. ", grouped(most))}
                {"A strip is blank where its pod was not live."}
            </p>
        </div>
    }
}

fn row(replica: &ReplicaLoad, analysis: &Analysis, most: u32, events: &Html) -> Html {
    let cell = |(at, unfinished): (usize, &Option<u32>)| {
        let unfinished = (*unfinished)?;
        // The root keeps a light load visible beside one long queue.
        let shade = 0.08 + 0.92 * (f64::from(unfinished) / f64::from(most.max(1))).sqrt();
        let (end, routed) = (
            clock(analysis.timeline.get(at)?.end_seconds),
            replica.routed.get(at)?,
        );
        Some(html! {
            <rect class="bars" x={at.to_string()} width="1" height="100"
                fill-opacity={format!("{shade:.2}")}>
                <title>{format!("{end}: {routed} routed, at most {unfinished} unfinished")}</title>
            </rect>
        })
    };
    let tone = if replica.condition == Condition::Overloaded {
        "fault"
    } else {
        "hit"
    };
    let wait = replica
        .mean_wait_micros
        .map(|wait| format!(", mean wait {}", time(wait)));
    html! {
        <li data-condition={replica.condition.as_str()}>
            {pod_name(&replica.label)}
            <svg class={tone} height="14" viewBox={format!("0 0 {} 100", analysis.timeline.len())}
                preserveAspectRatio="none" aria-hidden="true">
                {for replica.peak_unfinished.iter().enumerate().filter_map(cell)}
                {events.clone()}
            </svg>
            <span class="aside">
                {counted(replica.requests, "request")}{wait}{" "}
                if replica.condition != Condition::Normal {
                    <span class="badge">{replica.condition.as_str()}</span>
                }
            </span>
        </li>
    }
}
