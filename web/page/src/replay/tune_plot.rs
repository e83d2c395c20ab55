//! A tuning's trials, as reuse against time to first token.

use cpol_fleet::{percent, time};
use cpol_model::replay::{TuneMessage, Tuning};
use cpol_tune::report::{Objective, Trial};
use cpol_ui::widgets::{self, send};
use yew::prelude::*;

use super::plot::{as_percent, ceiling};
use super::tune_trials::{described, micros};

/// A policy that sends all to one pod would flatten the rest, so those that are more than so many
/// times as slow as the fastest sit on the top edge.
const TALLEST: f64 = 2.0;

struct Frame {
    most_reuse: f64,
    times: (f64, f64),
    is_cut: bool,
}

impl Frame {
    fn around(points: &[(f64, u64)]) -> Self {
        let times = || points.iter().map(|(_, micros)| *micros as f64);
        let (least, most) = (
            times().fold(f64::MAX, f64::min),
            times().fold(1.0, f64::max),
        );
        Self {
            most_reuse: ceiling(points.iter().map(|(reuse, _)| *reuse).fold(0.01, f64::max))
                .min(1.0),
            times: (0.95 * least, (1.05 * most).min(TALLEST * least).max(1.0)),
            is_cut: most > TALLEST * least,
        }
    }

    fn place(&self, (reuse, micros): (f64, u64)) -> (String, String) {
        let (low, high) = self.times;
        let height = ((micros as f64 - low) / (high - low)).min(1.0);
        (
            widgets::percent(reuse / self.most_reuse),
            widgets::percent(1.0 - height),
        )
    }
}

pub(super) fn plot(tuning: &Tuning, to: &Callback<TuneMessage>) -> Html {
    let objective = tuning.objective();
    let point = |trial: &Trial| (trial.reuse, micros(objective, trial.ttft_micros));
    let round_robin = tuning
        .round_robin
        .map(|(reuse, ttft)| (reuse, micros(objective, ttft)));
    let all: Vec<_> = tuning.trials.iter().map(point).chain(round_robin).collect();
    let (frame, best, selected) = (Frame::around(&all), tuning.best(), tuning.selected());
    let readings = |(reuse, micros)| format!("{}, {} reused", time(micros), percent(reuse));
    let dot = |at: usize| {
        let trial = &tuning.trials[at];
        let (cx, cy) = frame.place(point(trial));
        let (tone, r) = match at {
            _ if Some(at) == best => ("hit", "6"),
            _ if trial.changes.is_empty() => ("guess", "6"),
            _ => ("none", "4"),
        };
        let class = classes!(tone, trial.rough.then_some("rough"));
        html! {
            <circle key={at} {class} {cx} {cy} {r} data-trial={at.to_string()}
                onclick={send(to, TuneMessage::Select(at))}>
                <title>{described(trial)}{"\n"}{readings(point(trial))}</title>
            </circle>
        }
    };
    // The marked ones are drawn last, to lie on top.
    let mut order: Vec<usize> = (0..tuning.trials.len()).rev().collect();
    order.sort_by_key(|at| (Some(*at) == best, tuning.trials[*at].changes.is_empty()));
    let ring = selected.map(|at| frame.place(all[at]));
    let title = match objective {
        Objective::P90 => "90th percentile of the time to first token, against reuse",
        _ => "Mean time to first token, against reuse",
    };
    let (low, high) = frame.times;
    let top = time(high as u64) + if frame.is_cut { "+" } else { "" };
    html! {
        <figure class="plot scatter">
            <figcaption>{title}</figcaption>
            <div class="y-axis" aria-hidden="true">
                <span>{top}</span>
                for tick in [low.midpoint(high), low] { <span>{time(tick as u64)}</span> }
            </div>
            <svg role="img" aria-label="Trials">
                for y in ["0%", "50%", "100%"] {
                    <line class="grid" x1="0" x2="100%" y1={y} y2={y} />
                }
                if let Some((_, y)) = round_robin.map(|it| frame.place(it)) {
                    <line class="level" x1="0" x2="100%" y1={y.clone()} y2={y} />
                }
                <g>{for order.into_iter().map(dot)}</g>
                if let Some((cx, cy)) = ring { <circle class="ring" {cx} {cy} r="10" /> }
            </svg>
            <div class="x-axis" aria-hidden="true">
                for share in [0.0, 0.5, 1.0] { <span>{as_percent(share * frame.most_reuse)}</span> }
            </div>
            {legend(tuning, round_robin.map(readings))}
        </figure>
    }
}

fn legend(tuning: &Tuning, round_robin: Option<String>) -> Html {
    let best = if tuning.tuned.is_some() {
        "recommended"
    } else {
        "best so far"
    };
    html! {
        <ul class="legend">
            <li><i class="hit" />{best}</li>
            <li><i class="guess" />{"current"}</li>
            <li><i class="none" />{"trial"}</li>
            if tuning.trials.iter().any(|it| it.rough) {
                <li><i class="none rough" />{"rough trial"}</li>
            }
            if let Some(readings) = round_robin {
                <li><i class="ideal line" />{"round-robin: "}{readings}</li>
            }
        </ul>
    }
}
