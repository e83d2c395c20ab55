//! Traffic that goes on for as long as pods and the server live, and what the fleet settles to.

use std::ops::Range;

use cpol_base::limits;
use cpol_sim::{Outcome, Shortcut, Skip, Traffic};
use cpol_syntax::diagnostic::{Code, Diagnostic, Severity};
use cpol_syntax::words::{counted, grouped};
use cpol_traffic::Outlook;

use crate::report::Milestone;
use crate::study::refusal;
use crate::{Detail, Plan, Stopped, reuse, span};

const MINUTE: i64 = 60_000_000;
const HOUR: i64 = 60 * MINUTE;
pub const USUAL_HORIZON_HOURS: u64 = 168;

/// With less, hardly a conversation ends within the trace, so all would seem to last.
const LEAST_MICROS: i64 = 5 * MINUTE;
const LEAST_REQUESTS: usize = 100;

/// A request takes about as long to simulate as this many blocks.
const BLOCKS_FOR_A_REQUEST: u64 = 30;
/// A queue in which every request of a copy waits this long never empties.
const BACKLOG_MICROS: u64 = 1_000_000;

/// What a run may spend on real copies.
struct Allowance {
    blocks: u64,
    hours: i64,
    least_copies: i64,
    /// Once some must be skipped, more than this many strides gain little.
    strides: i64,
}

impl Detail {
    fn allowance(self) -> Allowance {
        let (blocks, hours, least_copies, strides) = match self {
            Self::Rough => (3_500_000, 5, 5, 5),
            _ => (18_000_000, 25, 8, 10),
        };
        Allowance {
            blocks,
            hours,
            least_copies,
            strides,
        }
    }
}

/// A scale as people type it, such as `3`, `0.5` or `2x`.
pub fn scale_in(text: &str) -> Option<f64> {
    let number = text.trim().trim_end_matches(['x', '×']).parse().ok();
    number.filter(|it: &f64| *it > 0.0 && it.is_finite())
}

/// The horizon in microseconds.
pub(crate) fn admit(outlook: Outlook, requests: usize) -> Result<i64, Stopped> {
    let refuse = |code, message, help: &str| Err(Box::new(refusal(code, message, help.to_owned())));
    let (scale, hour) = (outlook.scale.unwrap_or(1.0), HOUR as u128);
    let horizon =
        (outlook.horizon).map_or(u128::from(USUAL_HORIZON_HOURS) * hour, |it| it.as_micros());
    if scale.is_nan() || scale <= 0.0 {
        let help = "Give a number such as 2 for twice the users, or 0.5 for half of them.";
        refuse(
            Code::InvalidValue,
            format!("the scale must be above 0, and is {scale}"),
            help,
        )
    } else if scale > 1.0 && scale * requests as f64 > limits::SCALED_REQUESTS as f64 {
        let most = grouped(limits::SCALED_REQUESTS);
        let message = format!("at this scale, the traffic passes the limit of {most} requests");
        refuse(
            Code::Limit,
            message,
            "Scale a shorter stretch of it, or scale it less.",
        )
    } else if horizon > u128::from(limits::HORIZON_HOURS) * hour {
        let message = format!("the horizon passes the limit of {}h", limits::HORIZON_HOURS);
        refuse(
            Code::Limit,
            message,
            "Give the time between two restarts of the pods.",
        )
    } else {
        Ok(horizon as i64)
    }
}

impl Plan {
    fn is_too_short(&self) -> bool {
        self.sim().duration_micros() < LEAST_MICROS
            || self.sim().served().nth(LEAST_REQUESTS - 1).is_none()
    }

    /// If not, the trace is judged as it is.
    pub fn goes_on(&self) -> bool {
        let period = self.schedule.period_micros();
        // A trace of an hour or more is measured by whole copies.
        let least = if period < HOUR {
            period + MINUTE
        } else {
            2 * period
        };
        !self.is_too_short() && self.horizon_micros >= least
    }

