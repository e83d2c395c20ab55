//! What one replica has for each block of the request.

use cpol_explain::report::{BlockState, Candidate, RequestFacts, Segment};
use cpol_syntax::words::{counted, grouped};
use yew::prelude::*;

use crate::widgets::percent;

const MOST_STRETCHES: usize = 400;
const MOST_SEGMENTS: usize = 24;

pub(super) fn strip(request: &RequestFacts, candidate: &Candidate) -> Html {
    let total = request.blocks.max(1) as f64;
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
        let width = percent(stretch.blocks as f64 / total);
        html! { <rect class={stretch.state.as_str()} {x} {y} {width} {height} /> }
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
        if *state == BlockState::Stranded {
            "held past the break"
        } else {
            state.as_str()
        }
    };
    let legend = BlockState::ALL.iter().filter(|state| count(state) > 0);
    let at_break = percent(matched as f64 / total);
    let is_broken = matched < request.blocks;
    let label = format!(
        "{} of {} matched",
        grouped(matched),
        counted(request.blocks, "block")
    );
    let height = if request.segments.is_empty() {
        "26"
    } else {
        "42"
    };
    html! {
        <div class="strip">
            <svg {height} role="img" aria-label={label}>
                <rect class="missing" y="4" width="100%" height="18" />
                {stretches}
                {segment_labels(&request.segments)}
                if is_broken {
                    <line class="break" x1={at_break.clone()} x2={at_break} y1="0" y2="26" />
                }
            </svg>
            <ul class="legend">
                for state in legend {
                    <li><i class={state.as_str()} />{grouped(count(state))}{" "}{words(state)}</li>
                }
                if candidate.strip.len() > MOST_STRETCHES {
                    <li>{"only the first "}{MOST_STRETCHES}{" stretches are drawn"}</li>
                }
                if is_broken {
                    <li>
                        <i class="break" />{"chain breaks at block "}{grouped(matched + 1)}
                        {" of "}{grouped(request.blocks)}
                    </li>
                }
            </ul>
        </div>
    }
}

/// The first and last names keep to the ends, where they have room even if their segments are thin.
fn segment_labels(segments: &[Segment]) -> Html {
    let total: f64 = segments
        .iter()
        .map(|segment| f64::from(segment.tokens))
        .sum();
    let mut end = 0.0;
    let labels = segments.iter().take(MOST_SEGMENTS).enumerate().map(|(at, segment)| {
        let start = end;
        end += f64::from(segment.tokens) / total;
        let middle = f64::midpoint(start, end);
        let place = match at {
            0 => Some((0.0, "start")),
            _ if at + 1 == segments.len() => Some((1.0, "end")),
            _ => (end - start > 0.12 && (0.2..0.8).contains(&middle)).then_some((middle, "middle")),
        };
        html! {
            <g>
                <title>{format!("{}: {}", segment.name, counted(segment.tokens, "token"))}</title>
                if at > 0 {
                    <line class="boundary" x1={percent(start)} x2={percent(start)} y1="4" y2="28" />
                }
                if let Some((x, anchor)) = place {
                    <text x={percent(x)} y="39" text-anchor={anchor}>{&segment.name}</text>
                }
            </g>
        }
    });
    labels.collect()
}
