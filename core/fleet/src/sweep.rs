//! The same replay under several values of one policy field.

use cpol_input::policy::{Field, FieldExt, Setting};
use cpol_syntax::diagnostic::{Diagnostic, Problem};
use cpol_syntax::source::Source;
use cpol_traffic::Trace;

use crate::analysis::words::{TIME_CAVEAT, listed, reuse, verdict};
use crate::report::{SweepPoint, Swept, Verdict};
use crate::study::{Batch, Experiment, Finished, Step, Study, field_named, refusal};
use crate::{Digest, Plan, Stopped, Variation};

/// Replays `trace` once for each of `values` of the policy field `field`, or for its usual values
/// if there are none. `progress` hears the share that is done.
pub fn sweep(
    sources: &[Source],
    trace: &Trace,
    field: &str,
    values: &[String],
    progress: &mut dyn FnMut(f64),
) -> Swept {
    Sweep::prepare(sources, trace, field, values).conduct_in_turn(progress)
}

/// A sweep whose replays are still to be run.
pub struct Sweep {
    /// What is known before them.
    swept: Swept,
    /// `None` after an error.
    plan: Option<Plan>,
    settings: Vec<Setting>,
}

impl Sweep {
    pub fn prepare(sources: &[Source], trace: &Trace, field: &str, values: &[String]) -> Self {
        let (plan, mut diagnostics) = Plan::read(sources, trace);
        let ready = plan.map(|plan| settings(&plan, field, values).map(|all| (plan, all)));
        let (plan, settings) = ready
            .and_then(|ready| ready.map_err(|error| diagnostics.insert(0, *error)).ok())
            .unzip();
        let swept = Swept {
            diagnostics,
            field: Field::find(field),
            ..Swept::default()
        };
        Self {
            swept,
            plan,
            settings: settings.unwrap_or_default(),
        }
    }

    /// Round-robin is the last, since it is the quickest.
    fn experiments(&self) -> Vec<Experiment> {
        let changes = |it: &Setting| Some(vec![(it.field(), it.value().to_string())]);
        let experiment = |changes| Experiment {
            changes,
            variation: Variation::NONE,
        };
        let all = self.settings.iter().map(changes).chain([None]);
        all.map(experiment).collect()
    }

    fn finish(&self, plan: &Plan, runs: &[&Digest], baseline: &Digest) -> Swept {
        let round_robin = baseline.summary.totals();
        let trial = |(setting, run): (&Setting, &&Digest)| {
            let summary = &run.summary;
            let point = SweepPoint {
                value: setting.value(),
                reuse: summary.share(summary.reused_tokens),
                loaded: summary.share(summary.loaded_tokens.unwrap_or(0)),
                ttft_micros: summary.ttft_micros,
                verdict: verdict(&summary.totals(), &round_robin),
                imbalance: run.imbalance,
                idle: run.idle.clone(),
                overloaded: run.overloaded.clone(),
                gone_hints: run.gone_hints,
                peak_entries: summary.peak_entries,
                tenants: plan.tenants(summary, &baseline.summary),
            };
            (point, run.warnings(baseline))
        };
        let trials: Vec<_> = self.settings.iter().zip(runs).map(trial).collect();
        let mut swept = self.swept.clone();
        swept.diagnostics.extend(merged_warnings(&trials));
        swept
            .diagnostics
            .sort_by_key(|diagnostic| diagnostic.severity);
        let points: Vec<SweepPoint> = trials.into_iter().map(|(point, _)| point).collect();
        Swept {
            ok: true,
            verdict: best(&points),
            points,
            round_robin_reuse: Some(reuse(&round_robin)),
            round_robin_ttft_micros: baseline.summary.ttft_micros,
            assumptions: Some(plan.assumptions()),
            time_caveat: Some(TIME_CAVEAT.to_owned()),
            traces: plan.trace_facts(),
            ..swept
        }
    }
}

impl Study for Sweep {
    type Report = Swept;

    fn plan(&self) -> Option<&Plan> {
        self.plan.as_ref()
    }

    fn next(&self, finished: &[Finished]) -> Step<Swept> {
        let Some(plan) = &self.plan else {
            return Step::Done(self.swept.clone());
        };
        let runs: Result<Vec<_>, _> = finished.iter().map(|(_, run)| run.as_ref()).collect();
        match runs.as_deref() {
            Ok([]) => Step::Run(Batch {
                experiments: self.experiments(),
                shares: 0.0..1.0,
                at_once: plan.at_once(),
            }),
            Ok([runs @ .., baseline]) => Step::Done(self.finish(plan, runs, baseline)),
            Err(error) => {
                let mut swept = self.swept.clone();
                swept.diagnostics.insert(0, Diagnostic::clone(error));
                Step::Done(swept)
            }
        }
    }
}

/// The verdict of the first point with the shortest mean time, or else with the most reuse.
fn best(points: &[SweepPoint]) -> Option<Verdict> {
    let mean = |point: &SweepPoint| point.ttft_micros.map(|ttft| ttft.mean);
    let order =
        |a: &&SweepPoint, b: &&SweepPoint| mean(a).cmp(&mean(b)).then(b.reuse.total_cmp(&a.reuse));
    let best = points.iter().min_by(order)?;
    let opening = if points.len() > 1 && points.iter().all(|point| order(&point, &best).is_eq()) {
        "Every value does the same".to_owned()
    } else {
        format!("Of these, {} does best", best.value)
    };
    Some(Verdict {
        effect: best.verdict.effect,
        summary: format!("{opening}. {}", best.verdict.summary),
    })
}

/// One warning of each kind: that of the first value to earn it, with the others that do.
fn merged_warnings(trials: &[(SweepPoint, Vec<Diagnostic>)]) -> Vec<Diagnostic> {
    let mut merged: Vec<(Diagnostic, Vec<String>)> = Vec::new();
    for (point, warnings) in trials {
        for warning in warnings {
            match merged
                .iter_mut()
                .find(|(first, _)| first.code == warning.code)
            {
                Some((_, values)) => values.push(point.value.to_string()),
                None => merged.push((warning.clone(), vec![point.value.to_string()])),
            }
        }
    }
    let name_values = |(mut warning, values): (Diagnostic, Vec<String>)| {
        let others = if values.len() > 1 {
            format!("; likewise with {}", listed(&values[1..]))
        } else {
            String::new()
        };
        warning.message = format!("with {}, {}{others}", values[0], warning.message);
        warning
    };
    merged.into_iter().map(name_values).collect()
}

fn settings(plan: &Plan, field: &str, values: &[String]) -> Result<Vec<Setting>, Stopped> {
    let field = field_named(field)?;
    plan.policy_to_vary()?;
    let texts: Vec<&str> = if values.is_empty() {
        field.usual_values().to_vec()
    } else {
        values.iter().map(|value| value.trim()).collect()
    };
    let admit = |text| {
        let setting = Setting::admit(field, text)?;
        plan.spec
            .with(std::slice::from_ref(&setting))
            .conflict()
            .map_or(Ok(setting), Err)
    };
    texts
        .into_iter()
        .map(admit)
        .collect::<Result<_, _>>()
        .map_err(|error: Problem| {
            refusal(
                error.code,
                format!("a value to sweep is refused: {}", error.message),
                error.help,
            )
            .into()
        })
}
