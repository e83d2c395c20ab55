//! One lane for each replica, running through the stages until one drops it.

use cpol_explain::report::{Candidate, Lookup, Phase, StageResult};
use cpol_server::lookup::{Stage, State};
use cpol_session::Action;
use cpol_session::cards::Lanes;
use cpol_syntax::words::{counted, grouped};
use yew::prelude::*;

use super::ExplainedProps;
use crate::Act;
use crate::widgets::{TextInput, button, pod_name, send, tooltip};

const SHORT_NAME: usize = 14;

/// `detail` goes under the selected lane.
pub(super) fn table(
    lanes: &Lanes,
    selected: Option<&Candidate>,
    detail: Option<&Html>,
    props: &ExplainedProps,
) -> Html {
    let ExplainedProps {
        filter, note, act, ..
    } = props;
    let Lookup {
        stages, candidates, ..
    } = &lanes.lookup;
    let columns: Vec<&StageResult> = stages
        .iter()
        .filter(|stage| matches!(stage.phase, Phase::Replica | Phase::Response))
        .collect();
    let rows = candidates.iter().enumerate().map(|(at, candidate)| {
        let fate = candidate.dropped_at;
        let is_last_of_fate = candidates
            .get(at + 1)
            .is_none_or(|next| next.dropped_at != fate);
        let hidden = lanes
            .hidden
            .iter()
            .find(|(theirs, _)| is_last_of_fate && *theirs == fate);
        let is_selected = selected.is_some_and(|it| it.replica_id == candidate.replica_id);
        html! {
            <li>
                {lane(&lanes.lookup, candidate, &columns, is_selected, props)}
                if let Some(note) = note {
                    <p class="note">{note.emit(candidate.replica_id.clone())}</p>
                }
                {detail.filter(|_| is_selected).cloned().unwrap_or_default()}
                {hidden.map(|(_, count)| more(fate, *count, act)).unwrap_or_default()}
            </li>
        }
    });
    let has_long_names = candidates.iter().any(|it| it.replica_id.len() > SHORT_NAME);
    html! {
        <div class={classes!("lanes", has_long_names.then_some("long-names"))}>
            if lanes.are_grouped() {
                <div class="lane-filter">
                    <span>{counted(lanes.candidate_count, "replica")}{", grouped by fate"}</span>
                    <TextInput label="Find a replica" placeholder="Find a replica" is_apart=true
                        value={filter.clone()} on_input={act.reform(Action::FilterLanes)} />
                </div>
            }
            {head(&columns)}
            if candidates.is_empty() {
                <p class="empty">{"No replica to show."}</p>
            } else {
                <ul aria-label="Replicas">{for rows}</ul>
            }
        </div>
    }
}

fn head(columns: &[&StageResult]) -> Html {
    html! {
        <div class="lane-head" aria-hidden="true">
            <span class="track groups">
                <span class="eyebrow">{"Replica filters "}</span>
                <span class="eyebrow response">{"Floor "}</span>
            </span>
            <span class="track">
                for stage in columns {
                    <span class={stage.phase.as_str()}
                        title={tooltip(&format!("{}: {}", stage.id, stage.detail))}>
                        {&stage.label}{" "}
                    </span>
                }
            </span>
        </div>
    }
}

fn more(fate: Option<Stage>, count: usize, act: &Act) -> Html {
    let fate = fate.map_or("offered".to_owned(), |stage| format!("dropped at {stage}"));
    let words = format!("{} more {fate}", grouped(count));
    html! { <p class="more">{button(&words, "link", act, Action::MoreLanes)}</p> }
}

fn lane(
    lookup: &Lookup,
    candidate: &Candidate,
    columns: &[&StageResult],
    is_selected: bool,
    ExplainedProps {
        is_picture, act, ..
    }: &ExplainedProps,
) -> Html {
    let Candidate {
        replica_id: id,
        dropped_at,
        brief,
        ..
    } = candidate;
    let is_gated = columns[0].state == State::NotReached;
    let cell = |stage: &&StageResult| {
        let fate = match *dropped_at {
            _ if is_gated => "beyond",
            Some(dropped) if dropped == stage.id => "drop",
            Some(dropped) if dropped < stage.id => "beyond",
            _ if stage.state == State::Off => "skip",
            _ => "pass",
        };
        html! { <span class={classes!("cell", fate, stage.phase.as_str())} /> }
    };
    let rank = lookup
        .response
        .replica_scores
        .iter()
        .position(|offer| offer.replica_id == *id);
    let class = classes!(
        "lane",
        dropped_at.map_or("offered", |_| "dropped"),
        is_selected.then_some("selected")
    );
    // The spaces are for a picture that is read without its styles.
    let inside = html! {
        <>
            {pod_name(id)}{" "}
            <span class="track">{for columns.iter().map(cell)}</span>
            <span class="result">
                if let Some(stage) = dropped_at {
                    <span class="unseen">{format!("dropped at {stage}: ")}</span>
                    <span>{brief}</span>{" "}
                    if rank.is_some() { <span class="badge">{"fallback"}</span> }
                } else {
                    <b>{brief}</b>{" "}
                    <span class="aside">{"offered"}if rank == Some(0) { {" first"} }</span>
                }
            </span>
        </>
    };
    let fate = dropped_at.map_or("", Stage::as_str);
    html! {
        if *is_picture {
            <div {class} data-replica={id.clone()} data-dropped-at={fate}>{inside}</div>
        } else {
            <button type="button" {class} data-replica={id.clone()} data-dropped-at={fate}
                aria-pressed={is_selected.to_string()}
                onclick={send(act, Action::SelectLane(id.clone()))}>{inside}</button>
        }
    }
}
