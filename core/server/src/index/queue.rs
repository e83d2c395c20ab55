//! An eviction order, kept lazily.
//!
//! A batch waits unsorted, under a key that is no greater than that of its first entry to go.
//! Removing entries and counting uses only raise the true key, so neither touches the queue. When a
//! batch reaches the front it is sorted, together with those that tie with it on all but the hash.
//! Most batches arrive in order of time, and many leave by another way, so they wait in a plain
//! line until their turn is near.

use std::cmp::{Ordering, Reverse};
use std::collections::{BinaryHeap, VecDeque};
use std::sync::Arc;

use cpol_base::clock::Instant;
use cpol_base::cost::work;
use hashbrown::HashMap;

use super::batch::{BATCH_SIZE, Batch, BatchId, Batches, offsets};
use super::catalog::Catalog;
use super::{EntryId, PartitionKey};
use crate::Eviction;

/// Bounds the sorting that one eviction can set off.
const MOST_SORTED_TOGETHER: usize = 256;

/// The part of the order that comes before the hash.
#[derive(Clone, PartialEq, Eq)]
struct Cohort {
    uses: u32,
    seen: Instant,
    partition: Arc<PartitionKey>,
}

impl Ord for Cohort {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        // Ties are nearly always within one partition, whose four names need no comparing.
        let by_names = || {
            if Arc::ptr_eq(&self.partition, &other.partition) {
                Ordering::Equal
            } else {
                self.partition.cmp(&other.partition)
            }
        };
        (self.uses, self.seen)
            .cmp(&(other.uses, other.seen))
            .then_with(by_names)
    }
}

impl PartialOrd for Cohort {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[derive(Clone)]
struct InLine<H> {
    hash: H,
    entry: EntryId,
    generation: u32,
}

impl<H> InLine<H> {
    fn batch(&self) -> BatchId {
        BatchId {
            slot: self.entry.slot(),
            generation: self.generation,
        }
    }
}

#[derive(Clone)]
enum Entries<H> {
    /// One bit for each offset.
    Unsorted(BatchId, u64),
    /// The first to go is last.
    Sorted(Vec<InLine<H>>),
}

#[derive(Clone)]
struct Waiting<H> {
    key: (Cohort, H, Arc<str>),
    entries: Entries<H>,
}

impl<H: Ord + Clone> Waiting<H> {
    /// `None` if `mask` has no entry.
    fn unsorted(
        slot: u32,
        mask: u64,
        uses: u32,
        batches: &Batches<H>,
        catalog: &Catalog<H>,
    ) -> Option<Self> {
        let batch = &batches[slot];
        let hash = offsets(mask)
            .map(|offset| batch.hashes[offset].clone())
            .min()?;
        let cohort = Cohort {
            uses,
            seen: batch.seen,
            partition: catalog.partitions[batch.partition.index()].key.clone(),
        };
        let replica = catalog.replica_names[batch.replica.index()].clone();
        Some(Self {
            key: (cohort, hash, replica),
            entries: Entries::Unsorted(batches.id(slot), mask),
        })
    }
}

impl<H: Ord> Ord for Waiting<H> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.key.cmp(&other.key)
    }
}

impl<H: Ord> PartialOrd for Waiting<H> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<H: Ord> PartialEq for Waiting<H> {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl<H: Ord> Eq for Waiting<H> {}

/// What the order is an order of.
pub(super) struct Stock<'a, H> {
    pub batches: &'a Batches<H>,
    pub catalog: &'a Catalog<H>,
    /// Whether this order counts the uses of a tenant on LFU.
    pub heeds_uses: bool,
}

impl<H: Ord> Stock<'_, H> {
    pub(super) fn uses(&self, batch: &Batch<H>, offset: usize) -> u32 {
        let uses = batch.uses(offset);
        if uses > 0
            && self.heeds_uses
            && self.catalog.tenant_of(batch.partition).retention.eviction == Eviction::Lfu
        {
            uses
        } else {
            0
        }
    }

    fn holder(&self, entry: EntryId) -> &Arc<str> {
        &self.catalog.replica_names[self.batches[entry.slot()].replica.index()]
    }
}

#[derive(Clone)]
pub(super) struct Queue<H> {
    heap: BinaryHeap<Reverse<Waiting<H>>>,
    /// In order of time, each with a bit for each of its entries that waits.
    arrivals: VecDeque<(Instant, BatchId, u64)>,
    length_after_purge: usize,
    /// Whether anything has waited under a use count above 0.
    pub has_counted_uses: bool,
}

