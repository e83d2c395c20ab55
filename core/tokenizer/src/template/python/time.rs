//! `strftime_now`, for a server whose clock is in UTC and whose locale is C.

use cpol_base::clock::Instant;
use jiff::Timestamp;
use jiff::fmt::strtime::{BrokenDownTime, Config, PosixCustom};
use minijinja::Error;

use crate::template::invalid;

pub(crate) fn strftime(format: &str, now: Instant) -> Result<String, Error> {
    // Python fills these in itself, and its `now()` has no zone.
    let as_python = |part: &str| {
        part.replace("%f", "%6f")
            .replace("%z", "")
            .replace("%Z", "")
    };
    let parts: Vec<String> = format.split("%%").map(as_python).collect();
    let config = Config::new().custom(PosixCustom::new()).lenient(true);
    Timestamp::from_nanosecond(now.0)
        .and_then(|now| BrokenDownTime::from(now).to_string_with_config(&config, parts.join("%%")))
        .map_err(|_| invalid("the time is outside the calendar"))
}
