//! The limits on a scenario, counted while it is read.

use cpol_base::clock::{Duration, Instant};
use cpol_base::cost::{Cost, bytes, work};
use cpol_base::limits;
use cpol_syntax::diagnostic::{Code, Problem};
use cpol_syntax::document::Node;
use cpol_syntax::words::grouped;
use hashbrown::HashSet;

use super::{LookupStep, OwnedKeys, Shorthand, refusal};

/// Of [`super::Scenario::work`], in the units of a [`Cost`].
const COARSE_UNIT: u64 = 256;

pub(super) struct Budget<'a> {
    blocks: u64,
    candidates: u64,
    pub cost: Cost,
    pub least_result_bytes: u64,
    /// The work that a run may have to do beyond `cost`, if all goes badly.
    possible_work: u64,
    pub reported_blocks: u64,
    held_items: u64,
    replicas: HashSet<&'a str>,
    id_bytes: u64,
    /// By the addresses of their keys, which are interned.
    partitions: HashSet<[usize; 4]>,
    pub clock: Instant,
    /// The first limit that was passed.
    pub refusal: Option<Problem>,
}

impl<'a> Budget<'a> {
    pub(super) fn new(start: Instant) -> Self {
        Self {
            blocks: 0,
            candidates: 0,
            cost: Cost::default(),
            least_result_bytes: 0,
            possible_work: 0,
            reported_blocks: 0,
            held_items: 0,
            id_bytes: 0,
            partitions: HashSet::new(),
            replicas: HashSet::new(),
            clock: start,
            refusal: None,
        }
    }

    fn refuse(&mut self, place: &Node, message: String, help: &str) {
        self.refusal
            .get_or_insert_with(|| place.problem(Code::Limit, message, help));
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
        self.id_bytes += if is_new { id.len() as u64 } else { 0 };
        self.hold_to(
            limits::REPLICAS as u64,
            self.replicas.len() as u64,
            place,
            "replicas",
            "Model a part of the fleet.",
        );
        is_new
    }

    pub(super) fn spend(&mut self, cost: Cost, place: &Node) {
        self.cost += cost;
        if self.refusal.is_none()
            && let Some(excess) = refusal(self.cost, place.span())
        {
            self.refuse(place, excess.message, &excess.help);
        }
    }

    fn risk(&mut self, work: u64) {
        self.possible_work = self.possible_work.saturating_add(work);
    }

    /// See [`super::Scenario::work`].
    pub(super) fn most_work(&self, steps: usize) -> u64 {
        let fine = (self.cost.work + self.least_result_bytes).saturating_add(self.possible_work);
        let coarse = 8 * (self.candidates + steps as u64);
        self.blocks.saturating_add(coarse + fine / COARSE_UNIT)
    }

    /// A report, an event or a lookup.
    pub(super) fn add_message(&mut self, keys: &OwnedKeys, place: &Node) {
        let work = work::READING_A_MESSAGE + keys.bytes() / work::NAME_BYTES;
        let bytes = bytes::MESSAGE;
        self.spend(Cost { work, bytes }, place);
    }

    /// A prompt that no earlier message has.
    pub(super) fn add_prompt(&mut self, shorthand: &Shorthand, place: &Node) {
        let cost = Cost {
            work: shorthand.prompt.length().min(limits::PROMPT_TOKENS) * work::HASHING_A_TOKEN,
            bytes: shorthand.prompt.0.len() as u64 * 2 * bytes::SEGMENT,
        };
        self.spend(cost, place);
    }

    /// A prompt that several messages have is hashed once, and its hashes stay.
    pub(super) fn keep_hashes(&mut self, blocks: u64, place: &Node) {
        self.spend(
            Cost::bytes(blocks.min(limits::PROMPT_TOKENS) * bytes::BLOCK),
            place,
        );
    }

    pub(super) fn add_held_item(&mut self, keys: &OwnedKeys, blocks: u64, place: &Node) {
        self.held_items += 1;
        self.reported_blocks = self.reported_blocks.saturating_add(blocks);
        // Under a quota, each entry that goes may have its prefix's other holders looked over.
        self.risk(blocks.saturating_mul(self.replicas.len() as u64 * work::VISIT));
        self.spend(Cost::bytes(bytes::HELD_ITEM), place);
        self.add_partition(keys, place);
    }

    /// The index keeps a copy of the keys for each combination of them.
    pub(super) fn add_partition(&mut self, keys: &OwnedKeys, place: &Node) {
        let names = [&keys.tenant, &keys.model, &keys.scheme, &keys.adapter];
        if self
            .partitions
            .insert(names.map(|name| name.as_ptr().addr()))
        {
            self.risk(keys.bytes());
            self.spend(Cost::bytes(bytes::PARTITION + keys.bytes()), place);
        }
    }

    /// It may have to search every adapter.
    pub(super) fn add_event(&mut self) {
        self.risk(self.partitions.len() as u64 * work::PROBE);
    }

    /// An `apply` or a `delete` may have the index put in order again.
    pub(super) fn add_change_of_rules(&mut self) {
        let blocks = self.reported_blocks.min(limits::BLOCKS);
        self.risk(blocks * work::VISIT + self.held_items * work::TURN);
    }

    pub(super) fn add_lookup(&mut self, lookup: &LookupStep, blocks: u64, place: &Node) {
        let candidates = self.replicas.len() as u64;
        let prompt = lookup.payload.shorthand.iter().flat_map(|it| &it.prompt.0);
        let segments: u64 =
            (prompt.map(|piece| bytes::LISTED_SEGMENT + piece.name.len() as u64)).sum();
        self.least_result_bytes += bytes::EXPLAINED_LOOKUP
            + candidates * bytes::EXPLAINED_CANDIDATE
            + (self.id_bytes + lookup.keys.bytes() + segments);
        // Each candidate may have every block of it, and have its other adapters searched.
        let searched = blocks.min(limits::BLOCKS) * candidates
            + self
                .held_items
                .min(self.partitions.len() as u64 * candidates);
        self.risk(searched * 2 * work::PROBE);
        let names = self.id_bytes + candidates * lookup.payload.longest_hash();
        self.spend(Cost::work(names / work::NAME_BYTES), place);
        self.add_message(&lookup.keys, place);
        self.candidates += candidates;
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
