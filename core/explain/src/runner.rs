//! Runs a scenario's steps against a server, stopping at each lookup.

use std::sync::Arc;

use cpol_base::clock::Duration;
use cpol_base::cost::{Cost, work};
use cpol_base::limits;
use cpol_input::kind::Kind;
use cpol_input::manifest::Object;
use cpol_input::scenario::{Action, EventStep, LookupStep, ReportStep, Scenario, Wire, refusal};
use cpol_input::store::Store;
use cpol_server::Server;
use cpol_server::hash::{BlockHash, WireHash};
use cpol_server::lookup::{Answer, Observer};
use cpol_server::message::{Event, Held, Report};
use cpol_syntax::diagnostic::Problem;
use cpol_syntax::source::Span;

use crate::{History, Patch, forecast};

/// How much of what the limits allow is this run's.
#[derive(Clone, Copy)]
struct Share {
    /// How many like it there are.
    runs: u64,
    /// Work that it may not use.
    gone: u64,
}

impl Share {
    const WHOLE: Self = Self { runs: 1, gone: 0 };
}

#[derive(Clone)]
pub struct Runner<'s> {
    pub server: Server<WireHash>,
    /// The objects in force.
    pub store: Store,
    pub(crate) history: History,
    scenario: &'s Scenario,
    patch: Option<&'s Patch>,
    next: usize,
    /// All that neither the scenario, the index nor the history counts.
    spent: Cost,
    share: Share,
    refusal: Option<Problem>,
}

impl<'s> Runner<'s> {
    /// Puts the objects in force and runs the reports that `replicas` stands for.
    pub fn new(
        scenario: &'s Scenario,
        objects: &[Arc<Object>],
        patch: Option<&'s Patch>,
        history: History,
    ) -> Self {
        Self::within(Share::WHOLE, scenario, objects, patch, history)
    }

    /// One of two runs side by side, which the limits bound together.
    pub(crate) fn paired(scenario: &'s Scenario, objects: &[Arc<Object>]) -> Self {
        let half = Share { runs: 2, gone: 0 };
        Self::within(half, scenario, objects, None, History::default())
    }

    /// A run that stops after `work`.
    pub(crate) fn trial(
        scenario: &'s Scenario,
        objects: &[Arc<Object>],
        patch: &'s Patch,
        work: u64,
    ) -> Self {
        let gone = limits::WORK.saturating_sub(work + scenario.cost.all_work());
        let share = Share { runs: 1, gone };
        Self::within(share, scenario, objects, Some(patch), History::default())
    }

    fn within(
        share: Share,
        scenario: &'s Scenario,
        objects: &[Arc<Object>],
        patch: Option<&'s Patch>,
        history: History,
    ) -> Self {
        let server = Server::new(scenario.settings, scenario.start);
        let mut runner = Self {
            server,
            store: Store::default(),
            history,
            scenario,
            patch,
            next: 0,
            share,
            spent: Cost::default(),
            refusal: None,
        };
        let added = patch.and_then(Patch::added);
        objects
            .iter()
            .chain(&added)
            .for_each(|object| runner.apply(object));
        let foreseen = forecast::least_work(scenario, &runner.server) * share.runs;
        runner.refusal = refusal(runner.cost() + Cost::work(foreseen), scenario.span);
        runner.history.begin_step(None, &runner.server);
        for report in &scenario.setup {
            if runner.can_afford_a_step(scenario.span) {
                runner.report(report);
            }
        }
        runner
    }

    /// The limit at which the run has stopped. It then has no more lookups, and its index is not
    /// the scenario's last: show this error in place of any result.
    pub fn refusal(&self) -> Option<&Problem> {
        self.refusal.as_ref()
    }

    pub(crate) fn cost(&self) -> Cost {
        let own = self.scenario.cost + self.spent + self.server.index.cost() + self.history.cost();
        Cost {
            work: own.work * self.share.runs + self.share.gone,
            bytes: own.bytes * self.share.runs,
        }
    }

    /// What it would take to come this far again, without explaining.
    pub(crate) fn work_of_a_rerun(&self) -> u64 {
        (self.server.index.cost()).all_work() + self.spent.work
    }

    pub(crate) fn spend(&mut self, cost: Cost) {
        self.spent += cost;
    }

    fn can_afford_a_step(&mut self, span: Span) -> bool {
        self.spent.work += work::STEP;
        if self.refusal.is_none() {
            self.refusal = refusal(self.cost(), span);
        }
        self.refusal.is_none()
    }

