//! A Scenario: its shorthand expanded to steps.

mod budget;
mod excess;
mod json;
mod pairs;
mod payload;
mod read;
mod read_payload;
mod read_requests;
mod read_step;
mod requests;

use std::sync::Arc;

use cpol_base::clock::{Duration, Instant};
use cpol_base::cost::Cost;
use cpol_server::Settings;
use cpol_server::hash::WireHash;
use cpol_server::lookup::{ReasonCode, Stage};
use cpol_server::message::{EventType, Keys, Load, Request, TextFault, Tier};
use cpol_syntax::source::Span;
pub use excess::{out_of_memory, refusal};
pub use json::json_of;
pub use pairs::{Asked, Pair};
pub use payload::{Form, Payload, Piece, Prompt, Shorthand, Wire};
pub use read::read;
pub use requests::{PartingWords, Requests, Tokenizers, Wants};

use crate::kind::Kind;
use crate::manifest::Object;

pub(crate) const USUAL_NAME: &str = "default";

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
    /// The most that a run with explanations can take, in units of about a quarter of a
    /// microsecond.
    pub work: u64,
    /// What reading it took, and what any run is sure to add. A run counts the rest as it goes.
    pub cost: Cost,
    /// The least that its lookups take when all are explained and kept.
    pub least_result_bytes: u64,
    /// Where to point for a fault of the whole.
    pub span: Span,
    /// What its requests need. `None` if it has none.
    pub wants: Option<Wants>,
    /// `None` if it has none, or was read with no [`Tokenizers`].
    pub requests: Option<Arc<dyn Requests>>,
    /// For each namespace in which a step deletes the name `default`, one that none deletes.
    spare_names: hashbrown::HashMap<String, String>,
}

impl Scenario {
    /// Whether it has requests that were left unread, so that it must not be run.
    pub fn lacks_tokens(&self) -> bool {
        self.wants.is_some() && self.requests.is_none()
    }

    /// The one that it names, if the estimate stands in for that.
    pub fn missing_tokenizer(&self) -> Option<&str> {
        let name = &*self.wants.as_ref()?.tokenizer;
        (self.requests.as_ref()?.is_estimate() && !name.is_empty()).then_some(name)
    }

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

    /// A name for a new policy, which no step deletes.
    pub fn spare_name(&self, namespace: &str) -> &str {
        (self.spare_names.get(namespace)).map_or(USUAL_NAME, String::as_str)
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

#[derive(Clone, Debug, Default, PartialEq)]
pub struct OwnedKeys {
    pub tenant: Arc<str>,
    pub model: Arc<str>,
    pub scheme: Arc<str>,
    pub adapter: Arc<str>,
}

impl OwnedKeys {
    fn bytes(&self) -> u64 {
        (self.tenant.len() + self.model.len() + self.scheme.len() + self.adapter.len()) as u64
    }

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
    pub text: Option<TextFault>,
    pub ttft_ms: i64,
    pub latency: Duration,
    pub deadline: Option<Duration>,
    pub expect: Vec<Expectation>,
}

impl LookupStep {
    pub fn with_request<R>(&self, send: impl FnOnce(&Request<WireHash>) -> R) -> R {
        let Self {
            text,
            ttft_ms,
            latency,
            deadline,
            ..
        } = *self;
        send(&Request {
            keys: self.keys.borrow(),
            blocks: self.payload.blocks(),
            tokens: self.payload.sent_tokens(),
            text,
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
    /// Each as [`crate::response::offer`] spells it.
    Offers(Vec<String>),
    Adapter(String),
}
