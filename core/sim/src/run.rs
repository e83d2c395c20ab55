//! Feeds the requests to the engines.

use cpol_server::Rules;

use crate::control_plane::ControlPlane;
use crate::engines::Engines;
use crate::{Baseline, Outcome, Overrun, Probe, Simulation};

/// What the gateways go by.
pub enum Steering {
    /// Under these rules, which are the tenants' in order.
    Server(Vec<Rules>),
    /// There is no server.
    Alone(Baseline),
}

impl Simulation<'_> {
    /// `progress` hears the share that is done.
    pub fn run<P: Probe>(
        self,
        steering: Steering,
        probe: &mut P,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Outcome, Overrun> {
        let mut plane = ControlPlane::new(self, steering, probe);
        feed(&mut plane, progress);
        progress(1.0);
        plane.finish()
    }
}

fn feed<P: Probe>(plane: &mut ControlPlane<P>, progress: &mut dyn FnMut(f64)) {
    let sim = plane.sim;
    let mut engines = Engines::new(sim, plane.has_server());
    open_period(&engines, plane);
    let (shortcut, first_counted) = (sim.shortcut, sim.served().next().map(|(at, _)| at));
    let mut skips = shortcut.skips.iter().peekable();
    for (at, request) in sim.served_among(0..sim.traffic.count()) {
        if let Some(skip) = skips.next_if(|it| at >= it.after * shortcut.requests_in_a_copy) {
            engines.advance_to(request.micros - 1, plane);
            plane.skip(skip.copies);
        }
        if Some(at) == first_counted && shortcut.first_counted > 0 {
            plane.outcome.start_counting(at);
            open_period(&engines, plane);
        }
        while let Some(last_moment) = plane.outcome.period_ending_before(request.micros) {
            engines.advance_to(last_moment, plane);
            plane.note_index();
            plane.outcome.next_period(at);
            open_period(&engines, plane);
        }
        engines.advance_to(request.micros, plane);
        if plane.is_cut_short() {
            return;
        }
        plane.latest_request = at;
        engines.route(at, plane);
        progress(at as f64 / sim.traffic.count() as f64);
    }
    engines.finish(plane);
}

fn open_period<P: Probe>(engines: &Engines<P::Hash>, plane: &mut ControlPlane<P>) {
    for tenant in 0..plane.sim.traffic.tenants().len() {
        for it in engines.endpoints(tenant) {
            plane.outcome.note_load((tenant, it.replica), it.unfinished);
        }
    }
}
