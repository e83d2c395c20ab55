//! The steps in a line, each lookup with its verdict.

use serde::{Deserialize, Serialize};

use crate::hash::WireHash;
use crate::lookup::{Answer, ReasonCode};
use crate::message::EventType;
use crate::report::results;
use crate::scenario::{Action, Step};
use crate::server::Server;
use crate::words::counted;

results! {
    /// What the gateway acts on.
    pub struct Verdict {
        pub code: ReasonCode,
        pub winner: Option<String>,
    }

    pub struct Moment {
        pub step: usize,
        pub label: String,
        pub detail: String,
        /// For a lookup: its number from 1, and its verdict.
        pub lookup: Option<(usize, Verdict)>,
    }
}

impl Verdict {
    pub(super) fn of(server: &Server<WireHash>, answer: &Answer) -> Self {
        Self {
            code: answer.code,
            winner: answer.offers.first().map(|top| server.index.replica_name(top.replica).to_owned()),
        }
    }
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}", self.code)?;
        self.winner.as_ref().map_or(Ok(()), |winner| write!(f, " → {winner}"))
    }
}

impl Moment {
    pub(super) fn new(at: usize, step: &Step, lookup: Option<(usize, Verdict)>) -> Self {
        let (label, detail) = match &step.action {
            Action::Lookup(_) => ("lookup".to_owned(), String::new()),
            Action::Advance(duration) => (format!("+{duration}"), "the clock moves".to_owned()),
            Action::Report(report) => (
                "report".to_owned(),
                format!("{}: {}", report.replica, counted(report.prefixes.len(), "prefix")),
            ),
            Action::Apply(object) => {
                ("apply".to_owned(), format!("{} {}/{}", object.kind(), object.namespace, object.name))
            }
            Action::Delete { kind, namespace, name } => {
                ("delete".to_owned(), format!("{kind} {namespace}/{name}"))
            }
            Action::Event(event) => {
                let what = match event.kind {
                    EventType::PrefixEvicted => "PREFIX_EVICTED",
                    EventType::ReplicaUpdated => "REPLICA_UPDATED",
                    EventType::AllCleared => "ALL_CLEARED",
                    EventType::Ignored => "changes nothing",
                };
                ("event".to_owned(), format!("{}: {what}", event.replica))
            }
        };
        Self { step: at, label, detail, lookup }
    }
}
