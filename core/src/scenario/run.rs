//! Runs a scenario's steps against a server, stopping at each lookup.

use std::rc::Rc;

use super::{Action, EventStep, LookupStep, ReportStep, Scenario};
use crate::clock::Duration;
use crate::explain::{Case, Explained, History};
use crate::hash::{BlockHash, WireHash};
use crate::lookup::{Answer, Observer};
use crate::manifest::{Field, Object, PolicySpec, Spec, Value};
use crate::message::{Event, Held, Report, Request};
use crate::report::PolicyRef;
use crate::server::Server;

/// One policy value changed, for asking "what if?" without editing the text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Patch {
    pub policy: PolicyRef,
    pub field: Field,
    pub value: Value,
}

impl Patch {
    fn apply_to(patch: Option<&Self>, object: &Rc<Object>) -> Rc<Object> {
        let (Some(Self { policy, field, value }), Spec::Policy(spec)) = (patch, &object.spec) else {
            return object.clone();
        };
        if *policy != PolicyRef::of(object) {
            return object.clone();
        }
        let mut spec = spec.clone();
        spec.set(*field, value.clone());
        Rc::new(Object { spec: Spec::Policy(spec), ..Object::clone(object) })
    }

    /// `objects` with the change made, and with its policy added if it does not exist yet.
    pub fn objects(patch: Option<&Self>, objects: &[Rc<Object>]) -> Vec<Rc<Object>> {
        let added = patch.filter(|patch| !patch.policy.exists).map(|Self { policy, field, value }| {
            let mut spec = PolicySpec::default();
            spec.set(*field, value.clone());
            let (namespace, name) = (policy.namespace.clone(), policy.name.clone());
            Rc::new(Object {
                namespace,
                name,
                spec: Spec::Policy(spec),
                step: None,
                span: Default::default(),
            })
        });
        objects.iter().map(|object| Self::apply_to(patch, object)).chain(added).collect()
    }
}

pub struct Runner<'s> {
    pub server: Server<WireHash>,
    pub history: History,
    scenario: &'s Scenario,
    patch: Option<&'s Patch>,
    next: usize,
}

impl<'s> Runner<'s> {
    /// Puts the objects in force and runs the reports that `replicas` stands for.
    pub fn new(
        scenario: &'s Scenario,
        objects: &[Rc<Object>],
        patch: Option<&'s Patch>,
        history: History,
    ) -> Self {
        let mut server = Server::new(scenario.settings, scenario.start);
        Patch::objects(patch, objects).into_iter().for_each(|object| server.apply(object));
        let mut runner = Self { server, history, scenario, patch, next: 0 };
        runner.history.begin_step(None, &runner.server);
        scenario.setup.iter().for_each(|report| runner.report(report));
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

    /// Says why the lookup would get its answer, and changes nothing.
    pub fn explain(&self, at: usize, step: &LookupStep, policy: Option<PolicyRef>) -> Explained {
        step.with_request(|request| {
            Case {
                server: &self.server,
                history: &self.history,
                request,
                payload: Some(&step.payload),
                policy,
                step: at,
                step_noun: "step",
            }
            .explain()
        })
    }

    /// A copy in which nothing happens for a while.
    pub fn fork(&self, wait: Duration) -> Self {
        let mut fork = Self { server: self.server.clone(), history: self.history.clone(), ..*self };
        fork.server.advance_to(fork.server.now() + wait, &mut fork.history);
        fork
    }

    pub fn lookup(&mut self, step: &LookupStep, observer: &mut impl Observer<WireHash>) -> Answer {
        step.with_request(|request| self.server.lookup(request, observer))
    }

    fn next_lookup_before(&mut self, end: usize) -> Option<(usize, &'s LookupStep)> {
        while self.next < end {
            let (at, step) = (self.next, self.scenario.steps.get(self.next)?);
            self.next += 1;
            self.history.begin_step(Some(at), &self.server);
            match &step.action {
                Action::Lookup(lookup) => return Some((at, lookup)),
                Action::Report(report) => self.report(report),
                Action::Event(event) => self.event(event),
                Action::Advance(duration) => {
                    self.server.advance_to(self.server.now() + *duration, &mut self.history)
                }
                Action::Apply(object) => self.server.apply(Patch::apply_to(self.patch, object)),
                Action::Delete { kind, namespace, name } => self.server.delete(*kind, namespace, name),
            }
        }
        None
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
        self.server.index.report(&report, &mut self.history);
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
    }
}

impl LookupStep {
    pub fn with_request<R>(&self, send: impl FnOnce(&Request<WireHash>) -> R) -> R {
        let Self { has_text, ttft_ms, latency, deadline, .. } = *self;
        let tokens = self.payload.sent_tokens();
        send(&Request {
            keys: self.keys.borrow(),
            blocks: self.payload.blocks(),
            tokens: &tokens,
            has_text,
            ttft_ms,
            latency,
            deadline,
        })
    }
}
