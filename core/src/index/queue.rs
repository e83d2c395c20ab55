//! An eviction order, kept lazily.
//!
//! Each batch waits under a key that is no greater than that of its first entry to go. Removing
//! entries and counting uses only raise the true key, so neither has to touch the queue: the front
//! is corrected when an eviction looks at it.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::ops::Range;
use std::rc::Rc;

use super::batch::{BatchId, Batches};
use super::catalog::Partition;
use super::{EntryId, PartitionKey};
use crate::clock::Instant;
use crate::hash::BlockHash;

#[derive(Clone)]
pub(super) struct Waiting<H> {
    pub uses: u32,
    pub seen: Instant,
    pub partition: Rc<PartitionKey>,
    pub hash: H,
    pub replica: Rc<str>,
    pub batch: BatchId,
    /// The places in the batch's hash order that have not been looked at with this use count.
    pub pending: Range<u8>,
}

impl<H: Ord> Ord for Waiting<H> {
    fn cmp(&self, other: &Self) -> Ordering {
        let is_same_partition = Rc::ptr_eq(&self.partition, &other.partition);
        ((self.uses, self.seen).cmp(&(other.uses, other.seen)))
            .then_with(
                || if is_same_partition { Ordering::Equal } else { self.partition.cmp(&other.partition) },
            )
            .then_with(|| self.hash.cmp(&other.hash))
            .then_with(|| self.replica.cmp(&other.replica))
    }
}

impl<H: Ord> PartialOrd for Waiting<H> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<H: Ord> PartialEq for Waiting<H> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<H: Ord> Eq for Waiting<H> {}

/// What an eviction order makes of a live entry.
pub(super) enum Turn {
    /// It goes among the entries with this use count.
    AfterUses(u32),
    /// It has no say in this order.
    Never,
}

#[derive(Clone)]
pub(super) struct Queue<H> {
    heap: BinaryHeap<Reverse<Waiting<H>>>,
    length_after_purge: usize,
}

impl<H> Default for Queue<H> {
    fn default() -> Self {
        Self { heap: BinaryHeap::new(), length_after_purge: 0 }
    }
}

impl<H: BlockHash> Queue<H> {
    pub fn push(&mut self, waiting: Waiting<H>, batches: &Batches<H>) {
        // Batches that left by another way are dropped each time the queue doubles.
        if self.heap.len() > 2 * self.length_after_purge + 64 {
            self.heap.retain(|Reverse(waiting)| batches.contains(waiting.batch));
            self.length_after_purge = self.heap.len();
        }
        self.heap.push(Reverse(waiting));
    }

    /// Takes the first entry out of the order. The caller removes it from the index.
    pub fn pop(
        &mut self,
        batches: &mut Batches<H>,
        partitions: &[Partition],
        mut turn: impl FnMut(&Batches<H>, EntryId) -> Turn,
    ) -> Option<EntryId> {
        loop {
            let mut front = self.heap.peek_mut()?;
            if !batches.contains(front.0.batch) {
                PeekMut::pop(front);
                continue;
            }
            let waiting = &mut front.0;
            let slot = waiting.batch.slot;
            if batches[slot].by_hash().is_empty() {
                // Its entries are about to leave the table, one after another.
                partitions[batches[slot].partition as usize].prefixes.warm(batches[slot].hashes.iter());
                batches[slot].sort();
            }
            let batch = &batches[slot];
            let entry_at = |place: u8| EntryId::new(slot, batch.by_hash()[usize::from(place)].into());
            let mut uses_at = |place: u8| match entry_at(place) {
                entry if !batch.is_live(entry.offset()) => None,
                entry => match turn(batches, entry) {
                    Turn::AfterUses(uses) => Some(uses),
                    Turn::Never => None,
                },
            };
            let Some(place) = waiting.pending.clone().find(|place| uses_at(*place) == Some(waiting.uses))
            else {
                let all = 0..batch.hashes.len() as u8;
                let later = all.clone().filter_map(|place| Some((uses_at(place)?, place)));
                match later.filter(|(uses, _)| *uses > waiting.uses).min() {
                    Some((uses, place)) => {
                        (waiting.uses, waiting.pending) = (uses, place..all.end);
                        waiting.hash = batches.hash(entry_at(place)).clone();
                    }
                    None => drop(PeekMut::pop(front)),
                }
                continue;
            };
            let is_key_exact = *batches.hash(entry_at(place)) == waiting.hash;
            waiting.pending.start = place + u8::from(is_key_exact);
            if !waiting.pending.is_empty() {
                waiting.hash = batches.hash(entry_at(waiting.pending.start)).clone();
            }
            if is_key_exact {
                return Some(entry_at(place));
            }
        }
    }
}
