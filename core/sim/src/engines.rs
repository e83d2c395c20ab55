//! Every tenant's engines, on one clock.
//!
//! Within an instant come the sweep, the steps that end, the events, the stats, the arrivals, and
//! last the steps that start.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cpol_base::limits::REPLAY_MICROS;
use cpol_server::hash::BlockHash;

use crate::control_plane::ControlPlane;
use crate::engine::Engine;
use crate::{Change, Endpoint, Overrun, Pod, Probe, Routing, STATS_MICROS, Simulation};

pub(crate) struct Engines<H> {
    /// Then by number. One that has stopped is `None`.
    by_tenant: Vec<Vec<Option<Box<Engine<H>>>>>,
    step_ends: BinaryHeap<Reverse<(i64, Pod)>>,
    /// Those that may be idle and have work.
    stirred: Vec<Pod>,
    micros: i64,
    unfinished: usize,
    have_all_arrived: bool,
}

impl<H: BlockHash> Engines<H> {
    pub(crate) fn new(sim: Simulation, is_heard: bool) -> Self {
        let fleet = |tenant| {
            let engine = |_| Some(Box::new(Engine::new(sim, tenant, is_heard)));
            (0..sim.fleet.replicas).map(engine).collect()
        };
        Self {
            by_tenant: (0..sim.traffic.tenants().len()).map(fleet).collect(),
            step_ends: BinaryHeap::new(),
            stirred: Vec::new(),
            micros: -1,
            unfinished: 0,
            have_all_arrived: false,
        }
    }

    fn live(&self, tenant: usize) -> impl Iterator<Item = (usize, &Engine<H>)> {
        let engines = self.by_tenant[tenant].iter().enumerate();
        engines.filter_map(|(replica, engine)| Some((replica, engine.as_deref()?)))
    }

    fn is_over<P: Probe>(&self, plane: &ControlPlane<P>) -> bool {
        (self.have_all_arrived && self.unfinished == 0) || plane.is_cut_short()
    }

    /// Ends the present instant, and runs the engines until the steps that end at `stop` have.
    fn run_steps<P: Probe<Hash = H>>(&mut self, stop: i64, plane: &mut ControlPlane<P>) {
        while self.micros < stop && !self.is_over(plane) {
            for pod @ (tenant, replica) in self.stirred.drain(..) {
                if let Some(engine) = self.by_tenant[tenant][replica]
                    .as_mut()
                    .filter(|it| it.can_start())
                {
                    let end = engine.start_step(tenant, (self.micros, stop), plane);
                    self.step_ends.push(Reverse((end, pod)));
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
                if let Some(engine) = &mut self.by_tenant[tenant][replica] {
                    self.unfinished -= engine.end_step(pod, end, plane);
                    self.stirred.push(pod);
                }
            }
        }
        plane.advance_to(self.micros);
    }

    fn report_stats<P: Probe>(&self, plane: &mut ControlPlane<P>) {
        for tenant in 0..self.by_tenant.len() {
            for (replica, engine) in self.live(tenant) {
                plane.report_stats((tenant, replica), engine.unfinished());
            }
        }
    }

    pub(crate) fn route<P: Probe<Hash = H>>(
        &mut self,
        request: usize,
        plane: &mut ControlPlane<P>,
    ) {
        let traffic = plane.sim.traffic;
        let (prompt, tenant) = (traffic.prompt(request), traffic.request(request).tenant);
        let mut routing = Routing {
            endpoints: self.endpoints(tenant).collect(),
            ..Routing::default()
        };
        if plane.has_server() {
            routing.holdings = self
                .live(tenant)
                .map(|(_, it)| it.holding(&prompt, &plane.shared_tiers[tenant]))
                .collect();
        }
        let replica = plane.route(&prompt, routing);
        if let Some(engine) = &mut self.by_tenant[tenant][replica] {
            engine.enqueue(request);
            self.stirred.push((tenant, replica));
            self.unfinished += 1;
        }
    }

    fn apply<P: Probe<Hash = H>>(&mut self, change: &Change, plane: &mut ControlPlane<P>) {
        let Some(tenant) = change.tenant else {
            return plane.restart_server();
        };
        let (engines, mut unanswered) = (&mut self.by_tenant[tenant], Vec::new());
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
            engines[replica] = Some(Box::new(Engine::new(plane.sim, tenant, plane.has_server())));
            plane.outcome.note_load((tenant, replica), 0);
        }
        unanswered.sort_unstable();
        for request in unanswered {
            plane.spend(1 + plane.sim.traffic.prompt(request).blocks as u64);
            self.route(request, plane);
        }
    }

    /// Runs all that comes before an arrival at this time.
    pub(crate) fn advance_to<P: Probe<Hash = H>>(
        &mut self,
        micros: i64,
        plane: &mut ControlPlane<P>,
    ) {
        let changes = &plane.sim.roster.changes;
        while self.micros < micros && !self.is_over(plane) {
            let next_change = changes.get(plane.outcome.changes);
            let next_lookup = next_change.map_or(micros, |change| micros.min(change.micros));
            // Stats replace each other, so only the last round before a lookup matters.
            let round = (next_lookup - 1) / STATS_MICROS * STATS_MICROS;
            let stop = if round > self.micros.max(0) {
                round
            } else {
                next_lookup
            };
            self.run_steps(stop, plane);
            if self.is_over(plane) {
                return;
            }
            while let Some(change) = changes
                .get(plane.outcome.changes)
                .filter(|change| change.micros == stop && plane.overrun.is_none())
            {
                self.apply(change, plane);
                plane.outcome.changes += 1;
            }
            if stop > 0 && stop % STATS_MICROS == 0 && plane.has_server() {
                self.report_stats(plane);
            }
        }
    }

    /// Runs until the last request has ended.
    pub(crate) fn finish<P: Probe<Hash = H>>(&mut self, plane: &mut ControlPlane<P>) {
        self.have_all_arrived = true;
        self.advance_to(REPLAY_MICROS, plane);
        if !self.is_over(plane) {
            plane.overrun = Some(Overrun::Clock);
        }
    }

    pub(crate) fn endpoints(&self, tenant: usize) -> impl Iterator<Item = Endpoint> {
        self.live(tenant).map(|(replica, engine)| Endpoint {
            replica,
            unfinished: engine.unfinished(),
        })
    }
}
