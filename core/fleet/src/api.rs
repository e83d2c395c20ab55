//! The entry point for a replay.

use cpol_input::replay::LogSetup;
use cpol_syntax::source::Source;
use cpol_traffic::{LogOptions, Trace};

use crate::report::Replayed;
use crate::{Plan, Stopped};

/// Roughly how much of a replay's time its baseline takes.
const BASELINE_SHARE: f64 = 0.15;

/// Replays `trace` under the objects and the Replay in `sources`; with no Replay, under the
/// defaults of `cpol/v2`. `progress` hears the share that is done, from 0 to 1.
pub fn replay(sources: &[Source], trace: &Trace, progress: &mut dyn FnMut(f64)) -> Replayed {
    let (plan, mut diagnostics) = Plan::read(sources, trace);
    let of_plan = plan.as_ref().map(|plan| plan.setup.log.clone());
    let LogSetup { served, .. } = of_plan.unwrap_or_else(|| LogSetup::of(sources));
    let choices = cpol_traffic::choices(trace, &served, &diagnostics);
    let results = plan.map(|plan| -> Result<_, Stopped> {
        let baseline = plan.baseline(&mut |share| progress(share * BASELINE_SHARE))?;
        let outcome = plan.run(&plan.spec.resolve(), &mut |share| {
            progress(1.0 - (1.0 - share) * (1.0 - BASELINE_SHARE));
        })?;
        let analysis = plan.analysis(&outcome, &baseline);
        diagnostics.extend(plan.warnings(&outcome, &baseline));
        Ok((plan.summary(&outcome), analysis))
    });
    let results =
        results.and_then(|results| results.map_err(|error| diagnostics.push(*error)).ok());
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

/// What the Replay in `sources` says of a request log, for the reader of that log.
pub fn log_options(sources: &[Source]) -> LogOptions {
    let LogSetup { fields, served } = LogSetup::of(sources);
    let options = LogOptions::default()
        .models(served.models)
        .adapters(served.adapters);
    (fields.into_iter()).fold(options, |all, (field, path)| all.field(field, path))
}
