//! One lane for each replica, running through the stages until one drops it.

use cpol_core::Stage;
use cpol_core::playground::Outcome;
use cpol_core::report::{Candidate, Lookup, Phase, StageResult, State};
use cpol_core::words::{counted, grouped};
use yew::prelude::*;

use crate::session::{Act, Action};
use crate::widgets::{TextInput, button, send};

pub fn lanes(
    outcome: &Outcome,
    lookup: &Lookup,
    selected: Option<&Candidate>,
    filter: Option<&str>,
    act: &Act,
) -> Html {
    let columns: Vec<&StageResult> = lookup
        .stages
        .iter()
        .filter(|stage| matches!(stage.phase, Phase::Replica | Phase::Response))
        .collect();
    let heading = |stage: &&StageResult| html! { <span class={stage.phase.as_str()} title={format!("{}: {}", stage.id, stage.detail)}>{&stage.label}</span> };
    let rows = lookup.candidates.iter().enumerate().map(|(at, candidate)| {
        let is_last_of_fate = lookup.candidates.get(at + 1).is_none_or(|next| next.dropped_at != candidate.dropped_at);
        let hidden = outcome.hidden_lanes.iter().find(|(fate, _)| is_last_of_fate && *fate == candidate.dropped_at);
        html! {
            <li>
                {lane(lookup, candidate, &columns, selected.is_some_and(|selected| selected.replica_id == candidate.replica_id), act)}
                {hidden.map(|(fate, count)| more(*fate, *count, filter.is_some(), act))}
            </li>
        }
    });
    html! {
        <div class="lanes">
            if let Some(filter) = filter.filter(|_| outcome.has_many_lanes()) {
                <div class="lane-filter">
                    <span>{counted(outcome.candidate_count, "replica")}{", grouped by fate"}</span>
                    <TextInput label="Find a replica" placeholder="Find a replica" value={filter.to_owned()} on_commit={act.reform(Action::FilterLanes)} />
                </div>
            }
            <div class="lane-head" aria-hidden="true">
                <span class="track groups"><span class="eyebrow">{"Replica filters"}</span><span class="eyebrow response">{"Floor"}</span></span>
                <span class="track">{for columns.iter().map(heading)}</span>
            </div>
            if lookup.candidates.is_empty() {
                <p class="empty">{"No replica to show."}</p>
            } else {
                <ul aria-label="Replicas">{for rows}</ul>
            }
        </div>
    }
}

fn more(fate: Option<Stage>, count: usize, can_expand: bool, act: &Act) -> Html {
    let words = format!(
        "{} more {}",
        grouped(count),
        fate.map_or("offered".to_owned(), |stage| format!("dropped at {stage}"))
    );
    html! { <p class="more">{if can_expand { button(&words, "link", act, Action::MoreLanes) } else { words.into() }}</p> }
}

fn lane(
    lookup: &Lookup,
    candidate: &Candidate,
    columns: &[&StageResult],
    is_selected: bool,
    act: &Act,
) -> Html {
    let is_gated = columns[0].state == State::NotReached;
    let cell = |stage: &&StageResult| {
        let fate = match candidate.dropped_at {
            _ if is_gated => "beyond",
            Some(dropped) if dropped == stage.id => "drop",
            Some(dropped) if dropped < stage.id => "beyond",
            _ if stage.state == State::Off => "skip",
            _ => "pass",
        };
        html! { <span class={classes!("cell", fate, stage.phase.as_str())} /> }
    };
    let rank =
        lookup.response.replica_scores.iter().position(|offer| offer.replica_id == candidate.replica_id);
    let result = match candidate.dropped_at {
        None => {
            html! { <><b>{&candidate.brief}</b><span class="aside">{if rank == Some(0) { "offered first" } else { "offered" }}</span></> }
        }
        Some(stage) => html! {
            <>
                <span class="unseen">{format!("dropped at {stage}: ")}</span><span>{&candidate.brief}</span>
                if rank.is_some() { <span class="badge">{"fallback"}</span> }
            </>
        },
    };
    html! {
        <button type="button" class={classes!("lane", candidate.dropped_at.map_or("offered", |_| "dropped"))}
            data-replica={candidate.replica_id.clone()} data-dropped-at={candidate.dropped_at.map_or("", Stage::as_str)}
            aria-pressed={is_selected.to_string()} onclick={send(act, Action::SelectLane(candidate.replica_id.clone()))}>
            <span class="name" title={candidate.replica_id.clone()}>{&candidate.replica_id}</span>
            <span class="track">{for columns.iter().map(cell)}</span>
            <span class="result">{result}</span>
        </button>
    }
}
