//! Holds a replay to the command's bounds.

use std::collections::BTreeSet;
use std::time::Duration;

use cpol_syntax::diagnostic::{Code, Severity};

use crate::report::{Replayed, Ttft};
use crate::study::refusal;
use crate::{reuse, time};

pub struct Targets {
    /// In percent.
    pub min_reuse: Option<f64>,
    pub max_imbalance: Option<f64>,
    /// For the 90th percentile.
    pub max_ttft: Option<Duration>,
}

/// Figures that the targets hold for.
struct Held {
    /// How a message about them starts.
    scope: String,
    reuse: f64,
    imbalance: f64,
    p90: u64,
}

/// The settled ones if there are any, or else the trace's own; and those of each drill.
fn held(result: &Replayed) -> Option<Vec<Held>> {
    let (all, analysis) = (result.summary.as_ref()?.totals(), result.analysis.as_ref()?);
    let held = |scope: &str, reuse, imbalance, ttft: Ttft| Held {
        scope: scope.to_owned(),
        reuse,
        imbalance,
        p90: ttft.p90,
    };
    let scope = if analysis.tenants.is_empty() {
        ""
    } else {
        "over all tenants, "
    };
    let usual = match &result.settled {
        Some(it) => held("once settled, ", it.reuse, it.imbalance, it.ttft_micros),
        None => held(scope, reuse(&all), analysis.imbalance, all.ttft_micros),
    };
    let drills = result.drills.iter().map(|it| {
        held(
            &format!("with {}, ", it.label),
            reuse(&it.totals),
            it.imbalance,
            it.totals.ttft_micros,
        )
    });
    Some([usual].into_iter().chain(drills).collect())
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
    /// A clause for each that these figures miss.
    fn missed(
        &self,
        &Held {
            reuse,
            imbalance,
            p90,
            ..
        }: &Held,
    ) -> Vec<String> {
        let (mut missed, reuse) = (Vec::new(), 100.0 * reuse);
        if let Some(least) = self.min_reuse.filter(|least| reuse < *least) {
            let reuse = apart(reuse, least);
            missed.push(format!("reuse is {reuse}%, under --min-reuse {least}%"));
        }
        if let Some(most) = self.max_imbalance.filter(|most| imbalance > *most) {
            missed.push(format!(
                "the busiest replica has {}× the mean, over --max-imbalance {most}",
                apart(imbalance, most)
            ));
        }
        if let Some(most) = self
            .max_ttft
            .filter(|most| u128::from(p90) * 1_000 > most.as_nanos())
        {
            missed.push(format!(
                "the 90th percentile of the time to first token is {}, over --max-ttft {}",
                time(p90),
                cpol_base::clock::Duration(most.as_nanos() as i64)
            ));
        }
        missed
    }

    /// Adds an error for each target that is missed.
    pub fn judge(&self, result: &mut Replayed) {
        let help = "`cpol tune` looks for a policy that does better, and `cpol size` for a fleet.";
        let mut errors = Vec::new();
        for it in held(result).unwrap_or_default() {
            let error = |what| {
                refusal(
                    Code::TargetMissed,
                    format!("{}{what}", it.scope),
                    help.to_owned(),
                )
            };
            errors.extend(self.missed(&it).into_iter().map(error));
        }
        result.ok &= errors.is_empty();
        result.diagnostics.splice(..0, errors);
    }
}

/// Targets lie this much short of a result.
const LEEWAY: f64 = 1.1;

/// The command's flags, a line for each, for a gate that this result passes with a little to spare
/// in each of its drills, strictly too. `None` after an error.
pub fn suggested_targets(result: &Replayed) -> Option<String> {
    let all = held(result)?;
    let worst = |figure: fn(&Held) -> f64| all.iter().map(figure).fold(f64::MIN, f64::max);
    let mut lines = vec![
        format!(
            "--min-reuse {:.1}%",
            (-1_000.0 * worst(|it| -it.reuse) / LEEWAY).floor().abs() / 10.0
        ),
        format!("--max-imbalance {:.2}", LEEWAY * worst(|it| it.imbalance)),
        format!(
            "--max-ttft {}ms",
            (LEEWAY * worst(|it| it.p90 as f64) / 1e3).ceil()
        ),
    ];
    let warnings = result
        .diagnostics
        .iter()
        .filter(|it| it.severity == Severity::Warning);
    let codes: BTreeSet<_> = warnings.map(|it| it.code.as_str()).collect();
    lines.extend(codes.into_iter().map(|code| format!("--allow {code}")));
    Some(lines.join("\n"))
}
