//! A row's timestamp, kept exactly until its unit is known.

use std::cmp::Ordering;
use std::ops::Range;

use cpol_base::clock::Instant;
use cpol_base::time_unit::TimeUnit;
use jiff::Timestamp;
use jiff::tz::TimeZone;

/// From the start of 2015 to the end of 2100, in seconds since 1970.
const PLAUSIBLE_DATES: Range<f64> = 1_420_070_400.0..4_133_980_800.0;
/// A 0 stands for any digit.
const DAY: &str = "0000-00-00";

#[derive(Clone, Copy, Debug)]
pub(crate) enum Time {
    Whole(i64),
    Fraction(f64),
    /// Microseconds since 1970.
    Date(i64),
}

impl Default for Time {
    fn default() -> Self {
        Self::Whole(0)
    }
}

impl Time {
    /// A number, or ISO 8601, which is UTC if it has no zone.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        if let Ok(whole) = text.parse() {
            return Some(Self::Whole(whole));
        }
        if let Ok(number) = text.parse::<f64>() {
            return number.is_finite().then_some(Self::Fraction(number));
        }
        let text = Some(text.trim_end_matches(" UTC")).filter(|it| it.len() > DAY.len())?;
        let in_utc = || TimeZone::UTC.to_timestamp(text.parse().ok()?).ok();
        let date: Timestamp = text.parse().ok().or_else(in_utc)?;
        Some(Self::Date(
            (date.as_nanosecond() + 500).div_euclid(1_000) as i64
        ))
    }

    pub(crate) fn number(self) -> Option<f64> {
        match self {
            Self::Whole(whole) => Some(whole as f64),
            Self::Fraction(number) => Some(number),
            Self::Date(_) => None,
        }
    }

    /// When it is, if it is text or a number that is a plausible date.
    pub(crate) fn date(self) -> Option<Instant> {
        let unit = self.number().map_or(Some(TimeUnit::Micros), unit_as_date)?;
        Some(Instant::from_micros(self.micros(unit)))
    }

    /// For sorting times whose unit is not settled.
    pub(crate) fn order(self) -> Instant {
        self.date()
            .unwrap_or(Instant(self.micros(TimeUnit::Millis).into()))
    }

    /// To the nearest. One that no clock could show saturates.
    pub(crate) fn micros(self, unit: TimeUnit) -> i64 {
        match (self, unit) {
            (Self::Date(micros), _) => micros,
            (Self::Whole(nanos), TimeUnit::Nanos) => nanos.saturating_add(500).div_euclid(1_000),
            (Self::Whole(whole), _) => whole.saturating_mul(1_000_000 / unit.per_second()),
            (Self::Fraction(number), _) => {
                (number * (1e6 / unit.per_second() as f64)).round() as i64
            }
        }
    }
}

/// The unit in which `number` is a plausible date. At most one is.
pub(crate) fn unit_as_date(number: f64) -> Option<TimeUnit> {
    let is_date = |unit: &TimeUnit| PLAUSIBLE_DATES.contains(&(number / unit.per_second() as f64));
    TimeUnit::ALL.iter().copied().find(is_date)
}

/// Whether it looks like a date with a time, as text or as a number.
pub(crate) fn is_like_a_date(text: &str) -> bool {
    let shape = text
        .bytes()
        .map(|it| if it.is_ascii_digit() { b'0' } else { it });
    (text.len() > DAY.len() && shape.take(DAY.len()).eq(DAY.bytes()))
        || text.parse().ok().and_then(unit_as_date).is_some()
}

/// The places of the times that are far from the others: a few that lie past a long silence, and
/// any that is no date where `most_are_dates`.
pub(crate) fn strays(micros: &[i64], most_are_dates: bool) -> Vec<usize> {
    const DAY_MICROS: i64 = 86_400_000_000;
    let is_sound = |it: &i64| !most_are_dates || PLAUSIBLE_DATES.contains(&(*it as f64 / 1e6));
    let mut sound: Vec<i64> = micros.iter().copied().filter(is_sound).collect();
    sound.sort_unstable();
    let Some(last) = sound.len().checked_sub(1) else {
        return Vec::new();
    };
    let (quarter, few) = (sound.len() / 4, sound.len().div_ceil(100));
    let middle = sound[last - quarter].saturating_sub(sound[quarter]);
    let silence = middle.saturating_mul(10).max(DAY_MICROS);
    let follows_silence = |at: &usize| sound[*at].saturating_sub(sound[at - 1]) > silence;
    let first = (1..=few.min(quarter)).rfind(follows_silence).unwrap_or(0);
    let end = (sound.len() - few.min(quarter)..=last).find(follows_silence);
    let near = sound[first]..=sound[end.map_or(last, |end| end - 1)];
    (0..micros.len())
        .filter(|at| !near.contains(&micros[*at]))
        .collect()
}

/// Whether they go up and down from row to row, or never move, as no clock does.
pub(crate) fn are_like_durations(numbers: &[f64]) -> bool {
    const FEWEST: usize = 4;
    let steps = |way| (numbers.windows(2)).filter(move |it| it[0].total_cmp(&it[1]) == way);
    let [rises, falls] = [Ordering::Less, Ordering::Greater].map(|way| steps(way).count());
    numbers.len() >= FEWEST && (rises + falls == 0 || 4 * rises.min(falls) >= numbers.len())
}
