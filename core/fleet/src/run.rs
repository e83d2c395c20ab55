//! Feeds a plan's requests to a model of its engines.

use cpol_server::Rules;

use crate::immediate::Immediate;
use crate::queueing::Queueing;
use crate::world::{Probe, World};
use crate::{Outcome, Plan, Stopped};

/// Every tenant's engines. They route through the [`World`], and tell it what they cache.
pub(crate) trait Model<P: Probe> {
    /// Runs all that comes before an arrival at this time.
    fn advance_to(&mut self, micros: i64, world: &mut World<P>);
    fn arrive(&mut self, request: usize, world: &mut World<P>);
    /// Runs until the last request has ended.
    fn finish(&mut self, world: &mut World<P>);
    /// The number of each of the tenant's live replicas, and its unfinished requests.
    fn loads(&self, tenant: usize) -> impl Iterator<Item = (usize, usize)>;
}

/// With no `rules` there is no server, and requests go round-robin.
pub(crate) fn run<P: Probe>(
    plan: &Plan,
    rules: Option<Vec<Rules>>,
    probe: &mut P,
    progress: &mut dyn FnMut(f64),
) -> Result<Outcome, Stopped> {
    let mut world = World::new(plan, rules, probe);
    if plan.is_queueing() {
        feed(
            Queueing::new(plan, world.has_server()),
            &mut world,
            progress,
        );
    } else {
        feed(Immediate::new(plan), &mut world, progress);
    }
    progress(1.0);
    world.finish()
}

fn feed<P: Probe>(mut model: impl Model<P>, world: &mut World<P>, progress: &mut dyn FnMut(f64)) {
    let plan = world.plan;
    open_period(&model, world);
    for (at, request) in plan.served() {
        while let Some(last_moment) = world.outcome.period_ending_before(request.micros) {
            model.advance_to(last_moment, world);
            world.note_index();
            world.outcome.next_period(at);
            open_period(&model, world);
        }
        model.advance_to(request.micros, world);
        if world.is_cut_short() {
            return;
        }
        world.latest_request = at;
        model.arrive(at, world);
        progress(at as f64 / plan.schedule.count() as f64);
    }
    model.finish(world);
}

fn open_period<P: Probe>(model: &impl Model<P>, world: &mut World<P>) {
    for tenant in 0..world.plan.schedule.tenants.len() {
        for (replica, unfinished) in model.loads(tenant) {
            world.outcome.note_load((tenant, replica), unfinished);
        }
    }
}
