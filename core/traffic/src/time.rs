//! A row's timestamp, kept exactly until its unit is known.

use std::ops::Range;

use cpol_base::clock::Instant;
use cpol_base::time_unit::TimeUnit;

/// From the start of 2015 to the end of 2100, in seconds since 1970.
const PLAUSIBLE_DATES: Range<f64> = 1_420_070_400.0..4_133_980_800.0;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Time {
    Whole(i64),
    Fraction(f64),
    /// Microseconds since 1970.
    Date(i64),
}

impl Time {
    /// A number, or RFC 3339 with `T` or a space, which is UTC if it has no zone.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        if let Ok(whole) = text.parse() {
            return Some(Self::Whole(whole));
        }
        if let Ok(number) = text.parse::<f64>() {
            return number.is_finite().then_some(Self::Fraction(number));
        }
        let text = text.replacen(' ', "T", 1);
        let date = Instant::parse_rfc3339(&text).or_else(|| Instant::parse_rfc3339(&(text + "Z")));
        Some(Self::Date((date?.0 + 500).div_euclid(1_000) as i64))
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
