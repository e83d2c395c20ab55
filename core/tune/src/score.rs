//! How good a replay is, as one number.

use cpol_fleet::report::TenantSummary;
use cpol_fleet::{percent, reuse, time};

use crate::report::{Figures, Objective, Trial, TunedField};

/// Added to reuse, so that next to none is not many times as good as none.
const SLIGHT_REUSE: f64 = 0.005;

pub(crate) fn figures(totals: &TenantSummary) -> Figures {
    Figures {
        reuse: reuse(totals),
        ttft_micros: totals.ttft_micros,
    }
}

/// Above 0, and the lower the better, so that two compare as a ratio.
pub(crate) fn cost(objective: Objective, figures: Figures) -> f64 {
    match objective {
        Objective::Mean => figures.ttft_micros.mean.max(1) as f64,
        Objective::P90 => figures.ttft_micros.p90.max(1) as f64,
        Objective::Reuse => 1.0 / (figures.reuse + SLIGHT_REUSE),
    }
}

/// The measure, as a noun.
pub(crate) fn measure(objective: Objective) -> &'static str {
    match objective {
        Objective::Mean => "mean time to first token",
        Objective::P90 => "90th percentile of the time to first token",
        Objective::Reuse => "reuse",
    }
}

/// The figure that the objective is about, such as `2.04 s`.
pub(crate) fn reading(objective: Objective, figures: Figures) -> String {
    match objective {
        Objective::Mean => time(figures.ttft_micros.mean),
        Objective::P90 => time(figures.ttft_micros.p90),
        Objective::Reuse => percent(figures.reuse),
    }
}

/// Drills are about waiting, whatever the aim: a policy can reuse the most by using one pod.
pub(crate) fn judged_by(objective: Objective) -> Objective {
    match objective {
        Objective::Reuse => Objective::Mean,
        time => time,
    }
}

/// A time and the reuse, for a table's cell.
pub fn pair(objective: Objective, figures: Figures) -> String {
    let time = reading(judged_by(objective), figures);
    format!("{time}, {}", percent(figures.reuse))
}

/// What a [`pair`] holds.
pub fn pair_units(objective: Objective) -> &'static str {
    match objective {
        Objective::P90 => "p90 to first token, reuse",
        Objective::Mean | Objective::Reuse => "mean to first token, reuse",
    }
}

/// A changed field's part in the recommendation, in a few words.
pub fn share_of(objective: Objective, change: &TunedField) -> String {
    match change.without {
        _ if change.drill.is_some() => "for a drill".to_owned(),
        Some(without) => format!(
            "{:.0}% of the gain; {} without it",
            100.0 * change.share,
            reading(objective, without)
        ),
        None => String::new(),
    }
}

/// The place of the first of the best.
pub fn best_trial(objective: Objective, trials: &[Trial]) -> Option<usize> {
    let cost_of = |trial: &Trial| {
        let figures = Figures {
            reuse: trial.reuse,
            ttft_micros: trial.ttft_micros,
        };
        cost(objective, figures)
    };
    (0..trials.len()).min_by(|a, b| cost_of(&trials[*a]).total_cmp(&cost_of(&trials[*b])))
}
