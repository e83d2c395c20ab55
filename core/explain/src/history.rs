//! What the index has forgotten: which blocks were removed, when and why.

use cpol_base::clock::{Duration, Instant, Ticks};
use cpol_input::scenario::Scenario;
use cpol_server::Server;
use cpol_server::hash::WireHash;
use cpol_server::index::{Batch, Cause, Journal, PartitionId, ReplicaId};
use cpol_server::lookup::Prefix;
use hashbrown::{HashMap, HashSet};

/// Block sizes remembered for one holding. An engine has one; more come only from odd messages.
const BLOCK_SIZES: usize = 4;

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

/// The default one is off, and costs nothing.
#[derive(Clone, Default)]
pub struct History {
    /// Only hashes that a lookup asks for are remembered. Each maps to its holders' latest
    /// removals.
    watched: Option<HashSet<WireHash>>,
    removed: HashMap<(PartitionId, WireHash), HashMap<ReplicaId, u32>>,
    removals: Vec<Removal>,
    holdings: HashMap<(ReplicaId, PartitionId), Holding>,
    partitions: Vec<Vec<PartitionId>>,
    /// The latest time on each replica's reports and events.
    last_heard: HashMap<ReplicaId, Instant>,
    step: Option<usize>,
    clock: Option<(Instant, Ticks)>,
}

impl History {
    pub fn watching(hashes: HashSet<WireHash>) -> Self {
        Self {
            watched: Some(hashes),
            ..Self::default()
        }
    }

    pub fn of(scenario: &Scenario) -> Self {
        let (mut hashes, mut seen) = (HashSet::new(), HashSet::new());
        for (_, lookup) in scenario
            .lookups()
            .filter(|(_, lookup)| seen.insert(std::sync::Arc::as_ptr(&lookup.payload)))
        {
            lookup.with_request(|request| {
                for chain_matching in [true, false] {
                    let block_size = scenario.settings.block_size;
                    if let Ok(prefix) = Prefix::resolve(request, chain_matching, block_size) {
                        hashes.extend(prefix.hashes().iter().cloned());
                    }
                }
            });
        }
        Self::watching(hashes)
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
        let at = self
            .removed
            .get(&(partition, hash.clone()))?
            .get(&replica)?;
        Some(self.removals[*at as usize])
    }

    pub fn holdings(
        &self,
        replica: ReplicaId,
    ) -> impl Iterator<Item = (PartitionId, &Holding)> + Clone {
        let partitions = self.partitions.get(replica.index()).into_iter().flatten();
        partitions.filter_map(move |partition| {
            Some((*partition, self.holdings.get(&(replica, *partition))?))
        })
    }
}

impl Journal<WireHash> for History {
    fn stored(&mut self, batch: &Batch<WireHash>) {
        if self.watched.is_none() {
            return;
        }
        let holding = self
            .holdings
            .entry((batch.replica, batch.partition))
            .or_insert_with(|| {
                self.partitions.resize(
                    self.partitions.len().max(batch.replica.index() + 1),
                    Vec::new(),
                );
                self.partitions[batch.replica.index()].push(batch.partition);
                Holding::default()
            });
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

    fn removed(&mut self, batch: &Batch<WireHash>, offset: usize, cause: Cause) {
        let (Some(watched), Some((now, sweeps))) = (&self.watched, self.clock) else {
            return;
        };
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
        if let Some(holding) = self.holdings.get_mut(&(batch.replica, batch.partition)) {
            holding.last_removal = Some(removal);
            holding.has_lost_entries =
                cause != Cause::AllCleared && (holding.has_lost_entries || !removal.is_by_event());
        }
        let hash = &batch.hashes[offset];
        if watched.contains(hash) {
            if self.removals.last() != Some(&removal) {
                self.removals.push(removal);
            }
            self.removed
                .entry((batch.partition, hash.clone()))
                .or_default()
                .insert(batch.replica, self.removals.len() as u32 - 1);
        }
    }
}
