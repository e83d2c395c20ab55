//! The entry points for a replay and its fleet.

use cpol_hardware::report::FleetReport;
use cpol_input::replay::LogSetup;
use cpol_prompt::Spread;
use cpol_sim::{Baseline, Outcome};
use cpol_syntax::source::Source;
use cpol_traffic::{LogOptions, Trace};

use crate::analysis::Runs;
use crate::read::beside;
use crate::report::Replayed;
use crate::{Plan, Stopped};

/// Roughly how much of a replay's time its baselines take.
const BASELINES_SHARE: f64 = 0.25;

/// Replays `trace` under the objects, the Replay and the fleet's files in `sources`; with no
/// Replay, under the defaults of `cpol/v3`. `progress` hears the share that is done, from 0 to 1.
pub fn replay(sources: &[Source], trace: &Trace, progress: &mut dyn FnMut(f64)) -> Replayed {
    replayed(sources, trace, |plan| {
        let baselines = run_baselines(plan, &mut |share| progress(share * BASELINES_SHARE))?;
        let routed = plan.run(&plan.spec.resolve(), &mut |share| {
            progress(1.0 - (1.0 - share) * (1.0 - BASELINES_SHARE));
        })?;
        Ok(Runs { routed, baselines })
    })
}

/// The same, with the baselines run beside the policy.
pub fn replay_spread(
    sources: &[Source],
    trace: &Trace,
    spread: Spread,
    progress: &(dyn Fn(f64) + Sync),
) -> Replayed {
    replayed(sources, trace, |plan| {
        let run = |job| match job {
            0 => Ok((
                Some(plan.run(&plan.spec.resolve(), &mut |share| progress(share))?),
                Vec::new(),
            )),
            _ => Ok((None, run_baselines(plan, &mut |_| {})?)),
        };
        let halves: Result<(Vec<_>, Vec<_>), Stopped> = spread.map(2, run).into_iter().collect();
        let (routed, baselines) = halves?;
        Ok(Runs {
            routed: routed.into_iter().flatten().next().unwrap_or_default(),
            baselines: baselines.into_iter().flatten().collect(),
        })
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

fn replayed(
    sources: &[Source],
    trace: &Trace,
    run: impl FnOnce(&Plan) -> Result<Runs, Stopped>,
) -> Replayed {
    let (plan, mut diagnostics) = Plan::read(sources, trace);
    let of_plan = plan.as_ref().map(|plan| plan.setup.log.clone());
    let LogSetup { served, .. } = of_plan.unwrap_or_else(|| LogSetup::of(sources));
    let choices = cpol_traffic::choices(trace, &served, &diagnostics);
    let results = plan.and_then(|plan| {
        let runs = run(&plan).map_err(|error| diagnostics.push(*error)).ok()?;
        let analysis = plan.analysis(&runs);
        diagnostics.extend(
            plan.digest(&runs.routed)
                .warnings(&plan.digest(runs.round_robin())),
        );
        diagnostics.extend(plan.far_from_measured(&analysis.measured));
        Some((plan.summary(&runs.routed), analysis))
    });
    diagnostics.sort_by_key(|diagnostic| diagnostic.severity);
    let (summary, analysis) = results.unzip();
    Replayed {
        ok: summary.is_some(),
        diagnostics,
        summary,
        analysis,
        breakers: cpol_traffic::breakers(trace, &served),
        choices,
    }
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
