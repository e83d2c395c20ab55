//! What a Scenario knows of its real requests. The work is behind these traits, so that a build
//! which never calls [`Tokenizers::new`], as the embed's first download does not, links none of it.

use std::sync::Arc;

use cpol_prompt::{Fault, Tokenizer};
use cpol_syntax::diagnostic::Problems;
use cpol_syntax::document::Node;
use cpol_syntax::shape::read::Fields;
use serde::{Deserialize, Serialize};

use super::budget::Budget;
use super::read_requests::RequestReader;
use super::{LookupStep, Pair, Piece, ReportStep, Step};
use crate::shapes::{scenario as key, server};

type Find<'a> = &'a dyn Fn(&str) -> Result<Option<Tokenizer>, Fault>;
type WithTemplate<'a> = &'a dyn Fn(&Tokenizer, &str) -> Result<Tokenizer, Fault>;

/// The tokenizers that a host has.
#[derive(Clone, Copy)]
pub struct Tokenizers<'a> {
    pub(super) find: Find<'a>,
    pub(super) with_template: WithTemplate<'a>,
    pub(super) start: fn(Tokenizers, &Fields, &mut Problems) -> Box<dyn ReadRequests>,
}

impl<'a> Tokenizers<'a> {
    /// `find` hears the name that a Scenario gives, which is empty if it gives none. With `None`,
    /// the estimate stands in. `with_template` puts a `chatTemplate` in place of a tokenizer's own.
    pub fn new(find: Find<'a>, with_template: WithTemplate<'a>) -> Self {
        Self {
            find,
            with_template,
            start: RequestReader::start,
        }
    }
}

/// What a Scenario's requests need of a host.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wants {
    /// Empty if it names none.
    pub tokenizer: String,
    pub has_template: bool,
}

impl Wants {
    pub(super) fn of(scenario: &Fields) -> Option<Self> {
        let mut segments = scenario.entries(&key::SEGMENTS);
        let tokenizes = scenario.object(&server::SERVER).flag(&server::TOKENIZES);
        (tokenizes || segments.any(|entry| entry.value.is_map())).then(|| Self {
            tokenizer: scenario.text(&key::TOKENIZER).trim().to_owned(),
            has_template: scenario.get(&key::CHAT_TEMPLATE).is_some(),
        })
    }
}

/// The part of a Scenario's reader that handles requests. Each works at the budget's clock.
pub(super) trait ReadRequests {
    /// Gives a segment the tokens of its body.
    fn add(&mut self, piece: &mut Piece, body: &Node, budget: &mut Budget, problems: &mut Problems);

    /// A template may write the date, so a request's tokens follow the clock.
    fn bring_up_to_date(
        &mut self,
        piece: &mut Piece,
        place: &Node,
        budget: &mut Budget,
        problems: &mut Problems,
    );

    /// Does with a `promptText` what the server would.
    fn add_text(
        &mut self,
        lookup: &mut LookupStep,
        text: &Node,
        budget: &mut Budget,
        problems: &mut Problems,
    );

    fn finish(
        self: Box<Self>,
        setup: &[ReportStep],
        steps: &[Step],
        block_size: usize,
    ) -> Arc<dyn Requests>;
}

/// Where a replica's prompt and a lookup's part, for a lane.
pub struct PartingWords {
    pub brief: String,
    /// Whole sentences, with the fix.
    pub text: String,
}

/// A Scenario's requests, once it is read.
pub trait Requests: Send + Sync {
    /// Whether the built-in estimate stands in for a tokenizer.
    fn is_estimate(&self) -> bool;

    /// Whether all their tokens are vLLM's.
    fn is_exact(&self) -> bool;

    /// The lookup at this step, and the closest to it of the requests that the replica has reported
    /// by then.
    fn pair(&self, step: usize, replica: &str) -> Option<Arc<Pair>>;

    /// `None` unless the two texts are why the replica's run ends at this block.
    fn words(&self, step: usize, replica: &str, block: usize) -> Option<PartingWords>;
}