impl<H> Default for Queue<H> {
    fn default() -> Self {
        Self {
            heap: BinaryHeap::new(),
            arrivals: VecDeque::new(),
            length_after_purge: 0,
            has_counted_uses: false,
        }
    }
}

impl<H: Ord + Clone> Queue<H> {
    /// `mask` has a bit for each entry of the batch that is to wait.
    pub(super) fn push(
        &mut self,
        slot: u32,
        mask: u64,
        batches: &Batches<H>,
        catalog: &Catalog<H>,
    ) {
        // Batches that left by another way are dropped each time the queue doubles.
        if self.heap.len() + self.arrivals.len() > 2 * self.length_after_purge + 64 {
            self.heap.retain(|Reverse(waiting)| match &waiting.entries {
                Entries::Unsorted(batch, _) => batches.contains(*batch),
                Entries::Sorted(line) => line.iter().any(|next| batches.contains(next.batch())),
            });
            self.arrivals
                .retain(|(_, batch, _)| batches.contains(*batch));
            self.length_after_purge = self.heap.len() + self.arrivals.len();
        }
        let seen = batches[slot].seen;
        if self.arrivals.back().is_none_or(|(last, ..)| *last <= seen) {
            self.arrivals.push_back((seen, batches.id(slot), mask));
        } else {
            self.heap
                .extend(Waiting::unsorted(slot, mask, 0, batches, catalog).map(Reverse));
        }
    }

    /// Puts into the heap all the arrivals that may come before its first, or tie with it.
    fn admit(&mut self, stock: &Stock<H>) {
        while let Some(&(seen, batch, mask)) = self.arrivals.front()
            && (self.heap.peek())
                .is_none_or(|Reverse(first)| (0, seen) <= (first.key.0.uses, first.key.0.seen))
        {
            self.arrivals.pop_front();
            if stock.batches.contains(batch) {
                self.postpone(batch.slot, mask, 0, stock);
            }
        }
    }

    fn pop(&mut self, stock: &Stock<H>) -> Option<Waiting<H>> {
        self.admit(stock);
        Some(self.heap.pop()?.0)
    }

    /// Has all wait as if unused, which is never too high a key. Returns how many wait.
    pub(super) fn forget_uses(&mut self) -> usize {
        let mut all = std::mem::take(&mut self.heap).into_vec();
        for Reverse(waiting) in &mut all {
            waiting.key.0.uses = 0;
        }
        (self.heap, self.has_counted_uses) = (all.into(), false);
        self.heap.len()
    }

    /// Takes up to `count` of the first live entries out of the order. They are all of one
    /// partition, and there are none only if the queue is empty.
    pub(super) fn take(
        &mut self,
        count: usize,
        stock: &Stock<H>,
        work_done: &mut u64,
    ) -> Vec<EntryId> {
        let mut taken = Vec::with_capacity(count);
        // Ties take turns entry by entry. Going on through them lets the caller fetch many at once.
        let mut is_tied = false;
        while (taken.is_empty() || is_tied && taken.len() < count)
            && let Some(Waiting {
                key: (cohort, ..),
                entries,
            }) = self.pop(stock)
        {
            *work_done += work::TURN;
            is_tied = false;
            let mut line = match entries {
                Entries::Unsorted(batch, mask) => {
                    let mut line = self.gather(&cohort, (batch, mask), stock);
                    *work_done += work::PROBE * line.len() as u64;
                    // When a whole cohort goes, its order makes no difference.
                    if taken.len() + line.len() <= count
                        && self
                            .heap
                            .peek()
                            .is_none_or(|Reverse(next)| next.key.0 != cohort)
                    {
                        taken.extend(line.iter().map(|next| next.entry));
                        continue;
                    }
                    sort(&mut line, stock);
                    line
                }
                Entries::Sorted(line) => line,
            };
            // The next in the queue. Its place only matters if it is in the same cohort.
            let rival = self
                .heap
                .peek()
                .map(|Reverse(next)| next.key.clone())
                .filter(|(theirs, ..)| *theirs == cohort);
            is_tied = rival.is_some();
            while let Some(next) = line.last() {
                let (batch, offset) = (&stock.batches[next.entry.slot()], next.entry.offset());
                if stock.batches.contains(next.batch()) && batch.is_live(offset) {
                    let holder = stock.holder(next.entry);
                    if taken.len() == count
                        || rival.as_ref().is_some_and(|(_, hash, replica)| {
                            (hash, replica) < (&next.hash, holder)
                        })
                    {
                        let key = (cohort, next.hash.clone(), holder.clone());
                        if line.capacity() > 4 * line.len().max(BATCH_SIZE) {
                            line.shrink_to_fit();
                        }
                        self.heap.push(Reverse(Waiting {
                            key,
                            entries: Entries::Sorted(line),
                        }));
                        break;
                    }
                    match stock.uses(batch, offset) {
                        uses if uses > cohort.uses => {
                            self.postpone(next.entry.slot(), 1 << offset, uses, stock);
                        }
                        _ => taken.push(next.entry),
                    }
                }
                line.pop();
            }
        }
        taken
    }

