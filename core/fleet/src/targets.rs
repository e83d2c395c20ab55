//! Holds a replay to the command's bounds.

use cpol_base::clock::Duration;
use cpol_syntax::diagnostic::Code;

use crate::report::Replayed;
use crate::study::refusal;
use crate::time;

pub struct Targets {
    /// In percent.
    pub min_reuse: Option<f64>,
    pub max_imbalance: Option<f64>,
    /// For the 90th percentile.
    pub max_ttft: Option<Duration>,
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
    pub fn judge(&self, result: &mut Replayed) {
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
        let scope = if analysis.tenants.is_empty() {
            ""
        } else {
            "over all tenants, "
        };
        let error = |what| {
            refusal(
                Code::TargetMissed,
                format!("{scope}{what}"),
                help.to_owned(),
            )
        };
        let errors = missed.into_iter().map(error);
        result.diagnostics.splice(..0, errors);
    }
}
