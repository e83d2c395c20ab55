//! What a Scenario does, a step at a time.

use std::sync::Arc;

use cpol_base::clock::{Duration, Instant};
use cpol_server::hash::WireHash;
use cpol_server::lookup::{ReasonCode, Stage};
use cpol_server::message::{EventType, Keys, Load, Request, TextFault, Tier};
use cpol_syntax::source::Span;

use super::payload::Payload;
use crate::kind::Kind;
use crate::manifest::Object;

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
    pub(super) fn bytes(&self) -> u64 {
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
