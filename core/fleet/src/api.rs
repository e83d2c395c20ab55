//! The entry points for a replay and its fleet.

use cpol_hardware::report::FleetReport;
use cpol_input::replay::LogSetup;
use cpol_prompt::Spread;
use cpol_sim::{Baseline, Outcome};
use cpol_syntax::diagnostic::{Code, Diagnostic};
use cpol_syntax::source::Source;
use cpol_traffic::{LogOptions, Trace};

use crate::analysis::Runs;
use crate::read::beside;
use crate::report::{DrillKind, Drilled, Replayed};
use crate::study::{Experiment, Measured, Routed};
use crate::{Digest, Plan, Stopped, Variation};

/// Roughly how much of a replay's time its baselines take.
const BASELINES_SHARE: f64 = 0.25;

/// Replays `trace` under the objects, the Replay and the fleet's files in `sources`; with no
/// Replay, under the defaults of `cpol/v3`. If the trace has a horizon, the result has settled
/// figures too. `progress` hears the share that is done, from 0 to 1.
pub fn replay(sources: &[Source], trace: &Trace, progress: &mut dyn FnMut(f64)) -> Replayed {
    replayed(sources, trace, false, |plan, further| {
        let parts = 1.0 + further.len() as f64;
        let mut tell = |done: f64| progress(done / parts);
        let baselines = run_baselines(plan, &mut |share| tell(share * BASELINES_SHARE))?;
        let routed = plan.run(&plan.spec.resolve(), &mut |share| {
            tell(1.0 - (1.0 - share) * (1.0 - BASELINES_SHARE));
        })?;
        let measure = |(at, it)| plan.measure(it, &mut |share| tell(f64::from(at) + share));
        Ok((
            Runs { routed, baselines },
            (1..).zip(further).map(measure).collect(),
        ))
    })
}

/// The same, with its runs side by side, and if asked with each drill too.
pub fn replay_spread(
    (sources, trace): (&[Source], &Trace),
    has_drills: bool,
    spread: Spread,
    progress: &(dyn Fn(f64) + Sync),
) -> Replayed {
    replayed(sources, trace, has_drills, |plan, further| {
        let parts = 1.0 + further.len() as f64 / 2.0;
        let run = |job| match job {
            0 => Ok((
                Some(plan.run(&plan.spec.resolve(), &mut |share| progress(share / parts))?),
                Vec::new(),
            )),
            _ => Ok((None, run_baselines(plan, &mut |_| {})?)),
        };
        let halves: Result<(Vec<_>, Vec<_>), Stopped> = spread.map(2, run).into_iter().collect();
        let (routed, baselines) = halves?;
        let runs = Runs {
            routed: routed.into_iter().flatten().next().unwrap_or_default(),
            baselines: baselines.into_iter().flatten().collect(),
        };
        let mut measured = Vec::new();
        for some in further.chunks(plan.at_once()) {
            measured.extend(spread.map(some.len(), |at| plan.measure(&some[at], &mut |_| {})));
            progress((1.0 + measured.len() as f64 / 2.0) / parts);
        }
        Ok((runs, measured))
    })
}

fn run_baselines(
    plan: &Plan,
    progress: &mut dyn FnMut(f64),
) -> Result<Vec<(Baseline, Outcome)>, Stopped> {
    let all = plan.baselines();
    let run = |(at, baseline): (usize, &Baseline)| {
        let mut tell = |share| progress((at as f64 + share) / all.len() as f64);
        Ok((*baseline, plan.baseline(*baseline, &mut tell)?))
    };
    all.iter().enumerate().map(run).collect()
}

impl Plan {
    /// Beyond the trace as it is: the drills, and then the settled policy and baselines.
    fn further_runs(&self, drills: &[DrillKind]) -> Vec<Experiment> {
        let settled = self
            .goes_on()
            .then(|| self.rough_and_settled(&self.profile())[1]);
        let drill = |kind: &DrillKind| {
            Routed::AS_GIVEN.under(settled.unwrap_or(Variation::NONE).with_drill(*kind))
        };
        let routings = [Routed::AS_GIVEN]
            .into_iter()
            .chain(self.baselines().into_iter().map(Routed::Baseline));
        let settled_runs = routings.filter_map(|it| Some(it.under(settled?)));
        drills.iter().map(drill).chain(settled_runs).collect()
    }

