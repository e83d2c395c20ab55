//! The entry points for a replay.

use cpol_explain::report::Lookup;
use cpol_syntax::source::Source;
use cpol_traffic::Trace;

use crate::Plan;
use crate::report::Replayed;

/// Replays `trace` under the objects and the Replay in `sources`; with no Replay, under its
/// defaults. `progress` hears the share that is done, from 0 to 1.
pub fn replay(sources: &[Source], trace: &Trace, progress: &mut dyn FnMut(f64)) -> Replayed {
    let (plan, diagnostics) = Plan::read(sources, trace);
    let (summary, analysis) = plan
        .map(|plan| plan.run(trace, &plan.spec.resolve(), progress))
        .unzip();
    Replayed {
        ok: summary.is_some(),
        diagnostics,
        summary,
        analysis,
    }
}

/// `None` if the input has an error, or the trace has no such request.
pub fn explain_request(
    sources: &[Source],
    trace: &Trace,
    request: usize,
    progress: &mut dyn FnMut(f64),
) -> Option<Lookup> {
    let plan = Plan::read(sources, trace)
        .0
        .filter(|_| request < trace.requests())?;
    Some(plan.explain(trace, request, progress))
}
