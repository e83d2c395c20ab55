//! One lane up close: its blocks, its score and what would change its fate.

use cpol_core::playground::Edit;
use cpol_core::report::{BlockState, Candidate, Field, Lookup, MatchedRun, Remedy, ScoreFactors, Segment};
use cpol_core::words::{counted, grouped, rounded};
use yew::prelude::*;

use crate::session::{Act, Action};
use crate::widgets::{button, percent, rich, sentence};

const MOST_STRETCHES: usize = 400;
const MOST_SEGMENTS: usize = 24;

pub fn detail(lookup: &Lookup, candidate: &Candidate, act: &Act) -> Html {
    let fate = candidate.dropped_at.map_or(
        html! { {"is offered"} },
        |stage| html! { <>{"is dropped at "}<code>{stage.as_str()}</code></> },
    );
    html! {
        <div class="detail" role="group" aria-label="The selected replica">
            <p class="title"><b>{&candidate.replica_id}</b>{" "}{fate}</p>
            <p>{sentence(&candidate.why)}</p>
            if !candidate.strip.is_empty() { {strip(lookup, candidate)} }
            {candidate.factors.as_ref().zip(candidate.run.as_ref()).map(|(factors, run)| product(factors, run))}
            {candidate.remedy.as_ref().map(|remedy| advice(remedy, act))}
        </div>
    }
}

fn strip(lookup: &Lookup, candidate: &Candidate) -> Html {
    let total = lookup.request.blocks.max(1) as f64;
    let mut done = 0;
    let stretches = candidate.strip.iter().take(MOST_STRETCHES).map(|stretch| {
        let x = percent(done as f64 / total);
        done += stretch.blocks;
        // Height tells the states apart as well as colour does.
        let (y, height) = match stretch.state {
            BlockState::Matched | BlockState::Missing => ("4", "18"),
            BlockState::Stale => ("16", "6"),
            _ => ("10", "12"),
        };
        html! { <rect class={stretch.state.as_str()} {x} {y} width={percent(stretch.blocks as f64 / total)} {height} /> }
    });
    let stretches: Html = stretches.collect();
    let count = |state: &BlockState| {
        candidate
            .strip
            .iter()
            .filter(|stretch| stretch.state == *state)
            .map(|stretch| stretch.blocks)
            .sum::<usize>()
    };
    let matched = count(&BlockState::Matched);
    let words = |state: &BlockState| {
        if *state == BlockState::Stranded { "held past the break" } else { state.as_str() }
    };
    let legend = BlockState::ALL.iter().filter(|state| count(state) > 0);
    let at_break = percent(matched as f64 / total);
    html! {
        <div class="strip">
            <svg height={if lookup.request.segments.is_empty() { "26" } else { "42" }} role="img"
                aria-label={format!("{} of {} matched", grouped(matched), counted(lookup.request.blocks, "block"))}>
                <rect class="missing" y="4" width="100%" height="18" />
                {stretches}
                {segment_labels(&lookup.request.segments)}
                if matched < lookup.request.blocks { <line class="break" x1={at_break.clone()} x2={at_break} y1="0" y2="26" /> }
            </svg>
            <ul class="legend">
                {for legend.map(|state| html! { <li><i class={state.as_str()} />{format!("{} {}", grouped(count(state)), words(state))}</li> })}
                if matched < lookup.request.blocks {
                    <li><i class="break" />{format!("chain breaks at block {} of {}", grouped(matched + 1), grouped(lookup.request.blocks))}</li>
                }
            </ul>
        </div>
    }
}

/// The first and last names keep to the ends, where they have room even if their segments are thin.
fn segment_labels(segments: &[Segment]) -> Html {
    let total: f64 = segments.iter().map(|segment| f64::from(segment.tokens)).sum();
    let mut end = 0.0;
    let labels = segments.iter().take(MOST_SEGMENTS).enumerate().map(|(at, segment)| {
        let start = end;
        end += f64::from(segment.tokens) / total;
        let middle = (start + end) / 2.0;
        let place = match at {
            0 => Some((0.0, "start")),
            _ if at + 1 == segments.len() => Some((1.0, "end")),
            _ => (end - start > 0.12 && (0.2..0.8).contains(&middle)).then_some((middle, "middle")),
        };
        html! {
            <g>
                <title>{format!("{}: {}", segment.name, counted(segment.tokens, "token"))}</title>
                if at > 0 { <line class="boundary" x1={percent(start)} x2={percent(start)} y1="4" y2="28" /> }
                if let Some((x, anchor)) = place { <text x={percent(x)} y="39" text-anchor={anchor}>{&segment.name}</text> }
            </g>
        }
    });
    labels.collect()
}

fn product(factors: &ScoreFactors, run: &MatchedRun) -> Html {
    let terms = [
        ("", grouped(factors.matched_tokens), "tokens", counted(run.blocks, "block")),
        ("×", rounded(factors.freshness), "freshness", format!("{} old", run.age)),
        ("×", rounded(factors.pressure_factor), "pressure", format!("load {}", rounded(run.pressure))),
        (
            "×",
            rounded(factors.slo_bias),
            "SLO bias",
            if factors.slo_bias > 1.0 { "tight" } else { "not tight" }.to_owned(),
        ),
        (
            "×",
            rounded(factors.distinguishing),
            "distinguishing",
            format!("{} of {} hold it", run.matching, run.serving),
        ),
        (
            "=",
            rounded(run.score),
            "score",
            format!("tier {}", run.tier.as_str().trim_start_matches("CACHE_TIER_")),
        ),
    ];
    let term = |(sign, value, name, source): (&'static str, String, &'static str, String)| {
        html! { <li><span class="sign">{sign}</span><span class="term"><b>{value}</b><span>{name}</span><span class="aside">{source}</span></span></li> }
    };
    html! { <ol class="product" aria-label="The score">{for terms.into_iter().map(term)}</ol> }
}

fn advice(remedy: &Remedy, act: &Act) -> Html {
    let edit = || {
        Some(Edit::Policy(
            remedy.policy.clone()?,
            Field::find(remedy.field.as_ref()?)?,
            remedy.value.as_ref()?.to_string(),
        ))
    };
    html! { <div class="remedy"><p>{rich(&remedy.text)}</p>{edit().map(|edit| button("Apply", "primary", act, Action::Edit(edit)))}</div> }
}