    /// Those of the trace as it is, and those that only the settled fleet earns.
    fn replay_warnings(own: &[Digest], settled: &[Digest]) -> Vec<Diagnostic> {
        let mut all = own[0].warnings(&own[1]);
        if let [routed, round_robin, ..] = settled {
            // The traffic that went on has tested the TTL, and met later events.
            all.retain(|it| !matches!(it.code, Code::UntestedTtl | Code::LateEvent));
            for mut warning in routed.warnings(round_robin) {
                warning.message.insert_str(0, "as the traffic goes on, ");
                all.extend(
                    all.iter()
                        .all(|it| it.code != warning.code)
                        .then_some(warning),
                );
            }
        }
        all
    }
}

fn replayed(
    sources: &[Source],
    trace: &Trace,
    has_drills: bool,
    run: impl FnOnce(&Plan, &[Experiment]) -> Result<(Runs, Vec<Measured>), Stopped>,
) -> Replayed {
    let (plan, diagnostics) = Plan::read(sources, trace);
    let of_plan = plan.as_ref().map(|plan| plan.setup.log.clone());
    let LogSetup { served, .. } = of_plan.unwrap_or_else(|| LogSetup::of(sources));
    let mut result = Replayed {
        ok: false,
        summary: None,
        analysis: None,
        settled: None,
        drills: Vec::new(),
        breakers: cpol_traffic::breakers(trace, &served),
        choices: cpol_traffic::choices(trace, &served, &diagnostics),
        diagnostics,
    };
    let has_horizon = cpol_traffic::outlook(trace).horizon.is_some();
    let fill = |mut plan: Plan| -> Result<(), Stopped> {
        if !has_horizon {
            plan.horizon_micros = 0;
        }
        let kinds = if has_drills { DrillKind::ALL } else { &[] };
        let (runs, further) = run(&plan, &plan.further_runs(kinds))?;
        let further = further.into_iter().collect::<Result<Vec<_>, _>>()?;
        let (drills, settled) = further.split_at(kinds.len());
        let outcomes = [&runs.routed]
            .into_iter()
            .chain(runs.baselines.iter().map(|it| &it.1));
        let own: Vec<Digest> = outcomes.map(|it| plan.digest(it)).collect();
        let analysis = plan.analysis(&runs);
        result
            .diagnostics
            .extend(Plan::replay_warnings(&own, settled));
        result
            .diagnostics
            .extend(plan.far_from_measured(&analysis.measured));
        if has_horizon {
            let last: Vec<_> = if settled.is_empty() { &own } else { settled }
                .iter()
                .collect();
            result.settled = Some(plan.settled(last[0], &last[1..]));
            result.diagnostics.extend(plan.short_trace());
        }
        let drilled = |(kind, run): (&DrillKind, &Digest)| Drilled {
            kind: *kind,
            label: plan.drill_label(*kind),
            totals: Plan::judged(run),
            imbalance: run.imbalance,
        };
        result.drills = kinds.iter().zip(drills).map(drilled).collect();
        (result.summary, result.analysis) = (Some(own[0].summary.clone()), Some(analysis));
        Ok(())
    };
    let error = plan.map(fill).and_then(Result::err);
    result.diagnostics.extend(error.map(|it| *it));
    result
        .diagnostics
        .sort_by_key(|diagnostic| diagnostic.severity);
    result.ok = result.summary.is_some();
    result
}

/// Says what a replay of `sources` would take its fleet to be, and where each value comes from.
/// They may hold a Replay, a Deployment, a CacheBackend, a `config.json` and a pod's `/metrics`.
/// `trace` may be empty; it can bring a log's names, and its tokenizer's `config.json`.
pub fn fleet(sources: &[Source], trace: &Trace) -> FleetReport {
    cpol_hardware::fleet(sources, &beside(trace))
}

/// What the Replay in `sources` says of a request log, for the reader of that log.
pub fn log_options(sources: &[Source]) -> LogOptions {
    let LogSetup { fields, served } = LogSetup::of(sources);
    let options = LogOptions::default()
        .models(served.models)
        .adapters(served.adapters);
    (fields.into_iter()).fold(options, |all, (field, path)| all.field(field, path))
}