    /// What is measured of traffic that goes on.
    pub(crate) fn last_stretch(&self) -> Range<i64> {
        let (period, horizon) = (self.schedule.period_micros(), self.horizon_micros);
        match period {
            ..HOUR => (horizon - HOUR).max(0)..horizon,
            _ => (horizon / period - 1) * period..horizon / period * period,
        }
    }

    /// A sentence on which stretch the settled figures are of.
    pub fn stretch(&self) -> String {
        let (length, horizon) = (
            span(self.sim().duration_micros()),
            span(self.horizon_micros),
        );
        if self.goes_on() {
            let last = self.last_stretch();
            format!(
                "Figures are settled ones: those of the last {} of {horizon} between restarts, \
                 with the traffic going on as in its {length}.",
                span(last.end - last.start)
            )
        } else if self.is_too_short() {
            format!(
                "The trace is too short to stand for its traffic, so its {length} are judged as \
                 they are, from an empty index."
            )
        } else {
            format!("The trace's {length} fill the horizon of {horizon}, so it is judged as it is.")
        }
    }

    pub fn short_trace(&self) -> Option<Diagnostic> {
        let message = format!(
            "the trace has {} in {}, too short to stand for its traffic, so it is judged as it is",
            counted(self.sim().served().count(), "request"),
            span(self.sim().duration_micros()),
        );
        let help = format!(
            "A gain here may not last. Settled figures take {LEAST_REQUESTS} requests and {} at \
             least; an hour is better.",
            span(LEAST_MICROS)
        );
        let mut note = refusal(Code::ShortTrace, message, help);
        note.severity = Severity::Note;
        self.is_too_short().then_some(note)
    }

    /// Continues the traffic to the horizon, and skips the copies that it cannot afford.
    pub(crate) fn go_on(&mut self, detail: Detail) {
        let (period, count) = (self.schedule.period_micros(), self.schedule.count());
        let (allowance, mut last) = (detail.allowance(), self.last_stretch());
        let whole = last.end / period;
        let cost = self.blocks() + BLOCKS_FOR_A_REQUEST * count as u64;
        let affordable = ((allowance.blocks / cost) as i64)
            .min(allowance.hours * HOUR / period)
            .max(allowance.least_copies);
        // So many copies run on end: about an hour of them.
        self.stride = ((HOUR + period / 2) / period).clamp(1, affordable / 5) as usize;
        let mut skips = Vec::new();
        if whole > affordable {
            let stride = self.stride as i64;
            let strides = allowance.strides.min(affordable / stride);
            let (ends, skipped) = ((strides / 3).max(2), whole - strides * stride);
            let count = strides - 2 * ends + 1;
            let skip = |at: i64| Skip {
                after: ((ends + at) * stride) as usize,
                copies: skipped * (at + 1) / count - skipped * at / count,
            };
            skips.extend((0..count).map(skip).filter(|it| it.copies > 0));
            // The engines need a while to get used to the index that the last skip leaves.
            let earliest = ((strides - ends) * stride) * period + stride * period / 2;
            last = (last.start - skipped * period).max(earliest)..last.end - skipped * period;
        }
        for change in &mut self.roster.changes {
            for skip in &skips {
                let start = skip.after as i64 * period;
                change.micros -= (change.micros - start).clamp(0, skip.copies * period);
            }
        }
        self.schedule.go_on_until(last.end);
        let earlier = self
            .sim()
            .served()
            .take_while(|(_, it)| it.micros < last.start);
        let first_counted = earlier.last().map_or(0, |(at, _)| at + 1);
        self.shortcut = Shortcut {
            period_micros: period,
            requests_in_a_copy: count,
            skips,
            first_counted,
        };
    }

