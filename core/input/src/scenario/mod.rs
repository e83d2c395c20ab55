//! A Scenario: its shorthand expanded to steps.

mod budget;
mod payload;
mod read;
mod read_payload;
mod read_step;

use std::sync::Arc;

use cpol_base::clock::{Duration, Instant};
use cpol_server::Settings;
use cpol_server::hash::WireHash;
use cpol_server::lookup::{ReasonCode, Stage};
use cpol_server::message::{EventType, Keys, Load, Request, Tier};
use cpol_syntax::source::Span;
pub use payload::{Form, Payload, Prompt, Shorthand};
pub use read::read;

use crate::kind::Kind;
use crate::manifest::Object;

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
        self.steps
            .iter()
            .enumerate()
            .filter_map(|(at, step)| match &step.action {
                Action::Lookup(lookup) => Some((at, &**lookup)),
                _ => None,
            })
    }

    pub fn reports(&self) -> impl Iterator<Item = &ReportStep> {
        self.setup
            .iter()
            .chain(self.steps.iter().filter_map(|step| match &step.action {
                Action::Report(report) => Some(&**report),
                _ => None,
            }))
    }

    pub fn deletes(&self, namespace: &str, name: &str) -> bool {
        self.deleted
            .contains(&(namespace.to_owned(), name.to_owned()))
    }

    pub fn applied(&self) -> impl Iterator<Item = &Arc<Object>> {
        self.steps.iter().filter_map(|step| {
            if let Action::Apply(object) = &step.action {
                Some(object)
            } else {
                None
            }
        })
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
    Apply(Arc<Object>),
    Delete {
        kind: Kind,
        namespace: String,
        name: String,
    },
}

#[derive(Clone, Debug, Default)]
pub struct OwnedKeys {
    pub tenant: Arc<str>,
    pub model: Arc<str>,
    pub scheme: Arc<str>,
    pub adapter: Arc<str>,
}

impl OwnedKeys {
    pub fn borrow(&self) -> Keys<'_> {
        Keys {
            tenant: &self.tenant,
            model: &self.model,
            scheme: &self.scheme,
            adapter: &self.adapter,
        }
    }
}

pub struct ReportStep {
    pub replica: Arc<str>,
    pub keys: OwnedKeys,
    /// `None` is the time at which it runs.
    pub at: Option<Instant>,
    pub prefixes: Vec<HeldItem>,
    pub load: Option<Load>,
}

pub struct HeldItem {
    pub payload: Arc<Payload>,
    pub tier: Tier,
    pub adapter: String,
}

pub struct EventStep {
    pub kind: EventType,
    pub replica: String,
    pub keys: OwnedKeys,
    pub at: Option<Instant>,
    /// `None` for a prompt that fills no block.
    pub payload: Option<Arc<Payload>>,
}

pub struct LookupStep {
    pub keys: OwnedKeys,
    pub payload: Arc<Payload>,
    pub has_text: bool,
    pub ttft_ms: i64,
    pub latency: Duration,
    pub deadline: Option<Duration>,
    pub expect: Vec<Expectation>,
}

impl LookupStep {
    pub fn with_request<R>(&self, send: impl FnOnce(&Request<WireHash>) -> R) -> R {
        let Self {
            has_text,
            ttft_ms,
            latency,
            deadline,
            ..
        } = *self;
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
