//! The same replay under several values of one policy field.

use std::cmp::Reverse;

use cpol_input::policy::{Field, FieldExt, Setting};
use cpol_syntax::diagnostic::{Code, Diagnostic, Problem};
use cpol_syntax::source::{Source, Span};
use cpol_syntax::words::{grouped, quoted};
use cpol_traffic::Trace;

use crate::analysis::words::{listed, reuse};
use crate::report::{BaselineTotals, SweepPoint, Swept, TenantSummary, Verdict};
use crate::study::{Batch, Experiment, Finished, Routed, Step, Study, field_named, refusal};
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

    /// The baselines are the last, since they are the quickest.
    fn experiments(&self, plan: &Plan) -> Vec<Experiment> {
        let experiment = |it: &Setting| Experiment {
            routed: Routed::Policy(vec![(it.field(), it.value().to_string())]),
            variation: Variation::NONE,
        };
        let baselines = plan.baselines().into_iter().map(Experiment::of_baseline);
        self.settings
            .iter()
            .map(experiment)
            .chain(baselines)
            .collect()
    }

    fn finish(&self, plan: &Plan, all: &[&Digest]) -> Swept {
        let (runs, others) = all.split_at(self.settings.len());
        let baselines = || plan.baselines().into_iter().zip(others);
        let summaries: Vec<_> = baselines()
            .map(|(it, run)| (it, run.summary.clone()))
            .collect();
        let baseline = others[0];
        let round_robin = baseline.summary.totals();
        let tenant = Some(&*plan.setup.tenant)
            .filter(|_| baseline.summary.tenants.is_some() && baseline.own.requests > 0);
        let judged = |run: &Digest| tenant.map_or(run.summary.totals(), |_| run.own);
        let rivals: Vec<_> = baselines()
            .map(|(it, run)| BaselineTotals::new(it, judged(run)))
            .collect();
        let trial = |(setting, run): (&Setting, &&Digest)| {
            let summary = &run.summary;
            let point = SweepPoint {
                value: setting.value(),
                reuse: summary.share(summary.reused_tokens),
                loaded: summary.share(summary.loaded_tokens.unwrap_or(0)),
                ttft_micros: summary.ttft_micros,
                verdict: plan.verdict(tenant, &judged(run), &rivals),
                imbalance: run.imbalance,
                idle: run.idle.clone(),
                overloaded: run.overloaded.clone(),
                gone_hints: run.gone_hints,
                peak_entries: summary.peak_entries,
                tenants: plan.tenants(summary, &summaries),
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
            verdict: best(
                &points,
                &runs.iter().map(|run| judged(run)).collect::<Vec<_>>(),
            ),
            points,
            round_robin_reuse: Some(reuse(&round_robin)),
            round_robin_ttft_micros: baseline.summary.ttft_micros,
            assumptions: Some(plan.assumptions()),
            baselines: (summaries.iter())
                .map(|(it, all)| BaselineTotals::new(*it, all.totals()))
                .collect(),
            fleet: Some(plan.setup.resolved.clone()),
            time_caveat: Some(plan.time_caveat()),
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
                experiments: self.experiments(plan),
                shares: 0.0..1.0,
                at_once: plan.at_once(),
            }),
            Ok(runs) => Step::Done(self.finish(plan, runs)),
            Err(error) => {
                let mut swept = self.swept.clone();
                swept.diagnostics.insert(0, Diagnostic::clone(error));
                Step::Done(swept)
            }
        }
    }
}

/// The verdict of the first point with the shortest mean time, or else with the most reuse.
fn best(points: &[SweepPoint], totals: &[TenantSummary]) -> Option<Verdict> {
    let rank = |totals: &TenantSummary| (totals.ttft_micros.mean, Reverse(totals.reused_tokens));
    let (best, its) = points.iter().zip(totals).min_by_key(|(_, it)| rank(it))?;
    let opening = if points.len() > 1 && totals.iter().all(|it| rank(it) == rank(its)) {
        "Every value does the same".to_owned()
    } else {
        format!("Of these, {} does best", best.value)
    };
    Some(Verdict {
        summary: format!("{opening}. {}", best.verdict.summary),
        ..best.verdict.clone()
    })
}

/// One warning of each kind: that of the first value to earn it, with the others that do.
fn merged_warnings(trials: &[(SweepPoint, Vec<Diagnostic>)]) -> Vec<Diagnostic> {
    let all = || {
        let trials = trials.iter();
        trials.flat_map(|(point, all)| all.iter().map(move |warning| (point, warning)))
    };
    let mut merged: Vec<Diagnostic> = Vec::new();
    for (point, first) in all() {
        if merged.iter().any(|it| it.code == first.code) {
            continue;
        }
        let mut message = format!("with {}, {}", point.value, first.message);
        for (is_same, lead) in [
            (true, "likewise"),
            (false, "it is raised too, with other details,"),
        ] {
            let others = all().filter(|(_, it)| it.code == first.code).skip(1);
            let others = others.filter(|(_, it)| (it.message == first.message) == is_same);
            let values: Vec<String> = others.map(|(it, _)| it.value.to_string()).collect();
            if !values.is_empty() {
                message = format!("{message}; {lead} with {}", listed(&values));
            }
        }
        merged.push_mut(first.clone()).message = message;
    }
    merged
}

/// The values in a list as people type it. Where spaces part them, `1,024` is one number.
pub fn values_in(list: &str) -> Vec<String> {
    let pieces = list
        .split([' ', '\t', ';', '"'])
        .map(|it| it.trim_matches(','));
    let pieces: Vec<&str> = pieces.filter(|it| !it.is_empty()).collect();
    let values = pieces.iter().flat_map(|piece| {
        let digits = piece.replace(',', "");
        let is_grouped = digits.parse::<u64>().is_ok_and(|it| grouped(it) == *piece);
        if is_grouped && (pieces.len() > 1 || piece.contains(",0")) {
            vec![digits]
        } else {
            piece.split(',').map(str::to_owned).collect()
        }
    });
    values.filter(|it| !it.is_empty()).collect()
}

fn settings(plan: &Plan, field: &str, values: &[String]) -> Result<Vec<Setting>, Stopped> {
    let field = field_named(field)?;
    plan.policy_to_vary()?;
    let texts: Vec<&str> = if values.is_empty() {
        field.usual_values().to_vec()
    } else {
        values.iter().map(|value| value.trim()).collect()
    };
    let admit = |text: &str| {
        if text.starts_with('0') && text.parse::<u64>().is_ok_and(|it| it > 0) {
            let message = format!("{} starts with a zero", quoted(text));
            let help = "Write each number without commas, as in `1024,2048`.";
            return Err(Problem::new(
                Code::InvalidValue,
                Span::default(),
                message,
                help,
            ));
        }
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
