//! The same replay under several values of one policy field.

use cpol_input::policy::{Field, FieldExt, Setting};
use cpol_syntax::diagnostic::{Code, Diagnostic, Problem};
use cpol_syntax::source::{Source, Span};
use cpol_syntax::words::{grouped, quoted};
use cpol_traffic::Trace;

use crate::analysis::verdict::Stretch;
use crate::analysis::words::{listed, reuse};
use crate::report::{BaselineTotals, Settled, SweepPoint, Swept, Verdict};
use crate::study::{Batch, Experiment, Finished, Routed, Step, Study, field_named, refusal};
use crate::{Digest, Plan, Stopped, Variation};

/// Values that differ by less are not told apart.
const ALIKE: f64 = 1.01;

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

    /// The values and then the baselines, on the trace as it is and, if it goes on, settled.
    fn experiments(&self, plan: &Plan) -> Vec<Experiment> {
        let policy = |it: &Setting| Routed::Policy(vec![(it.field(), it.value().to_string())]);
        let under = |variation| {
            let baselines = plan.baselines().into_iter().map(Routed::Baseline);
            (self.settings.iter().map(policy).chain(baselines)).map(move |it| it.under(variation))
        };
        let settled = plan
            .goes_on()
            .then(|| plan.rough_and_settled(&plan.profile())[1]);
        [Variation::NONE]
            .into_iter()
            .chain(settled)
            .flat_map(under)
            .collect()
    }

    fn finish(&self, plan: &Plan, all: &[&Digest]) -> Swept {
        let each = self.settings.len() + plan.baselines().len();
        let (runs, others) = all[..each].split_at(self.settings.len());
        let (settled_runs, settled_others) = all[all.len() - each..].split_at(self.settings.len());
        let summaries: Vec<_> = (plan.baselines().into_iter().zip(others))
            .map(|(it, run)| (it, run.summary.clone()))
            .collect();
        let (baseline, rivals) = (others[0], plan.rivals(others));
        let round_robin = baseline.summary.totals();
        let trial = |(at, setting): (usize, &Setting)| {
            let (run, settled) = (runs[at], settled_runs[at]);
            let (summary, cliff) = (&run.summary, run.cliff.as_ref());
            let point = SweepPoint {
                value: setting.value(),
                reuse: summary.share(summary.reused_tokens),
                loaded: summary.share(summary.loaded_tokens.unwrap_or(0)),
                ttft_micros: summary.ttft_micros,
                verdict: plan.verdict(
                    plan.judged_tenant(run),
                    &Plan::judged(run),
                    &rivals,
                    Stretch::Trace(cliff),
                ),
                imbalance: run.imbalance,
                idle: run.idle.clone(),
                overloaded: run.overloaded.clone(),
                gone_hints: run.gone_hints,
                peak_entries: summary.peak_entries,
                settled: Some(plan.settled(settled, settled_others)),
                tenants: plan.tenants(summary, &summaries, cliff),
            };
            (point, settled.warnings(settled_others[0]))
        };
        let trials: Vec<_> = self.settings.iter().enumerate().map(trial).collect();
        let mut swept = self.swept.clone();
        swept.diagnostics.extend(merged_warnings(&trials));
        swept.diagnostics.extend(plan.short_trace());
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
                so_far: None,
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

/// The verdict of the first point that settles to the shortest mean time, or else the most reuse.
fn best(points: &[SweepPoint]) -> Option<Verdict> {
    let all = || {
        points
            .iter()
            .filter_map(|it| Some((&it.value, it.settled.as_ref()?)))
    };
    let order = |a: &Settled, b: &Settled| {
        (a.ttft_micros.mean.cmp(&b.ttft_micros.mean)).then(b.reuse.total_cmp(&a.reuse))
    };
    let (value, best) = all().min_by(|a, b| order(a.1, b.1))?;
    let is_alike = |it: &Settled| {
        it.ttft_micros.mean as f64 <= ALIKE * best.ttft_micros.mean as f64
            && (it.reuse - best.reuse).abs() < ALIKE - 1.0
    };
    let opening = if points.len() > 1 && all().all(|(_, it)| is_alike(it)) {
        "Every value does the same".to_owned()
    } else {
        format!("Of these, {value} does best")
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
