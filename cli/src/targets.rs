//! The bounds that a replay is held to.

use std::time::Duration;

use cpol_core::report::Replayed;

use crate::options::duration;

#[derive(clap::Args)]
pub(crate) struct Targets {
    /// Exit with 1 if less of the prompt tokens is reused, such as 20%
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    min_reuse: Option<f64>,
    /// Exit with 1 if the busiest replica has more than this times the mean requests, such as 1.5
    #[arg(long, value_name = "RATIO", value_parser = ratio)]
    max_imbalance: Option<f64>,
    /// Exit with 1 if the 90th percentile of the time to first token is longer, such as 2.5s
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    max_ttft: Option<Duration>,
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    let digits = text.strip_suffix('%').or((text == "0").then_some(text));
    let number = digits.and_then(|digits| digits.trim().parse().ok());
    (number.filter(|number| (0.0..=100.0).contains(number)))
        .ok_or("write a percentage from 0% to 100% with its sign, such as 20%")
}

fn ratio(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches(['x', '×']).parse().ok();
    (number.filter(|number| (0.0..f64::INFINITY).contains(number)))
        .ok_or("write a ratio such as 1.5, where 1 is an even load")
}

impl Targets {
    pub(crate) fn judge(&self, result: &mut Replayed) {
        let Self {
            min_reuse,
            max_imbalance,
            max_ttft,
        } = *self;
        cpol_fleet::Targets {
            min_reuse,
            max_imbalance,
            max_ttft,
        }
        .judge(result);
    }
}
