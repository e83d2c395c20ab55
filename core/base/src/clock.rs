//! Durations in Go's syntax, and instants.

use std::fmt;
use std::ops::{Add, Sub};

use serde::{Deserialize, Serialize};
use time::format_description::well_known::Rfc3339;

/// Nanoseconds, with the range of Go's `time.Duration`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Duration(pub i64);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DurationError {
    Malformed,
    MissingUnit,
    UnknownUnit(String),
    TooLong,
}

impl Duration {
    pub const ZERO: Self = Self(0);
    pub const MILLISECOND: Self = Self(1_000_000);
    pub const SECOND: Self = Self(1_000_000_000);

    pub const fn seconds(seconds: i64) -> Self {
        Self(seconds.saturating_mul(Self::SECOND.0))
    }

    pub const fn millis(millis: i64) -> Self {
        Self(millis.saturating_mul(Self::MILLISECOND.0))
    }

    /// As [`Self::parse`], for one that cannot be negative, as the standard library has it.
    pub fn length(text: &str) -> Option<std::time::Duration> {
        let nanos = Self::parse(text.trim()).ok()?.0;
        Some(std::time::Duration::from_nanos(nanos.try_into().ok()?))
    }

    /// Accepts what `time.ParseDuration` accepts, and rounds fractions as it does.
    pub fn parse(text: &str) -> Result<Self, DurationError> {
        let mut rest = text.strip_prefix(['-', '+']).unwrap_or(text);
        if rest == "0" {
            return Ok(Self::ZERO);
        }
        let mut total = 0i128;
        loop {
            let (nanos, after) = term(rest)?;
            total += nanos;
            rest = after;
            if rest.is_empty() {
                break;
            }
        }
        let signed = if text.starts_with('-') { -total } else { total };
        i64::try_from(signed)
            .map(Self)
            .map_err(|_| DurationError::TooLong)
    }
}

/// Reads one number with its unit.
fn term(text: &str) -> Result<(i128, &str), DurationError> {
    let (whole, rest) = digits(text);
    let (fraction, rest) = rest.strip_prefix('.').map_or(("", rest), digits);
    if whole.is_empty() && fraction.is_empty() {
        return Err(DurationError::Malformed);
    }
    let (unit, rest) = rest.split_at(
        rest.find(|c: char| c == '.' || c.is_ascii_digit())
            .unwrap_or(rest.len()),
    );
    let unit: u64 = match unit {
        "ns" => 1,
        "us" | "\u{b5}s" | "\u{3bc}s" => 1_000,
        "ms" => 1_000_000,
        "s" => 1_000_000_000,
        "m" => 60_000_000_000,
        "h" => 3_600_000_000_000,
        "" => return Err(DurationError::MissingUnit),
        other => return Err(DurationError::UnknownUnit(other.to_owned())),
    };
    let whole = if whole.is_empty() {
        0
    } else {
        whole.parse::<u64>().map_err(|_| DurationError::TooLong)?
    };
    let (mut numerator, mut scale) = (0u64, 1f64);
    for digit in fraction.bytes() {
        let next = u128::from(numerator) * 10 + u128::from(digit - b'0');
        if next > 1 << 63 {
            break;
        }
        (numerator, scale) = (next as u64, scale * 10.0);
    }
    let nanos =
        i128::from(whole) * i128::from(unit) + (numerator as f64 * (unit as f64 / scale)) as i128;
    if nanos > 1 << 63 {
        Err(DurationError::TooLong)
    } else {
        Ok((nanos, rest))
    }
}

