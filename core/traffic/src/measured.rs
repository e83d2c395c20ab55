//! What a row says of how its request really fared.

use cpol_base::time_unit::TimeUnit;

use crate::time::{Time, is_like_a_date};
use crate::trace::Row;

/// A typical time to first token is under this many seconds, and over this many milliseconds.
const LEAST_MILLIS: f32 = 30.0;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Latency {
    Micros(f32),
    /// Its unit is settled over all the rows.
    Bare(f32),
}

impl Latency {
    /// From the value at `path`: a date after `arrival`, or a number in the unit that the key ends
    /// in.
    pub(crate) fn read(path: &str, text: &str, arrival: Option<Time>) -> Option<Self> {
        if is_like_a_date(text) {
            let nanos = Time::parse(text)?.date()?.0 - arrival?.date()?.0;
            return (nanos > 0).then_some(Self::Micros(nanos as f32 / 1e3));
        }
        let number: f32 = text
            .parse()
            .ok()
            .filter(|it| (f32::MIN_POSITIVE..1e13).contains(it))?;
        let units = [
            ("_us", 1.0),
            ("_ms", 1e3),
            ("Ms", 1e3),
            ("_s", 1e6),
            ("econds", 1e6),
        ];
        let unit = units.into_iter().find(|(end, _)| path.ends_with(end));
        Some(unit.map_or(Self::Bare(number), |(_, micros)| {
            Self::Micros(number * micros)
        }))
    }
}

/// As the row has it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Logged {
    pub prompt_tokens: Option<u32>,
    pub cached_tokens: Option<u32>,
    pub first_token: Option<Latency>,
}

/// How one request really fared.
#[derive(Clone, Copy, Debug)]
pub struct Measured {
    /// Of the input, as cpol counts that.
    pub cached_tokens: Option<u32>,
    pub ttft_micros: Option<u64>,
    /// The unit that the row's number was taken in, if its key names none.
    pub assumed_unit: Option<TimeUnit>,
}

/// What only all the rows of a recording can say.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Convention {
    counts_cached: bool,
    bare_unit: TimeUnit,
}

impl Convention {
    pub(crate) fn of(rows: &[Row]) -> Self {
        let bare = |row: &Row| match row.logged.first_token? {
            Latency::Bare(number) => Some(number),
            Latency::Micros(_) => None,
        };
        let numbers = || rows.iter().filter_map(bare);
        let are_large = 2 * numbers().filter(|it| *it >= LEAST_MILLIS).count() > numbers().count();
        let are_millis = are_large || numbers().all(|it| it.fract() == 0.0);
        Self {
            counts_cached: rows.iter().any(|it| it.logged.cached_tokens.is_some()),
            bare_unit: if are_millis {
                TimeUnit::Millis
            } else {
                TimeUnit::Seconds
            },
        }
    }

    pub(crate) fn measured(self, row: &Row) -> Measured {
        let Logged {
            prompt_tokens,
            cached_tokens,
            first_token,
        } = row.logged;
        // Some versions of vLLM leave out a count of 0.
        let cached = cached_tokens.or((self.counts_cached && prompt_tokens.is_some()).then_some(0));
        let (input, whole) = (
            row.input_tokens,
            prompt_tokens.unwrap_or(row.input_tokens).max(1),
        );
        let micros = |latency| match latency {
            Latency::Micros(micros) => micros,
            Latency::Bare(number) => number * (1_000_000 / self.bare_unit.per_second()) as f32,
        };
        Measured {
            cached_tokens: cached
                .map(|it| (f64::from(it) * f64::from(input) / f64::from(whole)) as u32),
            ttft_micros: first_token.map(|it| micros(it).round() as u64),
            assumed_unit: matches!(first_token, Some(Latency::Bare(_))).then_some(self.bare_unit),
        }
    }
}
