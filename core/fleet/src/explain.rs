//! Runs a replay up to one request, this time remembering what became of its blocks.

use cpol_explain::History;
use cpol_explain::inquiry::{Inquiry, Steps};
use cpol_explain::report::Lookup;
use cpol_server::Server;
use cpol_server::hash::WireHash;
use cpol_server::message::Request;
use cpol_sim::{Endpoint, Fate, Holding, Outcome, Probe, Routing, Steering, Traffic};
use cpol_syntax::source::Source;
use cpol_syntax::words::{counted, grouped};
use cpol_traffic::Trace;

use crate::report::{EngineHolding, ExplainedRequest};
use crate::{Plan, time};

/// `request` is a position in time order. `None` if the input has an error, or if the trace has no
/// such request or the engines refuse it.
pub fn explain_request(
    sources: &[Source],
    trace: &Trace,
    request: usize,
    progress: &mut dyn FnMut(f64),
) -> Option<ExplainedRequest> {
    let plan = Plan::read(sources, trace).0?;
    let count = plan.schedule.count();
    if request >= count || !plan.sim().is_served(request) {
        return None;
    }
    let chain = plan.schedule.prompt(request).chain(plan.salt);
    let mut witness = Witness {
        plan: &plan,
        request,
        history: History::watching(&chain),
        lookup: None,
        routing: Routing::default(),
        routings: 0,
    };
    let mut on_the_way =
        |share: f64| progress((share * count as f64 / (request + 1) as f64).min(1.0));
    let outcome = plan
        .sim()
        .run(
            Steering::Server(plan.rules.clone()),
            &mut witness,
            &mut on_the_way,
        )
        .ok()?;
    witness.testify(&outcome.fates[request])
}

struct Witness<'a> {
    plan: &'a Plan,
    request: usize,
    history: History,
    /// This and the next are of its latest routing.
    lookup: Option<Lookup>,
    routing: Routing,
    routings: u32,
}

impl Probe for Witness<'_> {
    type Hash = WireHash;
    type Journal = History;

    fn journal(&mut self, request: usize, server: &Server<WireHash>) -> &mut History {
        self.history.begin_step(Some(request), server);
        &mut self.history
    }

    fn before_lookup(
        &mut self,
        step: usize,
        server: &Server<WireHash>,
        request: &Request<WireHash>,
    ) {
        if step == self.request {
            let policy = self.plan.policies[self.plan.schedule.request(step).tenant].clone();
            let inquiry = Inquiry {
                server,
                history: &self.history,
                request,
                payload: None,
                policy,
                step,
                steps: Steps::Requests,
            };
            self.lookup = Some(inquiry.explain().lookup);
        }
    }

    fn routed(&mut self, request: usize, routing: &Routing) {
        if request == self.request {
            self.routing = routing.clone();
            self.routings += 1;
        }
    }

    fn has_seen_enough(&self, outcome: &Outcome) -> bool {
        self.routings > 0 && outcome.fates[self.request].ttft_micros > 0
    }
}

impl Witness<'_> {
    fn testify(mut self, fate: &Fate) -> Option<ExplainedRequest> {
        let plan = self.plan;
        Some(ExplainedRequest {
            lookup: self.lookup.take()?,
            summary: self.story(fate),
            replica_id: plan.roster.names[fate.replica as usize].clone(),
            followed: self.routing.is_followed,
            routings: self.routings,
            input_tokens: plan.schedule.request(self.request).input_tokens.into(),
            reused_tokens: fate.reused_tokens.into(),
            loaded_tokens: fate.loaded_tokens.into(),
            wait_micros: Some(fate.wait_micros),
            ttft_micros: Some(fate.ttft_micros),
            time_caveat: Some(plan.time_caveat()),
            engines: (self.routing.endpoints.iter().zip(&self.routing.holdings))
                .map(|(endpoint, holding)| self.holding(*endpoint, *holding))
                .collect(),
        })
    }

    fn holding(&self, endpoint: Endpoint, holding: Holding) -> EngineHolding {
        let tokens = |blocks: usize| (blocks * self.plan.block_size()) as u64;
        let (gpu_tokens, offloaded_tokens) = (
            tokens(holding.on_gpu),
            tokens(holding.held - holding.on_gpu),
        );
        let held = match (gpu_tokens, offloaded_tokens) {
            (0, 0) => "had none of it".to_owned(),
            (on_gpu, 0) => format!("had {} on the GPU", counted(on_gpu, "token")),
            (0, offloaded) => format!("had {} offloaded", counted(offloaded, "token")),
            (on_gpu, offloaded) => format!(
                "had {} on the GPU and {} more offloaded",
                counted(on_gpu, "token"),
                grouped(offloaded)
            ),
        };
        EngineHolding {
            replica_id: self.plan.roster.names[endpoint.replica].clone(),
            gpu_tokens,
            offloaded_tokens,
            unfinished: endpoint.unfinished as u64,
            brief: format!("{held}; {} unfinished", grouped(endpoint.unfinished)),
        }
    }

    fn story(&self, fate: &Fate) -> String {
        let (plan, routing) = (self.plan, &self.routing);
        let name = &plan.roster.names[fate.replica as usize];
        let input = counted(plan.schedule.request(self.request).input_tokens, "token");
        let loaded = match fate.loaded_tokens {
            0 => String::new(),
            tokens => format!(", {} of them from the offload tier", grouped(tokens)),
        };
        let sentences = [
            (self.routings > 1).then(|| {
                "Its replica stopped before its first token, so it was routed again.".to_owned()
            }),
            plan.schedule.prompt(self.request).is_for_adapter.then(|| {
                "It is for an adapter, whose blocks the subscriber never reports.".to_owned()
            }),
            routing
                .names_a_gone_pod
                .then(|| "The first replica offered was gone.".to_owned()),
            Some(if routing.is_followed {
                format!("The gateway followed the hint to {name}.")
            } else {
                format!("The gateway followed no hint, and fell back on {name}.")
            }),
            Some(format!(
                "That engine had {} of its {input}{loaded}.",
                grouped(fate.reused_tokens)
            )),
            fate.missed.map(|(blocks, _)| {
                format!(
                    "Another held {} more when it was routed.",
                    grouped(blocks as usize * plan.block_size())
                )
            }),
            Some(format!(
                "It waited {} to be admitted, and its first token came after {}.",
                time(fate.wait_micros),
                time(fate.ttft_micros)
            )),
        ];
        sentences
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" ")
    }
}
