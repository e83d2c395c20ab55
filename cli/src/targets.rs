//! The bounds that a replay is held to.

use cpol_base::clock::Duration;
use cpol_core::Code;
use cpol_core::report::Replayed;
use cpol_fleet::time;
use cpol_syntax::diagnostic::Finding;
use cpol_syntax::source::{Place, Span};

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

fn duration(text: &str) -> Result<Duration, &'static str> {
    (Duration::parse(text)
        .ok()
        .filter(|it| *it >= Duration::ZERO))
    .ok_or("write a duration with its unit, such as 2.5s or 800ms")
}

/// With as many decimals as it takes to be on its own side of the bound.
fn apart(value: f64, bound: f64) -> String {
    let shown = |decimals: usize| format!("{value:.decimals$}");
    let is_clear = |text: &String| {
        (text.parse::<f64>()).is_ok_and(|it| it.total_cmp(&bound) == value.total_cmp(&bound))
    };
    (2..12)
        .map(shown)
        .find(is_clear)
        .unwrap_or(value.to_string())
}

impl Targets {
    /// Adds an error for each target that is missed.
    pub(crate) fn judge(&self, result: &mut Replayed) {
        let Some((summary, analysis)) = result.summary.as_ref().zip(result.analysis.as_ref())
        else {
            return;
        };
        let mut missed = Vec::new();
        let help = "`cpol sweep` shows what each field does to it.";
        let reuse = summary.reused_tokens as f64 * 100.0 / summary.input_tokens.max(1) as f64;
        if let Some(least) = self.min_reuse.filter(|least| reuse < *least) {
            let reuse = apart(reuse, least);
            missed.push(format!("reuse is {reuse}%, under --min-reuse {least}%"));
        }
        if let Some(most) = self.max_imbalance.filter(|most| analysis.imbalance > *most) {
            let message = format!(
                "the busiest replica has {}× the mean, over --max-imbalance {most}",
                apart(analysis.imbalance, most)
            );
            missed.push(message);
        }
        let p90 = summary.ttft_micros.unwrap_or_default().p90;
        if let Some(most) = self
            .max_ttft
            .filter(|most| i128::from(p90) * 1_000 > most.0.into())
        {
            missed.push(format!(
                "the 90th percentile of the time to first token is {}, over --max-ttft {most}",
                time(p90)
            ));
        }
        result.ok &= missed.is_empty();
        let nowhere = Place {
            file: "",
            line: 1,
            column: 1,
        };
        let errors = missed.into_iter().map(|message| {
            Finding::new(Code::TargetMissed, Span::default(), message, help).error_at(nowhere)
        });
        result.diagnostics.splice(..0, errors);
    }
}
