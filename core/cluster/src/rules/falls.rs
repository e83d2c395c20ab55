//! When `PREFIX_MATCH` lost its share of one model's lookups.

use cpol_server::lookup::ReasonCode;

use crate::history::change::{Stretch, joined, stretches};
use crate::history::samples::MINUTE;
use crate::history::tally::Tally;
use crate::history::{Server, Steps};

/// Shares that are closer than this are alike, whatever their ratio.
const LEAST_DIFFERENCE: f64 = 0.02;
const DAY: i64 = 24 * 60 * MINUTE;

pub(super) struct Fall<'a> {
    pub model: &'a str,
    pub before: Stretch,
    pub after: Stretch,
    pub has_recovered: bool,
    /// The same hours of another day were as low.
    pub is_daily: bool,
}

impl Fall<'_> {
    /// The first that is not as before, which may be too mixed to be part of `after`.
    pub(super) fn step(&self) -> usize {
        self.before.steps.end
    }

    /// The share was already low at the first point, for all that can be told.
    pub(super) fn is_from_totals(&self) -> bool {
        self.before.steps.start == 0
    }

    pub(super) fn lost_matches(&self) -> u64 {
        ((self.before.share() - self.after.share()) * self.after.whole as f64) as u64
    }
}

/// By over a quarter.
fn is_lower(one: &Stretch, other: &Stretch) -> bool {
    one.is_below(other, 4) && other.share() - one.share() >= LEAST_DIFFERENCE
}

fn are_alike(one: &Stretch, other: &Stretch) -> bool {
    !is_lower(one, other) && !is_lower(other, one)
}

pub(super) fn is_brief(server: &Server, steps: &Steps) -> bool {
    server.is_timed() && server.length(steps) < 5 * MINUTE
}

/// Without blips, and without the step in which a fall happened, which is partly before it.
fn levels(server: &Server, stretches: Vec<Stretch>) -> Vec<Stretch> {
    let all = joined(stretches, are_alike);
    let is_passing = |at: usize| match at.checked_sub(1).and_then(|it| all.get(it..it + 3)) {
        Some([before, it, after]) => {
            is_brief(server, &it.steps)
                || (it.steps.len() == 1 && is_lower(it, before) && is_lower(after, it))
        }
        _ => false,
    };
    let lasting = (0..all.len()).filter(|at| !is_passing(*at));
    joined(lasting.map(|at| all[at].clone()), are_alike)
}

fn recurs(
    server: &Server,
    (matches, all): (&Tally, &Tally),
    low: &Stretch,
    has_recovered: bool,
) -> bool {
    let (moments, known) = (server.moments(&low.steps), server.moments(&server.judged()));
    let step = |moment| server.points.partition_point(|it| *it <= moment);
    let is_low_after = |shift: i64| {
        let (start, end) = (moments.start + shift, moments.end + shift);
        let other = Stretch::of(matches, all, step(start.max(known.start))..step(end));
        other.whole > low.whole / 4
            && known.contains(&start.midpoint(end))
            && are_alike(low, &other)
    };
    let is_part_of_a_day = server.is_timed() && server.length(&low.steps) < DAY * 3 / 4;
    is_part_of_a_day && (is_low_after(-DAY) || (has_recovered && is_low_after(DAY)))
}

pub(super) fn of<'a>(server: &Server, model: &'a str) -> Vec<Fall<'a>> {
    let matches = server.answers(Some(model), |it| it == ReasonCode::PrefixMatch.as_str());
    let all = server.answers(Some(model), |_| true);
    let (stretches, least) = stretches(&matches, &all, &(1..server.points.len()));
    let mut levels = levels(server, stretches);
    levels.insert(0, Stretch::of(&matches, &all, 0..1));
    let fall = |at: usize| {
        let (before, after) = (&levels[at - 1], &levels[at]);
        // The end of a good spell is no fall.
        let is_as_usual = at > 2 && {
            let usual = &levels[at - 2];
            usual.steps.len() > before.steps.len() && !is_lower(after, usual)
        };
        let has_recovered = levels
            .get(at + 1)
            .is_some_and(|next| !is_lower(next, before));
        (is_lower(after, before) && before.contrast(after) >= least && !is_as_usual).then(|| Fall {
            model,
            before: before.clone(),
            after: after.clone(),
            has_recovered,
            is_daily: recurs(server, (&matches, &all), after, has_recovered),
        })
    };
    (1..levels.len()).filter_map(fall).collect()
}
