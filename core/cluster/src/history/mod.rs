//! What a server counted, step by step. Step 0 is from its start to the first point, and each
//! later one ends at the next point.

pub(crate) mod change;
pub(crate) mod engines;
pub(crate) mod samples;
mod servers;
pub(crate) mod tally;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use cpol_base::clock::Instant;
use samples::{MINUTE, Moment};
pub(crate) use servers::servers;
use tally::Tally;

pub(crate) type Steps = Range<usize>;

#[derive(Default)]
pub(crate) struct Server {
    /// Its labels, if there are several servers.
    pub name: Option<String>,
    pub points: Vec<Moment>,
    /// What each point is called, if they have no times.
    scrapes: Option<Vec<String>>,
    /// As of the first point.
    pub started: Option<Moment>,
    pub restarts: Vec<Restart>,
    /// By model and reason code.
    pub lookups: BTreeMap<String, BTreeMap<String, Tally>>,
    pub ttl_evictions: Tally,
    pub cap_evictions: Tally,
    /// By tenant.
    pub quota_evictions: BTreeMap<String, Tally>,
    /// How many there are at each point, of all models.
    pub prefixes: Tally,
    /// The files have its lookups and nothing else, so what is absent is unknown, and not 0.
    pub has_only_lookups: bool,
    /// A counter ends before the files do, with no restart, so the points end there too.
    pub is_cut_short: bool,
}

pub(crate) struct Restart {
    /// Its counts are since the restart.
    pub step: usize,
    pub fallen_counters: u64,
    /// Before and after, in seconds since 1970.
    pub start_times: Option<(u64, u64)>,
}

pub(crate) fn in_rfc3339(moment: Moment) -> Option<String> {
    Instant(i128::from(moment / 1000) * 1_000_000_000).next_second_in_rfc3339()
}

/// The date, and the time of day.
fn calendar(moment: Moment) -> (String, String) {
    let text = in_rfc3339(moment).unwrap_or_default();
    let part = |bytes: Range<usize>| text.get(bytes).unwrap_or("?").to_owned();
    (part(0..10), part(11..16))
}

pub(crate) fn in_words(moment: Moment) -> String {
    let (date, time) = calendar(moment);
    format!("{time} UTC on {date}")
}

impl Server {
    pub(crate) fn is_timed(&self) -> bool {
        self.scrapes.is_none()
    }

    /// What happened after the first point; or, if it is the only one, until then.
    pub(crate) fn judged(&self) -> Steps {
        usize::from(self.points.len() > 1)..self.points.len()
    }

    /// The lookups of one model or of all, with the reason codes that `is_wanted` takes.
    pub(crate) fn answers(&self, model: Option<&str>, is_wanted: impl Fn(&str) -> bool) -> Tally {
        let models = match model {
            Some(model) => Vec::from_iter(self.lookups.get(model)),
            None => self.lookups.values().collect(),
        };
        let codes = models
            .into_iter()
            .flatten()
            .filter(|(code, _)| is_wanted(code));
        codes
            .flat_map(|(_, it)| it.within(&(0..self.points.len())))
            .collect()
    }

    /// The busiest first. One that only wrong keys name comes last.
    pub(crate) fn models(&self) -> Vec<&str> {
        let mut all: Vec<&str> = self.lookups.keys().map(String::as_str).collect();
        all.sort_by_cached_key(|model| {
            let known = self.lookups[*model]
                .iter()
                .filter(|it| it.0 != "UNKNOWN_MODEL");
            Reverse(tally::sum(
                known.map(|it| it.1.over(&(0..self.points.len()))),
            ))
        });
        all
    }

    /// At the last of these steps that has a count.
    pub(crate) fn prefixes_after(&self, steps: &Steps) -> Option<u64> {
        self.prefixes.within(steps).next_back().map(|it| it.1)
    }

    pub(crate) fn moments(&self, steps: &Steps) -> Range<Moment> {
        let until = |step: usize| {
            self.points[..step]
                .last()
                .copied()
                .unwrap_or(Moment::MIN / 2)
        };
        until(steps.start)..until(steps.end)
    }

    pub(crate) fn length(&self, steps: &Steps) -> Moment {
        let moments = self.moments(steps);
        moments.end - moments.start
    }

    /// When it starts, in RFC 3339.
    pub(crate) fn at(&self, step: usize) -> Option<String> {
        in_rfc3339(*self.points[..step].last().filter(|_| self.is_timed())?)
    }

    /// A point, in a sentence.
    pub(crate) fn point(&self, at: usize) -> String {
        self.scrapes
            .as_ref()
            .map_or_else(|| in_words(self.points[at]), |it| it[at].clone())
    }

    /// A point, under a plot.
    pub(crate) fn label(&self, at: usize) -> String {
        let (date, time) = calendar(self.points[at]);
        match &self.scrapes {
            Some(names) => names[at].replace('`', ""),
            None if self.length(&self.judged()) < 24 * 60 * MINUTE => time,
            None => format!("{date} {time}"),
        }
    }

    /// Such as "between `a` and `b`".
    pub(crate) fn during(&self, steps: &Steps) -> String {
        let Some(first) = steps.start.checked_sub(1) else {
            return "since the server started".to_owned();
        };
        let ((date, time), last) = (calendar(self.points[first]), self.point(steps.end - 1));
        let first = if self.is_timed() && last.ends_with(&date) {
            time
        } else {
            self.point(first)
        };
        format!("between {first} and {last}")
    }

    /// When something happened that first shows in this step.
    pub(crate) fn when(&self, step: usize) -> String {
        let steps = step..step + 1;
        if self.is_timed() && self.length(&steps) <= 5 * MINUTE {
            format!("at {}", self.point(step - 1))
        } else {
            self.during(&steps)
        }
    }
}
