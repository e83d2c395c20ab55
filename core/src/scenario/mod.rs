//! A Scenario: its shorthand expanded to steps, and the steps run against a server.

mod budget;
mod payload;
mod read;
mod read_payload;
mod read_step;
mod run;
pub mod shapes;

use std::rc::Rc;

pub use payload::{Form, Payload, Prompt};
pub use read::read;
pub use run::{Patch, Runner};

use crate::clock::{Duration, Instant};
use crate::document::Span;
use crate::lookup::{ReasonCode, Stage};
use crate::manifest::{Kind, Object};
use crate::message::{EventType, Keys, Load, Tier};
use crate::settings::Settings;

pub struct Scenario {
    pub title: String,
    pub description: String,
    pub start: Instant,
    pub settings: Settings,
    /// The reports that `replicas` stands for, in the order in which they run.
    pub setup: Vec<ReportStep>,
    pub steps: Vec<Step>,
    /// Blocks that reports carry, which bounds the size of the index.
    pub reported_blocks: u64,
    /// Blocks, candidates and steps in all: a measure of how long a run takes.
    pub work: u64,
    /// The namespace and name of each object that a step deletes.
    deleted: hashbrown::HashSet<(String, String)>,
}

impl Scenario {
    pub fn lookups(&self) -> impl Iterator<Item = (usize, &LookupStep)> {
        self.steps.iter().enumerate().filter_map(|(at, step)| match &step.action {
            Action::Lookup(lookup) => Some((at, &**lookup)),
            _ => None,
        })
    }

    pub fn reports(&self) -> impl Iterator<Item = &ReportStep> {
        self.setup.iter().chain(self.steps.iter().filter_map(|step| match &step.action {
            Action::Report(report) => Some(&**report),
            _ => None,
        }))
    }

    pub fn deletes(&self, namespace: &str, name: &str) -> bool {
        self.deleted.contains(&(namespace.to_owned(), name.to_owned()))
    }

    pub fn applied(&self) -> impl Iterator<Item = &Rc<Object>> {
        self.steps
            .iter()
            .filter_map(|step| if let Action::Apply(object) = &step.action { Some(object) } else { None })
    }
}

pub struct Step {
    /// Of the verb.
    pub span: Span,
    pub action: Action,
}

pub enum Action {
    Report(Box<ReportStep>),
    Event(Box<EventStep>),
    Lookup(Box<LookupStep>),
    Advance(Duration),
    Apply(Rc<Object>),
    Delete { kind: Kind, namespace: String, name: String },
}

#[derive(Clone, Debug, Default)]
pub struct OwnedKeys {
    pub tenant: Rc<str>,
    pub model: Rc<str>,
    pub scheme: Rc<str>,
    pub adapter: Rc<str>,
}

impl OwnedKeys {
    pub fn borrow(&self) -> Keys<'_> {
        Keys { tenant: &self.tenant, model: &self.model, scheme: &self.scheme, adapter: &self.adapter }
    }
}

pub struct ReportStep {
    pub replica: Rc<str>,
    pub keys: OwnedKeys,
    /// `None` is the time at which it runs.
    pub at: Option<Instant>,
    pub prefixes: Vec<HeldItem>,
    pub load: Option<Load>,
}

pub struct HeldItem {
    pub payload: Rc<Payload>,
    pub tier: Tier,
    pub adapter: String,
}

pub struct EventStep {
    pub kind: EventType,
    pub replica: String,
    pub keys: OwnedKeys,
    pub at: Option<Instant>,
    /// `None` for a prompt that fills no block.
    pub payload: Option<Rc<Payload>>,
}

pub struct LookupStep {
    pub keys: OwnedKeys,
    pub payload: Rc<Payload>,
    pub has_text: bool,
    pub ttft_ms: i64,
    pub latency: Duration,
    pub deadline: Option<Duration>,
    pub expect: Vec<Expectation>,
}

pub struct Expectation {
    pub span: Span,
    pub path: String,
    pub expected: Expected,
}

pub enum Expected {
    ReasonCode(ReasonCode),
    Replicas(Vec<String>),
    DroppedAt(String, Option<Stage>),
}
