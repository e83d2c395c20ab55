//! What a slider runs along.

use cpol_base::clock::Duration;

use cpol_input::policy::Scale;

/// About this many stops on the time slider, each a round number of seconds apart.
const TIME_STOPS: i64 = 200;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Axis {
    Knob(Scale),
    /// Seconds after the lookup, up to this many.
    Time(i64),
}

fn seconds_between_stops(horizon: i64) -> i64 {
    let mut round = [1, 2, 5, 10, 30, 60, 300, 900, 3600].into_iter();
    round
        .find(|step| horizon / step <= TIME_STOPS)
        .unwrap_or(horizon / TIME_STOPS)
}

impl Axis {
    pub fn last_stop(self) -> usize {
        match self {
            Self::Knob(scale) => scale.stops.len() - 1,
            Self::Time(horizon) => self.stop_of(horizon),
        }
    }

    pub fn stop_of(self, value: i64) -> usize {
        match self {
            Self::Knob(scale) => scale.position(value).round() as usize,
            Self::Time(horizon) => (value / seconds_between_stops(horizon)) as usize,
        }
    }

    pub fn value_at(self, stop: usize) -> i64 {
        match self {
            Self::Knob(scale) => scale.stops[stop.min(self.last_stop())],
            Self::Time(horizon) => stop as i64 * seconds_between_stops(horizon),
        }
    }

    /// How far along a value lies, from 0 to 1.
    pub fn share(self, value: i64) -> f64 {
        match self {
            Self::Knob(scale) => scale.position(value) / self.last_stop() as f64,
            // The strips lag behind a horizon that has just come nearer.
            Self::Time(horizon) => value.min(horizon) as f64 / horizon as f64,
        }
    }

    pub fn words(self, value: i64) -> String {
        match self {
            Self::Knob(scale) => scale.text(value),
            Self::Time(_) => format!("+{}", Duration::seconds(value)),
        }
    }
}
