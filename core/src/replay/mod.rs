//! Sends a request trace through the same index and lookup, with a simple model of the gateway and
//! the engines. It measures reuse and balance; it does not predict latency.

mod csv;
mod engine;
mod gateway;
mod setup;
pub mod shapes;
mod sweep;
mod tally;
mod trace;
mod trace_reader;
mod workload;

pub use csv::{sweep_csv, timeline_csv};
pub use setup::Setup;
pub use sweep::{sweep, usual_values};
pub use trace::Trace;
pub use trace_reader::TraceReader;
pub use workload::Workload;

use crate::api::governing_policy;
use crate::diagnostic::{Code, Diagnostic, Layer, no_errors};
use crate::document::{Source, Sources};
use crate::explain::{Case, History};
use crate::hash::WireHash;
use crate::manifest::{Field, PolicySpec};
use crate::program::Program;
use crate::report::{Analysis, Lookup, PolicyRef, Replayed, Summary};
use crate::scenario::Patch;
use gateway::Gateway;
use tally::Tally;

/// Replays `trace` under the objects and the Replay in `sources`; with no Replay, under its defaults.
/// `progress` hears the share that is done, from 0 to 1.
pub fn replay(sources: &[Source], trace: &Trace, progress: &mut dyn FnMut(f64)) -> Replayed {
    let (plan, diagnostics) = Plan::read(sources, trace);
    let (summary, analysis) = plan.map(|plan| plan.run(trace, None, progress)).unzip();
    Replayed { ok: summary.is_some(), diagnostics, summary, analysis }
}

/// Runs the replay again up to one request, this time remembering what became of its blocks.
pub fn explain_request(
    sources: &[Source],
    trace: &Trace,
    request: usize,
    progress: &mut dyn FnMut(f64),
) -> Option<Lookup> {
    let plan = Plan::read(sources, trace).0.filter(|_| request < trace.requests())?;
    let (setup, chain) = (&plan.setup, trace.chain::<WireHash>(request, &plan.setup));
    let mut history = History::watching(chain.iter().cloned().collect());
    let mut gateway = Gateway::new(setup, &plan.program.objects, trace);
    for earlier in 0..=request {
        history.begin_step(Some(earlier), &gateway.server);
        gateway.advance_to(earlier, &mut history);
        if earlier < request {
            history.begin_step(Some(earlier), &gateway.server);
            gateway.serve(earlier, &trace.chain(earlier, setup), &mut history);
            progress(earlier as f64 / request as f64);
        }
    }
    let counts = vec![setup.settings.block_size as i32; chain.len()];
    let sent = setup.request(&chain, &counts);
    Some(
        Case {
            server: &gateway.server,
            history: &history,
            request: &sent,
            payload: None,
            policy: plan.policy(),
            step: request,
            step_noun: "request",
        }
        .explain()
        .lookup,
    )
}

/// A text that is fit to replay.
struct Plan {
    program: Program,
    setup: Setup,
}

impl Plan {
    fn read(sources: &[Source], trace: &Trace) -> (Option<Self>, Vec<Diagnostic>) {
        let sources = Sources::new(sources);
        let (mut program, mut findings) = Program::read(&sources, Layer::Resolution);
        if program.replay.is_none() {
            // The default Replay asks as one tenant, which the text's policies may not govern.
            (program.replay, program.scenario) = (Some(Setup::default()), None);
            program.warn_of_unused_policies(&mut findings);
        }
        let plan = Self { setup: program.replay.clone().unwrap_or_default(), program };
        if let Some(policy) = plan
            .program
            .store
            .policies_in(&plan.setup.tenant)
            .next()
            .filter(|_| !plan.spec().flag(Field::EnableChainMatching))
        {
            let message = "chain matching is disabled and a replay sends chains, so every request is NO_HINT";
            findings.warn(policy.finding(
                Code::ChainMatchingOff,
                message,
                "Remove `enableChainMatching: false`.",
            ));
        }
        let diagnostics: Vec<Diagnostic> =
            trace.errors.iter().cloned().chain(findings.locate(&sources)).collect();
        (no_errors(&diagnostics).then_some(plan), diagnostics)
    }

    fn policy(&self) -> Option<PolicyRef> {
        governing_policy(&self.program, &self.program.store, &self.setup.tenant)
    }

    fn spec(&self) -> PolicySpec {
        self.program.store.spec_in(&self.setup.tenant)
    }

    fn run(
        &self,
        trace: &Trace,
        patch: Option<&Patch>,
        progress: &mut dyn FnMut(f64),
    ) -> (Summary, Analysis) {
        let mut gateway =
            Gateway::<u64>::new(&self.setup, &Patch::objects(patch, &self.program.objects), trace);
        let mut tally = Tally::new(&self.setup, trace);
        for request in 0..trace.requests() {
            let chain = trace.chain(request, &self.setup);
            gateway.advance_to(request, &mut ());
            let served = gateway.serve(request, &chain, &mut ());
            tally.add(request, &chain, &served, gateway.server.index.totals());
            progress((request + 1) as f64 / trace.requests() as f64);
        }
        tally.finish(&gateway.names)
    }
}
