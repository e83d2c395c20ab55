//! What the index has forgotten: which blocks were removed, when and why.

use std::cell::Cell;
use std::sync::Arc;

use cpol_base::clock::{Duration, Instant, Ticks};
use cpol_base::cost::{Cost, bytes, work};
use cpol_base::limits;
use cpol_input::scenario::{Requests, Scenario};
use cpol_server::Server;
use cpol_server::hash::WireHash;
use cpol_server::index::{Batch, Cause, Journal, PartitionId, ReplicaId};
use hashbrown::{HashMap, HashSet};

use crate::watched::Watched;

/// Block sizes remembered for one holding. An engine has one; more come only from odd messages.
const BLOCK_SIZES: usize = 4;
/// A prompt is always cut again at a block size up to this, to see if a replica has it that way.
const USUAL_BLOCK_SIZE: u64 = 512;
/// The tokens that one run may hash to try larger ones.
const UNUSUAL_TOKENS: u64 = 1 << 27;
/// With one more, the table of removed prefixes would double, past what the memory has room for.
const MOST_REMOVED: usize = 7 << 19;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Removal {
    pub cause: Cause,
    pub at: Instant,
    /// When the entry had last been reported.
    pub seen: Instant,
    pub step: Option<usize>,
}

/// A partition in which a replica has ever had entries.
#[derive(Clone, Debug, Default)]
pub struct Holding {
    pub block_sizes: Vec<i32>,
    pub last_removal: Option<Removal>,
    /// The server has evicted an entry here that another policy might have kept.
    pub has_lost_entries: bool,
}

impl Removal {
    /// An event removes the same under every policy.
    pub(crate) fn is_by_event(&self) -> bool {
        matches!(self.cause, Cause::PrefixEvicted | Cause::AllCleared)
    }
}

/// Who has lost a prefix, each with the number of its latest removal. Usually there is just one.
#[derive(Clone)]
struct Losers {
    first: (ReplicaId, u32),
    /// Boxed, as there may be millions and few have any.
    others: Option<Box<HashMap<ReplicaId, u32>>>,
}

/// The default one is off, and costs nothing.
#[derive(Clone, Default)]
pub struct History {
    /// Only hashes that a lookup asks for are remembered. Each maps to its holders' latest
    /// removals.
    watched: Option<Watched>,
    removed: HashMap<(PartitionId, WireHash), Losers>,
    removals: Vec<Removal>,
    /// By replica, in the order of their first reports.
    holdings: Vec<Vec<(PartitionId, Holding)>>,
    /// Each holding's place in its replica's list.
    positions: HashMap<(ReplicaId, PartitionId), usize>,
    /// The latest time on each replica's reports and events.
    last_heard: HashMap<ReplicaId, Instant>,
    step: Option<usize>,
    clock: Option<(Instant, Ticks)>,
    /// What explanations have spent on searches.
    work: Cell<u64>,
    unusual_tokens: Cell<u64>,
    /// The texts behind the hashes, which the index never had.
    pub(crate) requests: Option<Arc<dyn Requests>>,
}

impl History {
    pub fn watching(hashes: &[WireHash]) -> Self {
        Self::of_chains(&[hashes])
    }

    fn of_chains(chains: &[&[WireHash]]) -> Self {
        Self {
            watched: Some(Watched::of(chains)),
            ..Self::default()
        }
    }

    /// Watches whatever a lookup could need, with chain matching on or off.
    pub fn of(scenario: &Scenario) -> Self {
        let empty_key = [WireHash::new(&[])];
        let (mut chains, mut seen) = (vec![&empty_key[..]], HashSet::new());
        for (_, lookup) in scenario.lookups() {
            if seen.insert(Arc::as_ptr(&lookup.payload)) {
                let (blocks, tokens) = (lookup.payload.blocks(), lookup.payload.sent_tokens());
                let exact = blocks.exact.map_or(&[][..], std::slice::from_ref);
                chains.extend([blocks.hashes, exact, tokens.hashes]);
            }
        }
        Self {
            requests: scenario.requests.clone(),
            ..Self::of_chains(&chains)
        }
    }

    pub(crate) fn cost(&self) -> Cost {
        Cost {
            work: self.work.get(),
            bytes: self.removal_bytes() + self.positions.len() as u64 * bytes::HOLDING,
        }
    }

    fn removal_bytes(&self) -> u64 {
        if self.removed.len() < MOST_REMOVED {
            self.removed.len() as u64 * bytes::REMOVAL
        } else {
            limits::MEMORY_BYTES + 1
        }
    }

    pub(crate) fn spend(&self, work: u64) {
        self.work.set(self.work.get() + work);
    }

