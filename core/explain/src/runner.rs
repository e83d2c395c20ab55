//! Runs a scenario's steps against a server, stopping at each lookup.

use std::sync::Arc;

use cpol_base::clock::Duration;
use cpol_input::kind::Kind;
use cpol_input::manifest::Object;
use cpol_input::scenario::{Action, EventStep, LookupStep, ReportStep, Scenario};
use cpol_input::store::Store;
use cpol_server::Server;
use cpol_server::hash::{BlockHash, WireHash};
use cpol_server::lookup::{Answer, Observer};
use cpol_server::message::{Event, Held, Report};

use crate::{History, Patch};

#[derive(Clone)]
pub struct Runner<'s> {
    pub server: Server<WireHash>,
    /// The objects in force.
    pub store: Store,
    pub(crate) history: History,
    scenario: &'s Scenario,
    patch: Option<&'s Patch>,
    next: usize,
}

impl<'s> Runner<'s> {
    /// Puts the objects in force and runs the reports that `replicas` stands for.
    pub fn new(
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
        };
        let added = patch.and_then(Patch::added);
        objects
            .iter()
            .chain(&added)
            .for_each(|object| runner.apply(object));
        runner.history.begin_step(None, &runner.server);
        scenario
            .setup
            .iter()
            .for_each(|report| runner.report(report));
        runner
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
        step.with_request(|request| self.server.lookup(request, observer))
    }

    /// As [`Self::next_lookup`], but stops before the step `end`.
    pub fn next_lookup_before(&mut self, end: usize) -> Option<(usize, &'s LookupStep)> {
        while self.next < end {
            let (at, step) = (self.next, self.scenario.steps.get(self.next)?);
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
        let held = step.prefixes.iter().map(|item| Held {
            blocks: item.payload.blocks(),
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
