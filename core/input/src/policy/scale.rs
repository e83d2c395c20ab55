//! The stops of a numeric knob's slider. They are evenly spaced on screen, and far from it in
//! value.

use cpol_base::clock::Duration;

use super::{Field, Setting};

const TOKENS: &[i64] = &[
    0, 16, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024, 1536, 2048, 3072, 4096, 8192, 16384,
];
const MILLIONTHS: &[i64] = &[
    0,
    100_000,
    1_000_000,
    5_000_000,
    10_000_000,
    25_000_000,
    50_000_000,
    100_000_000,
    200_000_000,
    300_000_000,
    500_000_000,
    750_000_000,
    1_000_000_000,
    1_500_000_000,
    2_000_000_000,
    4_000_000_000,
    8_000_000_000,
];
const SECONDS: &[i64] = &[
    10, 30, 60, 120, 180, 300, 600, 900, 1200, 1800, 2700, 3600, 5400, 7200, 14400, 28800, 86400,
];
const MILLIS: &[i64] = &[0, 1, 2, 3, 5, 10, 15, 20, 30, 50, 100, 200, 500, 1000];

/// Values count in the field's smallest useful step: a token, a millionth, a second or a
/// millisecond.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    field: Field,
    pub stops: &'static [i64],
    setting: fn(i64) -> Setting,
    read: fn(&str) -> Option<i64>,
}

impl PartialEq for Scale {
    fn eq(&self, other: &Self) -> bool {
        self.field == other.field
    }
}

impl Scale {
    /// `None` for a field that is no number.
    pub fn of(field: Field) -> Option<Self> {
        let scale = |stops, setting, read| {
            Some(Self {
                field,
                stops,
                setting,
                read,
            })
        };
        let whole = |text: &str| text.parse().ok();
        match field {
            Field::MinimumPrefixTokens => {
                scale(TOKENS, |it| Setting::MinimumPrefixTokens(it as i32), whole)
            }
            Field::MinimumMatchedTokens => {
                scale(TOKENS, |it| Setting::MinimumMatchedTokens(it as i32), whole)
            }
            Field::RoutingFloorScore => scale(
                MILLIONTHS,
                |it| Setting::score_floor(it.unsigned_abs()),
                |text| Some((text.parse::<f64>().ok()? * 1e6) as i64),
            ),
            Field::EvictionTtl => scale(
                SECONDS,
                |it| Setting::ttl(Duration::seconds(it)),
                |text| Some(Duration::parse(text).ok()?.0 / Duration::SECOND.0),
            ),
            Field::LookupTimeoutMs => {
                scale(MILLIS, |it| Setting::LookupTimeoutMs(it as i32), whole)
            }
            Field::Eviction
            | Field::AffinityRouting
            | Field::EnableChainMatching
            | Field::RequireChain
            | Field::EnableTenantHot => None,
        }
    }

    pub fn setting(self, value: i64) -> Setting {
        (self.setting)(value)
    }

    pub fn text(self, value: i64) -> String {
        self.setting(value).value().to_string()
    }

    /// 0 for what is unset or unreadable.
    pub fn value(self, text: &str) -> i64 {
        (self.read)(text).unwrap_or(0)
    }

    /// In stops from the left, fractional between two.
    pub fn position(self, value: i64) -> f64 {
        let above = self
            .stops
            .partition_point(|stop| *stop <= value)
            .clamp(1, self.stops.len() - 1);
        let (low, high) = (self.stops[above - 1], self.stops[above]);
        (above - 1) as f64
            + (value.saturating_sub(low) as f64 / (high - low) as f64).clamp(0.0, 1.0)
    }
}