    /// How many copies have passed, the skipped ones too, when so many have run.
    fn copies_passed(&self, run: usize) -> i64 {
        let skips = self.shortcut.skips.iter().filter(|it| it.after < run);
        run as i64 + skips.map(|it| it.copies).sum::<i64>()
    }

    /// A queue that never empties grows through the skipped copies as it does around them.
    pub(crate) fn add_skipped_waits(&self, outcome: &mut Outcome) {
        let (sim, each) = (self.sim(), self.shortcut.requests_in_a_copy);
        let pod_of = |outcome: &Outcome, at: usize| {
            (self.schedule.request(at).tenant, outcome.fates[at].replica)
        };
        // For each pod, the least and the mean wait in a copy.
        let waits = |copy: usize| {
            let mut all = std::collections::BTreeMap::<_, Vec<u64>>::new();
            for (at, _) in sim.served_among(copy * each..(copy + 1) * each) {
                all.entry(pod_of(outcome, at))
                    .or_default()
                    .push(outcome.fates[at].wait_micros);
            }
            move |pod| {
                let waits = all.get(&pod)?;
                Some((
                    *waits.iter().min()?,
                    waits.iter().sum::<u64>() / waits.len() as u64,
                ))
            }
        };
        let mut additions = Vec::new();
        for skip in &self.shortcut.skips {
            let (before, after) = (waits(skip.after - 1), waits(skip.after));
            let last = waits(self.schedule.count() / each - 1);
            for (tenant, logs) in outcome.replicas.iter().enumerate() {
                for pod in (0..logs.len() as u32).map(|replica| (tenant, replica)) {
                    if let (Some(before), Some(after), Some(last)) =
                        (before(pod), after(pod), last(pod))
                        && before.0.min(after.0).min(last.0) > BACKLOG_MICROS
                    {
                        let growth = after.1.saturating_sub(before.1);
                        additions.push((pod, skip.after * each, growth * skip.copies as u64));
                    }
                }
            }
        }
        additions.sort_unstable();
        for (at, _) in sim.served_among(0..self.schedule.count()) {
            let pod = pod_of(outcome, at);
            let its = &additions[additions.partition_point(|it| it.0 < pod)..];
            let due = its.iter().take_while(|it| it.0 == pod && it.1 <= at);
            let (micros, fate) = (due.map(|it| it.2).sum::<u64>(), &mut outcome.fates[at]);
            fate.wait_micros += micros;
            fate.ttft_micros += micros;
        }
    }

    /// The Replay's tenant, from the first stride to what is measured.
    pub(crate) fn course(&self, outcome: &Outcome) -> Vec<Milestone> {
        let (sim, own) = (self.sim(), self.own_tenant());
        let Shortcut {
            period_micros,
            requests_in_a_copy: each,
            first_counted,
            ..
        } = self.shortcut;
        let milestone = |requests: Range<usize>, end_micros: i64| {
            let requests = sim
                .served_among(requests)
                .filter(|(_, it)| own.is_none_or(|own| own == it.tenant));
            let totals = self.totals(outcome, requests.map(|(at, _)| at));
            Milestone {
                end_seconds: end_micros as f64 / 1e6,
                reuse: reuse(&totals),
                ttft_micros: totals.ttft_micros,
            }
        };
        let ends = (1..).map(|strides| strides * self.stride);
        let mut course: Vec<_> = ends
            .take_while(|end| {
                (end - self.stride) * each < first_counted && end * each < self.schedule.count()
            })
            .map(|end| {
                milestone(
                    (end - self.stride) * each..end * each,
                    self.copies_passed(end) * period_micros,
                )
            })
            .collect();
        let end = if each == 0 {
            sim.duration_micros()
        } else {
            self.horizon_micros
        };
        // One that ends within the last stretch would only repeat it.
        course.pop_if(|it| {
            first_counted > self.stride * each && it.end_seconds * 1e6 > (end - HOUR / 2) as f64
        });
        course.push(milestone(first_counted..self.schedule.count(), end));
        course
    }
}
