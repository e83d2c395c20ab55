//! The same replay under several values of one policy field.

use cpol_input::policy::{Field, FieldExt, Setting};
use cpol_syntax::diagnostic::{Code, Diagnostic, Finding, Severity};
use cpol_syntax::shape::Type;
use cpol_syntax::source::{Source, Sources, Span};
use cpol_syntax::words::{nearest, one_of, quoted};
use cpol_traffic::Trace;

use crate::analysis::labels;
use crate::analysis::words::{listed, reuse};
use crate::report::{Condition, SweepPoint, Swept, Verdict};
use crate::{Outcome, Plan, Stopped};

/// The values that a sweep tries when it is given none.
pub fn usual_values(field: Field) -> &'static [&'static str] {
    match (field, field.property().kind) {
        (Field::EvictionTtl, _) => &["5m", "10m", "20m", "30m", "45m", "1h", "2h"],
        (Field::RoutingFloorScore, _) => &["0", "0.1", "100", "500", "2000", "8000"],
        (Field::LookupTimeoutMs, _) => &["0", "5", "20"],
        (_, Type::Choice(choices)) => choices,
        (_, Type::Bool) => &["true", "false"],
        _ => &["0", "64", "512", "1024", "2048", "4096"],
    }
}

/// Replays `trace` once for each of `values` of the policy field `field`, or for its usual values
/// if there are none. `progress` hears the share that is done.
pub fn sweep(
    sources: &[Source],
    trace: &Trace,
    field: &str,
    values: &[String],
    progress: &mut dyn FnMut(f64),
) -> Swept {
    let sweep = Sweep::prepare(sources, trace, field, values);
    let count = sweep.count();
    let trial = |at| {
        sweep.run(at, &mut |share| {
            progress((at as f64 + share) / count as f64);
        })
    };
    let trials = (0..count).filter_map(trial).collect();
    sweep.finish(trials)
}

/// A sweep whose replays are still to be run, in any order and on any threads.
pub struct Sweep {
    /// The results so far.
    swept: Swept,
    /// With its baseline. `None` after an error.
    plan: Option<(Plan, Outcome)>,
    settings: Vec<Setting>,
}

/// One replay of a [`Sweep`].
pub struct Trial(Result<(SweepPoint, Vec<Diagnostic>), Stopped>);

impl Sweep {
    pub fn prepare(sources: &[Source], trace: &Trace, field: &str, values: &[String]) -> Self {
        let (plan, mut diagnostics) = Plan::read(sources, trace);
        let ready = plan.map(|plan| {
            let settings = settings(&plan, field, values)
                .map_err(|error| error.locate(Severity::Error, &Sources::text("")))?;
            let baseline = plan.baseline(&mut |_| {})?;
            Ok::<_, Stopped>(((plan, baseline), settings))
        });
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

    /// How many replays there are to run. None, after an error.
    pub fn count(&self) -> usize {
        self.settings.len()
    }

    /// `None` if there is no such replay.
    pub fn run(&self, at: usize, progress: &mut dyn FnMut(f64)) -> Option<Trial> {
        let ((plan, baseline), setting) = self.plan.as_ref().zip(self.settings.get(at))?;
        let policy = plan.spec.with(std::slice::from_ref(setting)).resolve();
        Some(Trial(plan.run(&policy, progress).map(|outcome| {
            let (summary, analysis) = (plan.summary(&outcome), plan.analysis(&outcome, baseline));
            let point = SweepPoint {
                value: setting.value(),
                reuse: summary.share(summary.reused_tokens),
                loaded: summary.share(summary.loaded_tokens.unwrap_or(0)),
                ttft_micros: summary.ttft_micros,
                verdict: analysis.verdict,
                imbalance: analysis.imbalance,
                idle: labels(&analysis.replicas, Condition::Idle),
                overloaded: labels(&analysis.replicas, Condition::Overloaded),
                gone_hints: analysis.gone_hints,
                peak_entries: summary.peak_entries,
                tenants: analysis.tenants,
            };
            (point, plan.warnings(&outcome, baseline))
        })))
    }

    /// `trials` are in the order of the values.
    pub fn finish(self, trials: Vec<Trial>) -> Swept {
        let (mut swept, Some((plan, baseline))) = (self.swept.clone(), self.plan) else {
            return self.swept;
        };
        let trials: Vec<_> = match trials.into_iter().map(|trial| trial.0).collect() {
            Ok(trials) => trials,
            Err(error) => {
                swept.diagnostics.insert(0, *error);
                return swept;
            }
        };
        swept.diagnostics.extend(merged_warnings(&trials));
        swept
            .diagnostics
            .sort_by_key(|diagnostic| diagnostic.severity);
        let points: Vec<SweepPoint> = trials.into_iter().map(|(point, _)| point).collect();
        let round_robin = plan.grand_totals(&baseline);
        Swept {
            ok: true,
            verdict: best(&points),
            points,
            round_robin_reuse: Some(reuse(&round_robin)),
            round_robin_ttft_micros: plan.is_queueing().then_some(round_robin.ttft_micros),
            assumptions: Some(plan.assumptions()),
            time_caveat: plan.time_caveat(),
            traces: plan.trace_facts(),
            ..swept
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

fn settings(plan: &Plan, field: &str, values: &[String]) -> Result<Vec<Setting>, Finding> {
    let refusal =
        |code, message: String, help: String| Finding::new(code, Span::default(), message, help);
    let field = Field::find(field).ok_or_else(|| {
        let keys = || Field::ALL.iter().map(|field| field.key());
        let help = nearest(field, keys()).map_or_else(
            || format!("Use {}.", one_of(keys())),
            |known| format!("Did you mean `{known}`?"),
        );
        refusal(
            Code::UnknownField,
            format!("a CachePolicy has no field {}", quoted(field)),
            help,
        )
    })?;
    if plan.policy.is_none() {
        let message = format!(
            "no policy can govern the tenant {}, which is not a valid namespace",
            quoted(&plan.setup.tenant)
        );
        return Err(refusal(
            Code::InvalidName,
            message,
            "Give the Replay another `tenantId`.".to_owned(),
        ));
    }
    if plan.own_tenant().is_none() {
        let message = format!(
            "the trace has no request of the tenant {}, whose policy is swept",
            quoted(&plan.setup.tenant)
        );
        let tenants = one_of(plan.schedule.tenants.iter().take(12).map(String::as_str));
        return Err(refusal(
            Code::InvalidValue,
            message,
            format!("Give the Replay a `tenantId` such as {tenants}."),
        ));
    }
    let texts: Vec<&str> = if values.is_empty() {
        usual_values(field).to_vec()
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
        .map_err(|error: Finding| {
            refusal(
                error.code,
                format!("a value to sweep is refused: {}", error.message),
                error.help,
            )
        })
}
