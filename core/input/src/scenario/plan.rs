//! A Scenario that has been read.

use std::sync::Arc;

use cpol_base::clock::Instant;
use cpol_base::cost::Cost;
use cpol_server::Settings;
use cpol_syntax::source::Span;

use super::requests::{Requests, Wants};
use super::step::{Action, LookupStep, ReportStep, Step};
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
    pub(super) spare_names: hashbrown::HashMap<String, String>,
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
