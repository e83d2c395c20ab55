//! A text that is fit to replay, and its runs.

use cpol_explain::History;
use cpol_explain::case::{Case, Steps};
use cpol_explain::report::Lookup;
use cpol_input::policy::PolicySpec;
use cpol_input::program::Program;
use cpol_input::replay::Setup;
use cpol_input::store::PolicyRef;
use cpol_server::hash::WireHash;
use cpol_server::{Policy, Rules};
use cpol_syntax::diagnostic::{Code, Diagnostic, Layer, no_errors};
use cpol_syntax::source::{Source, Sources};
use cpol_traffic::{Requests, Trace};

use crate::engine::chain_of;
use crate::gateway::{self, Gateway};
use crate::report::{Analysis, Summary};
use crate::tally::Tally;

#[derive(Clone, Debug)]
pub struct Plan {
    pub setup: Setup,
    /// The policy that governs the replay's tenant. `None` if none can.
    pub policy: Option<PolicyRef>,
    /// What that policy says.
    pub spec: PolicySpec,
    quota: Option<u64>,
}

impl Plan {
    /// `None` if the sources or the trace have an error.
    pub fn read(sources: &[Source], trace: &Trace) -> (Option<Self>, Vec<Diagnostic>) {
        let sources = Sources::new(sources);
        let (mut program, mut findings) = Program::read(&sources, Layer::Resolution);
        if program.replay.is_none() {
            let setup = Setup::for_policies(&program.store);
            (program.replay, program.scenario) = (Some(setup), None);
            program.warn_of_unused_policies(&mut findings);
        }
        let (setup, store) = (program.replay.take().unwrap_or_default(), &program.store);
        let rules = store.rules_of(&setup.tenant);
        if let Some(policy) = store.policies_in(&setup.tenant).next()
            && !rules.policy.chain_matching
        {
            let message =
                "chain matching is disabled and a replay sends chains, so every request is NO_HINT";
            let help = "Remove `enableChainMatching: false`.";
            findings.warn(policy.finding(Code::ChainMatchingOff, message, help));
        }
        let plan = Self {
            policy: program.governing_policy(store, &setup.tenant),
            spec: store.spec_in(&setup.tenant),
            quota: rules.quota,
            setup,
        };
        let mut diagnostics = Requests::of(trace).errors.clone();
        diagnostics.extend(findings.locate(&sources));
        (no_errors(&diagnostics).then_some(plan), diagnostics)
    }

    fn rules(&self, policy: Policy) -> Rules {
        Rules {
            policy,
            quota: self.quota,
        }
    }

    /// Replays the trace with `policy` in place of the plan's own.
    pub fn run(
        &self,
        trace: &Trace,
        policy: &Policy,
        progress: &mut dyn FnMut(f64),
    ) -> (Summary, Analysis) {
        let (setup, trace) = (&self.setup, Requests::of(trace));
        let mut gateway = Gateway::<u64>::new(setup, self.rules(*policy), trace);
        let mut tally = Tally::new(setup, trace);
        for request in 0..trace.rows.len() {
            let chain = chain_of(trace, request, setup);
            let arrival = trace.rows[request].micros;
            while let Some(last_moment) = tally.period_ending_before(arrival) {
                gateway.advance_to(last_moment, &mut ());
                tally.close_period(gateway.server.index.totals());
            }
            gateway.advance_to(arrival, &mut ());
            let served = gateway.serve(request, &chain, &mut ());
            tally.add(request, &chain, &served, gateway.server.index.totals());
            progress((request + 1) as f64 / trace.rows.len() as f64);
        }
        tally.finish(&gateway.names)
    }

    /// Runs the replay up to one request, this time remembering what became of its blocks.
    pub(crate) fn explain(
        &self,
        trace: &Trace,
        step: usize,
        progress: &mut dyn FnMut(f64),
    ) -> Lookup {
        let (setup, trace) = (&self.setup, Requests::of(trace));
        let chain = chain_of::<WireHash>(trace, step, setup);
        let mut history = History::watching(&chain);
        let mut gateway = Gateway::new(setup, self.rules(self.spec.resolve()), trace);
        for earlier in 0..=step {
            history.begin_step(Some(earlier), &gateway.server);
            gateway.advance_to(trace.rows[earlier].micros, &mut history);
            if earlier < step {
                history.begin_step(Some(earlier), &gateway.server);
                gateway.serve(earlier, &chain_of(trace, earlier, setup), &mut history);
                progress(earlier as f64 / step as f64);
            }
        }
        let counts = vec![setup.settings.block_size as i32; chain.len()];
        let case = Case {
            server: &gateway.server,
            history: &history,
            request: &gateway::request(setup, &chain, &counts),
            payload: None,
            policy: self.policy.clone(),
            step,
            steps: Steps::Requests,
        };
        case.explain().lookup
    }
}