    /// A chain that repeats a hash can have one lookup visit more entries than any index has, so
    /// that is counted beforehand.
    fn foresee(&mut self, step: &LookupStep) {
        let (index, hashes) = (&self.server.index, step.payload.blocks().hashes);
        let candidates = index.replicas().len() as u64;
        self.spent.work += candidates * work::CANDIDATE;
        if step.payload.shorthand.is_none()
            && hashes.len() as u64 * candidates > limits::BLOCKS
            && let Some(partition) = index.locate(step.keys.borrow()).partition
        {
            let holders = hashes
                .iter()
                .map(|hash| index.holder_count(partition, hash) as u64);
            let work = holders.sum::<u64>() * work::PROBE;
            // Otherwise the lookup itself will count it.
            if (self.cost() + Cost::work(work)).all_work() > limits::WORK {
                self.spent.work += work;
            }
        }
    }

    /// Runs the steps before the next lookup, and returns that for the caller to run.
    pub fn next_lookup(&mut self) -> Option<(usize, &'s LookupStep)> {
        self.next_lookup_before(usize::MAX)
    }

    /// Runs every step before `step`, lookups too.
    pub fn run_until(&mut self, step: usize) {
        while let Some((_, lookup)) = self.next_lookup_before(step) {
            self.lookup(lookup, &mut ());
        }
    }

    /// Lets time pass, with nothing happening but the sweeps.
    pub fn wait(&mut self, duration: Duration) {
        self.server
            .advance_to(self.server.now() + duration, &mut self.history);
    }

    /// A copy that has waited.
    pub fn after(&self, duration: Duration) -> Self {
        let mut copy = self.clone();
        copy.wait(duration);
        copy
    }

    pub fn lookup(&mut self, step: &LookupStep, observer: &mut impl Observer<WireHash>) -> Answer {
        let answer = step.with_request(|request| self.server.lookup(request, observer));
        self.spent.work += answer.work;
        answer
    }

    /// As [`Self::next_lookup`], but stops before the step `end`.
    pub fn next_lookup_before(&mut self, end: usize) -> Option<(usize, &'s LookupStep)> {
        while self.next < end {
            let (at, step) = (self.next, self.scenario.steps.get(self.next)?);
            if let Action::Lookup(lookup) = &step.action {
                self.foresee(lookup);
            }
            if !self.can_afford_a_step(step.span) {
                break;
            }
            self.next += 1;
            self.history.begin_step(Some(at), &self.server);
            match &step.action {
                Action::Lookup(lookup) => return Some((at, lookup)),
                Action::Report(report) => self.report(report),
                Action::Event(event) => self.event(event),
                Action::Advance(duration) => self.wait(*duration),
                Action::Apply(object) => self.apply(object),
                Action::Delete {
                    kind,
                    namespace,
                    name,
                } => self.delete(*kind, namespace, name),
            }
        }
        None
    }

    fn apply(&mut self, object: &Arc<Object>) {
        let patched = self.patch.and_then(|patch| patch.changed(object));
        if let Some(replaced) = self.store.apply(patched.as_ref().unwrap_or(object)) {
            self.govern_tenant_of(&replaced);
        }
        self.govern_tenant_of(object);
    }

    fn delete(&mut self, kind: Kind, namespace: &str, name: &str) {
        if let Some(deleted) = self.store.delete(kind, namespace, name) {
            self.govern_tenant_of(&deleted);
        }
    }

    fn govern_tenant_of(&mut self, object: &Object) {
        let tenant = object.governed_tenant();
        self.server.govern(tenant, self.store.rules_of(tenant));
    }

    fn report(&mut self, step: &ReportStep) {
        let (items, blocks) = (step.prefixes.iter(), self.scenario.reported_blocks);
        let unkept: Vec<_> = items.map(|item| item.payload.unkept(blocks)).collect();
        let held = step
            .prefixes
            .iter()
            .zip(&unkept)
            .map(|(item, unkept)| Held {
                blocks: unkept
                    .as_ref()
                    .map_or_else(|| item.payload.blocks(), Wire::blocks),
                tier: item.tier,
                adapter: &item.adapter,
            });
        let at = step.at.unwrap_or(self.server.now());
        let report = Report {
            replica: &step.replica,
            keys: step.keys.borrow(),
            at,
            prefixes: &held.collect::<Vec<_>>(),
            load: step.load,
        };
        let replica = self.server.index.report(&report, &mut self.history);
        self.history.hear(replica, at);
    }

    fn event(&mut self, step: &EventStep) {
        let hash = step
            .payload
            .as_ref()
            .and_then(|payload| payload.blocks().exact.cloned().or_else(WireHash::empty));
        let at = step.at.unwrap_or(self.server.now());
        let event = Event {
            kind: step.kind,
            replica: &step.replica,
            keys: step.keys.borrow(),
            at,
            hashes: hash.as_slice(),
        };
        self.server.index.event(&event, &mut self.history);
        if let Some(replica) = self.server.index.replica_id(&step.replica) {
            self.history.hear(replica, at);
        }
    }
}