    /// Says whether a block of this size may be cut from a prompt of so many tokens. It counts as
    /// work either way, so that a run which asks for far too many is stopped early.
    pub(crate) fn may_try_block_size(&self, size: u64, tokens: u64) -> bool {
        self.spend(size.min(tokens) * work::HASHING_A_TOKEN);
        if size > tokens {
            return false;
        }
        let unusual = self.unusual_tokens.get() + if size > USUAL_BLOCK_SIZE { size } else { 0 };
        if unusual <= UNUSUAL_TOKENS {
            self.unusual_tokens.set(unusual);
        }
        unusual <= UNUSUAL_TOKENS
    }

    pub fn begin_step<H: cpol_server::hash::BlockHash>(
        &mut self,
        step: Option<usize>,
        server: &Server<H>,
    ) {
        (self.step, self.clock) = (step, Some((server.now(), server.sweeps())));
    }

    pub(crate) fn hear(&mut self, replica: ReplicaId, at: Instant) {
        if self.watched.is_some() {
            let last = self.last_heard.entry(replica).or_insert(at);
            *last = at.max(*last);
        }
    }

    pub(crate) fn last_heard(&self, replica: ReplicaId) -> Option<Instant> {
        self.last_heard.get(&replica).copied()
    }

    pub fn removal(
        &self,
        partition: PartitionId,
        replica: ReplicaId,
        hash: &WireHash,
    ) -> Option<Removal> {
        let at = match self.removed.get(&(partition, hash.clone()))? {
            Losers { first, .. } if first.0 == replica => first.1,
            Losers { others, .. } => *others.as_ref()?.get(&replica)?,
        };
        Some(self.removals[at as usize])
    }

    pub fn holdings(
        &self,
        replica: ReplicaId,
    ) -> impl Iterator<Item = (PartitionId, &Holding)> + Clone {
        let holdings = self.holdings.get(replica.index());
        holdings
            .map_or(&[][..], Vec::as_slice)
            .iter()
            .map(|(partition, holding)| {
                self.spend(work::VISIT);
                (*partition, holding)
            })
    }
}

impl Journal<WireHash> for History {
    fn stored(&mut self, batch: &Batch<WireHash>) {
        if self.watched.is_none() {
            return;
        }
        let replicas = self.holdings.len().max(batch.replica.index() + 1);
        self.holdings.resize(replicas, Vec::new());
        let holdings = &mut self.holdings[batch.replica.index()];
        let position = self.positions.entry((batch.replica, batch.partition));
        let position = *position.or_insert_with(|| {
            holdings.push((batch.partition, Holding::default()));
            holdings.len() - 1
        });
        let (_, holding) = &mut holdings[position];
        let size = match batch.tokens[..] {
            [first, second, ..] => second.wrapping_sub(first),
            _ => batch.tokens[0],
        };
        if size > 0
            && holding.block_sizes.len() < BLOCK_SIZES
            && !holding.block_sizes.contains(&size)
        {
            holding.block_sizes.push(size);
        }
    }

    fn expect_removals(&self, batch: &Batch<WireHash>, mask: u64) {
        if let Some(watched) = &self.watched
            && self.removed.len() < MOST_REMOVED
        {
            let going = batch
                .hashes
                .iter()
                .enumerate()
                .filter(|(at, _)| mask >> at & 1 == 1);
            watched.warm(going.map(|(_, hash)| hash));
        }
    }

    fn removed(&mut self, batch: &Batch<WireHash>, offset: usize, cause: Cause) {
        let (Some(watched), Some((now, sweeps))) = (&self.watched, self.clock) else {
            return;
        };
        // One step can remove more than may be kept. The run then stops after it.
        if self.removed.len() >= MOST_REMOVED {
            return;
        }
        let at = match cause {
            // A long advance runs only its last sweep, but the entry went at the first that found
            // it expired.
            Cause::Sweep { expired } => sweeps.first_after(now.max(expired - Duration(1))),
            _ => now,
        };
        let removal = Removal {
            cause,
            at,
            seen: batch.seen,
            step: self.step,
        };
        if let Some(position) = self.positions.get(&(batch.replica, batch.partition)) {
            let (_, holding) = &mut self.holdings[batch.replica.index()][*position];
            holding.last_removal = Some(removal);
            holding.has_lost_entries =
                cause != Cause::AllCleared && (holding.has_lost_entries || !removal.is_by_event());
        }
        let hash = &batch.hashes[offset];
        if watched.may_have(hash) {
            if self.removals.last() != Some(&removal) {
                self.removals.push(removal);
            }
            let first = (batch.replica, self.removals.len() as u32 - 1);
            let losers = (self.removed.entry((batch.partition, hash.clone()))).or_insert(Losers {
                first,
                others: None,
            });
            if losers.first.0 == batch.replica {
                losers.first = first;
            } else {
                losers
                    .others
                    .get_or_insert_default()
                    .insert(first.0, first.1);
            }
            self.spend(2 * work::PROBE);
        }
    }
}
