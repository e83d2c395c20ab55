//! The limits on a scenario, counted while it is read.

use cpol_base::clock::{Duration, Instant};
use cpol_base::limits;
use cpol_syntax::diagnostic::{Code, Finding};
use cpol_syntax::document::Node;
use cpol_syntax::words::grouped;
use hashbrown::HashSet;

pub(super) struct Budget<'a> {
    pub blocks: u64,
    pub candidates: u64,
    replicas: HashSet<&'a str>,
    pub clock: Instant,
    /// The first limit that was passed.
    pub refusal: Option<Finding>,
}

impl<'a> Budget<'a> {
    pub(super) fn new(start: Instant) -> Self {
        Self {
            blocks: 0,
            candidates: 0,
            replicas: HashSet::new(),
            clock: start,
            refusal: None,
        }
    }

    fn refuse(&mut self, place: &Node, message: String, help: &str) {
        self.refusal
            .get_or_insert_with(|| place.finding(Code::Limit, message, help));
    }

    fn hold_to(&mut self, limit: u64, amount: u64, place: &Node, what: &str, help: &str) {
        if amount > limit {
            self.refuse(
                place,
                format!("this passes the limit of {} {what}", grouped(limit)),
                help,
            );
        }
    }

    pub(super) fn prompt(&mut self, tokens: u64, place: &Node) {
        self.hold_to(
            limits::PROMPT_TOKENS,
            tokens,
            place,
            "(2^21) tokens in a prompt",
            "Use shorter segments or fewer tokens.",
        );
    }

    pub(super) fn add_blocks(&mut self, blocks: u64, place: &Node) {
        self.blocks = self.blocks.saturating_add(blocks);
        self.hold_to(
            limits::BLOCKS,
            self.blocks,
            place,
            "blocks in a scenario",
            "Use shorter prompts or a larger `blockSize`.",
        );
    }

    /// Says whether the replica is new.
    pub(super) fn add_replica(&mut self, id: &'a str, place: &Node) -> bool {
        let is_new = self.replicas.insert(id);
        self.hold_to(
            limits::REPLICAS as u64,
            self.replicas.len() as u64,
            place,
            "replicas",
            "Model a part of the fleet.",
        );
        is_new
    }

    pub(super) fn add_lookup(&mut self, place: &Node) {
        self.candidates += self.replicas.len() as u64;
        self.hold_to(
            limits::CANDIDATES,
            self.candidates,
            place,
            "candidates, summed over lookups",
            "Use fewer lookups or fewer replicas.",
        );
    }

    pub(super) fn advance(&mut self, by: Duration, place: &Node) {
        self.clock = self.clock + by;
        if self.clock >= Instant::END_OF_TIME {
            let message = format!("the clock passes its limit, the year {}", limits::LAST_YEAR);
            self.refuse(place, message, "Start earlier or advance less.");
        }
    }
}