fn digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// Go's syntax without its zero terms: `2h`, not `2h0m0s`.
impl fmt::Display for Duration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let decimal = |value: u64, places: usize| {
            let unit = 10u64.pow(places as u32);
            let digits = format!("{}.{:0places$}", value / unit, value % unit);
            digits
                .trim_end_matches('0')
                .trim_end_matches('.')
                .to_owned()
        };
        let nanos = self.0.unsigned_abs();
        f.write_str(if self.0 < 0 { "-" } else { "" })?;
        match nanos {
            0 => return f.write_str("0s"),
            1..1_000 => return write!(f, "{nanos}ns"),
            1_000..1_000_000 => return write!(f, "{}us", decimal(nanos, 3)),
            1_000_000..1_000_000_000 => return write!(f, "{}ms", decimal(nanos, 6)),
            _ => {}
        }
        let (minutes, rest) = (nanos / 60_000_000_000, nanos % 60_000_000_000);
        for (count, unit) in [(minutes / 60, 'h'), (minutes % 60, 'm')] {
            if count > 0 {
                write!(f, "{count}{unit}")?;
            }
        }
        if rest > 0 {
            write!(f, "{}s", decimal(rest, 9))
        } else {
            Ok(())
        }
    }
}

/// Nanoseconds since 1970. Wider than a duration, because a message may carry any 64-bit
/// microsecond count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Instant(pub i128);

impl Instant {
    /// 2026-01-01T00:00:00Z
    pub const DEFAULT_START: Self = Self::from_micros(1_767_225_600_000_000);
    /// The first instant after [`crate::limits::LAST_YEAR`].
    pub const END_OF_TIME: Self = Self::from_micros(7_289_654_400_000_000);

    pub const fn from_micros(micros: i64) -> Self {
        Self(micros as i128 * 1_000)
    }

    /// Rounded up to a whole second. `None` if no clock may get there.
    pub fn next_second_in_rfc3339(self) -> Option<String> {
        let seconds = (self.0 + 999_999_999).div_euclid(1_000_000_000);
        let time = time::UtcDateTime::from_unix_timestamp(seconds as i64).ok()?;
        (time.year() <= crate::limits::LAST_YEAR).then(|| time.format(&Rfc3339).ok())?
    }

    pub fn parse_rfc3339(text: &str) -> Option<Self> {
        let parsed = time::OffsetDateTime::parse(text, &Rfc3339).ok()?;
        Some(Self(parsed.unix_timestamp_nanos()))
    }
}

impl Add<Duration> for Instant {
    type Output = Self;
    fn add(self, duration: Duration) -> Self {
        Self(self.0 + i128::from(duration.0))
    }
}

impl Sub<Duration> for Instant {
    type Output = Self;
    fn sub(self, duration: Duration) -> Self {
        Self(self.0 - i128::from(duration.0))
    }
}

/// Saturates, like Go's `Time.Sub`.
impl Sub for Instant {
    type Output = Duration;
    fn sub(self, earlier: Self) -> Duration {
        Duration((self.0 - earlier.0).clamp(i64::MIN.into(), i64::MAX.into()) as i64)
    }
}

/// The instants `start + k × interval`, for a positive interval.
#[derive(Clone, Copy, Debug)]
pub struct Ticks {
    pub start: Instant,
    pub interval: Duration,
}

impl Ticks {
    pub fn last_until(self, instant: Instant) -> Instant {
        Instant(instant.0 - (instant.0 - self.start.0).rem_euclid(self.interval.0.into()))
    }

    pub fn first_after(self, instant: Instant) -> Instant {
        self.last_until(instant) + self.interval
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_reach_both_ends_of_the_range() {
        assert_eq!(
            Duration::parse("2562047h47m16.854775807s"),
            Ok(Duration(i64::MAX))
        );
        assert_eq!(
            Duration::parse("-2562047h47m16.854775808s"),
            Ok(Duration(i64::MIN))
        );
        assert_eq!(
            Duration::parse("2562047h47m16.854775808s"),
            Err(DurationError::TooLong)
        );
    }

    #[test]
    fn durations_print_without_zero_terms() {
        for text in [
            "0s", "2h", "1h5s", "30m20.5s", "1.5ms", "100us", "7ns", "-3m",
        ] {
            assert_eq!(Duration::parse(text).unwrap().to_string(), text);
        }
    }

    #[test]
    fn the_named_instants_are_the_dates_they_claim() {
        assert_eq!(
            Instant::parse_rfc3339("2026-01-01T01:00:00+01:00"),
            Some(Instant::DEFAULT_START)
        );
        assert_eq!(
            Instant::parse_rfc3339("2201-01-01T00:00:00Z"),
            Some(Instant::END_OF_TIME)
        );
    }
}
