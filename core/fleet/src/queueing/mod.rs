//! `cpol/v2`'s fleets: vLLM engines on one clock, which start and stop.
//!
//! Within an instant come the sweep, the steps that end, the events, the stats, the arrivals, and
//! last the steps that start.

mod engine;
mod pool;
mod subscriber;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cpol_base::limits::REPLAY_MICROS;
use cpol_server::hash::{BlockHash, chained};
use engine::Engine;

use crate::Plan;
use crate::budget::Overrun;
use crate::gateway::Standing;
use crate::outcome::Pod;
use crate::roster::Change;
use crate::run::Model;
use crate::world::{Probe, STATS_MICROS, World};

pub(crate) struct Queueing<H> {
    /// By tenant and number. One that has stopped is `None`.
    engines: Vec<Vec<Option<Box<Engine<H>>>>>,
    step_ends: BinaryHeap<Reverse<(i64, Pod)>>,
    /// Those that may be idle and have work.
    stirred: Vec<Pod>,
    micros: i64,
    unfinished: usize,
    have_all_arrived: bool,
}

impl<H: BlockHash> Queueing<H> {
    pub(crate) fn new(plan: &Plan, is_heard: bool) -> Self {
        let fleet = |tenant| {
            let engine = |_| Some(Box::new(Engine::new(plan, tenant, is_heard)));
            (0..plan.setup.fleet.replicas).map(engine).collect()
        };
        Self {
            engines: (0..plan.schedule.tenants.len()).map(fleet).collect(),
            step_ends: BinaryHeap::new(),
            stirred: Vec::new(),
            micros: -1,
            unfinished: 0,
            have_all_arrived: false,
        }
    }

    fn live(&self, tenant: usize) -> impl Iterator<Item = (usize, &Engine<H>)> {
        let engines = self.engines[tenant].iter().enumerate();
        engines.filter_map(|(replica, engine)| Some((replica, engine.as_deref()?)))
    }

    fn is_over<P: Probe>(&self, world: &World<P>) -> bool {
        (self.have_all_arrived && self.unfinished == 0) || world.is_cut_short()
    }

    /// Ends the present instant, and runs the engines until the steps that end at `stop` have.
    fn run_steps<P: Probe<Hash = H>>(&mut self, stop: i64, world: &mut World<P>) {
        while self.micros < stop && !self.is_over(world) {
            for pod @ (tenant, replica) in self.stirred.drain(..) {
                if let Some(engine) = self.engines[tenant][replica]
                    .as_mut()
                    .filter(|it| it.can_start())
                {
                    self.step_ends
                        .push(Reverse((engine.start_step(self.micros, stop, world), pod)));
                }
            }
            self.micros = self
                .step_ends
                .peek()
                .map_or(stop, |Reverse((end, _))| stop.min(*end));
            while let Some(&Reverse((end, pod @ (tenant, replica)))) = self.step_ends.peek()
                && end == self.micros
            {
                self.step_ends.pop();
                if let Some(engine) = &mut self.engines[tenant][replica] {
                    self.unfinished -= engine.end_step(pod, end, world);
                    self.stirred.push(pod);
                }
            }
        }
        world.advance_to(self.micros);
    }

    fn report_stats<P: Probe>(&self, world: &mut World<P>) {
        for tenant in 0..self.engines.len() {
            for (replica, engine) in self.live(tenant) {
                world.report_stats((tenant, replica), engine.unfinished());
            }
        }
    }

    fn route<P: Probe<Hash = H>>(&mut self, request: usize, world: &mut World<P>) {
        let schedule = &world.plan.schedule;
        let (prompt, tenant) = (schedule.prompt(request), schedule.request(request).tenant);
        let looked_up = world.has_server().then_some(&prompt);
        let mut chain = Vec::new();
        if let Some(prompt) = looked_up {
            let contents = prompt.contents(0).take(prompt.blocks);
            chain.reserve_exact(prompt.blocks);
            chain.extend(chained(contents.map(|it| it ^ world.plan.salt)).map(H::from));
        }
        let standings: Vec<Standing> = self
            .live(tenant)
            .map(|(replica, engine)| engine.standing(replica, looked_up))
            .collect();
        let replica = world.route(&prompt, &chain, &standings);
        if let Some(engine) = &mut self.engines[tenant][replica] {
            engine.enqueue(request);
            self.stirred.push((tenant, replica));
            self.unfinished += 1;
        }
    }

    fn apply<P: Probe<Hash = H>>(&mut self, change: &Change, world: &mut World<P>) {
        let Some(tenant) = change.tenant else {
            return world.restart_server();
        };
        let (engines, mut unanswered) = (&mut self.engines[tenant], Vec::new());
        for engine in change
            .stopping
            .iter()
            .filter_map(|replica| engines[*replica].take())
        {
            self.unfinished -= engine.unfinished();
            unanswered.extend(engine.unanswered());
        }
        self.step_ends
            .retain(|Reverse((_, pod))| pod.0 != tenant || engines[pod.1].is_some());
        for &replica in &change.starting {
            engines.resize_with(engines.len().max(replica + 1), || None);
            engines[replica] = Some(Box::new(Engine::new(
                world.plan,
                tenant,
                world.has_server(),
            )));
            world.outcome.note_load((tenant, replica), 0);
        }
        unanswered.sort_unstable();
        for request in unanswered {
            world.spend(1 + world.plan.schedule.prompt_blocks(request) as u64);
            self.route(request, world);
        }
    }
}

impl<P: Probe> Model<P> for Queueing<P::Hash> {
    fn advance_to(&mut self, micros: i64, world: &mut World<P>) {
        let changes = &world.plan.roster.changes;
        while self.micros < micros && !self.is_over(world) {
            let next_change = changes.get(world.outcome.changes);
            let next_lookup = next_change.map_or(micros, |change| micros.min(change.micros));
            // Stats replace each other, so only the last round before a lookup matters.
            let round = (next_lookup - 1) / STATS_MICROS * STATS_MICROS;
            let stop = if round > self.micros.max(0) {
                round
            } else {
                next_lookup
            };
            self.run_steps(stop, world);
            if self.is_over(world) {
                return;
            }
            while let Some(change) = changes
                .get(world.outcome.changes)
                .filter(|change| change.micros == stop && world.overrun.is_none())
            {
                self.apply(change, world);
                world.outcome.changes += 1;
            }
            if stop > 0 && stop % STATS_MICROS == 0 && world.has_server() {
                self.report_stats(world);
            }
        }
    }

    fn arrive(&mut self, request: usize, world: &mut World<P>) {
        self.route(request, world);
    }

    fn finish(&mut self, world: &mut World<P>) {
        self.have_all_arrived = true;
        self.advance_to(REPLAY_MICROS, world);
        if !self.is_over(world) {
            world.overrun = Some(Overrun::Clock);
        }
    }

    fn loads(&self, tenant: usize) -> impl Iterator<Item = (usize, usize)> {
        self.live(tenant)
            .map(|(replica, engine)| (replica, engine.unfinished()))
    }
}