    /// Takes out all that ties with the first on everything but the hash. Returns its use count,
    /// and each batch's slot with a bit for each of its live entries.
    pub(super) fn take_cohort(&mut self, stock: &Stock<H>) -> (u32, Vec<(u32, u64)>) {
        self.admit(stock);
        let Some(cohort) = self.heap.peek().map(|Reverse(first)| first.key.0.clone()) else {
            return (0, Vec::new());
        };
        let (mut masks, mut positions) = (Vec::new(), HashMap::new());
        let mut add = |batch: BatchId, mask: u64| {
            if stock.batches.contains(batch) {
                let position = *positions.entry(batch.slot).or_insert(masks.len() as u32) as usize;
                masks.resize(masks.len().max(position + 1), (batch.slot, 0));
                masks[position].1 |= mask & stock.batches[batch.slot].live;
            }
        };
        while self
            .heap
            .peek()
            .is_some_and(|Reverse(next)| next.key.0 == cohort)
            && let Some(Reverse(next)) = self.heap.pop()
        {
            match next.entries {
                Entries::Unsorted(batch, mask) => add(batch, mask),
                Entries::Sorted(line) => {
                    for next in line {
                        add(next.batch(), 1 << next.entry.offset());
                    }
                }
            }
        }
        (cohort.uses, masks)
    }

    /// Puts entries back, to wait unsorted.
    pub(super) fn postpone(&mut self, slot: u32, mask: u64, uses: u32, stock: &Stock<H>) {
        self.has_counted_uses |= mask != 0 && uses > 0;
        self.heap
            .extend(Waiting::unsorted(slot, mask, uses, stock.batches, stock.catalog).map(Reverse));
    }

    /// The live entries of `first` and of the unsorted batches of its cohort that wait right behind
    /// it.
    fn gather(
        &mut self,
        cohort: &Cohort,
        first: (BatchId, u64),
        stock: &Stock<H>,
    ) -> Vec<InLine<H>> {
        let mut unsorted = vec![first];
        while unsorted.len() < MOST_SORTED_TOGETHER
            && let Some(Reverse(Waiting {
                key,
                entries: Entries::Unsorted(batch, mask),
            })) = self.heap.peek()
            && key.0 == *cohort
        {
            unsorted.push((*batch, *mask));
            self.heap.pop();
        }
        let mut line = Vec::with_capacity(
            unsorted
                .iter()
                .map(|(_, mask)| mask.count_ones() as usize)
                .sum(),
        );
        for (id, mask) in unsorted
            .into_iter()
            .filter(|(id, _)| stock.batches.contains(*id))
        {
            let batch = &stock.batches[id.slot];
            let (mut used, mut fewest_uses) = (0, u32::MAX);
            for offset in offsets(mask & batch.live) {
                match stock.uses(batch, offset) {
                    uses if uses > cohort.uses => {
                        (used, fewest_uses) = (used | 1 << offset, fewest_uses.min(uses));
                    }
                    _ => line.push(InLine {
                        hash: batch.hashes[offset].clone(),
                        entry: EntryId::new(id.slot, offset),
                        generation: id.generation,
                    }),
                }
            }
            self.postpone(id.slot, used, fewest_uses, stock);
        }
        line
    }
}

/// Puts the first to go last.
fn sort<H: Ord>(line: &mut [InLine<H>], stock: &Stock<H>) {
    // Two passes, because a comparison that needs no second key sorts without branches.
    line.sort_unstable_by(|a, b| b.hash.cmp(&a.hash));
    for holders in line
        .chunk_by_mut(|a, b| a.hash == b.hash)
        .filter(|holders| holders.len() > 1)
    {
        holders.sort_by(|a, b| stock.holder(b.entry).cmp(stock.holder(a.entry)));
    }
}
