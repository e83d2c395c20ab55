//! Entries that were reported together.

use std::ops::{Index, IndexMut};

use cpol_base::clock::Instant;
use cpol_base::cost::bytes;

use super::{PartitionId, ReplicaId};
use crate::message::Tier;

/// One bit of a `u64` for each entry, and a small bound on every step of an eviction.
pub(super) const BATCH_SIZE: usize = 64;

/// A batch's slot and an offset in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EntryId(pub(super) u32);

impl EntryId {
    pub(super) fn new(slot: u32, offset: usize) -> Self {
        Self(slot * BATCH_SIZE as u32 + offset as u32)
    }

    pub(super) fn slot(self) -> u32 {
        self.0 / BATCH_SIZE as u32
    }

    pub fn offset(self) -> usize {
        self.0 as usize % BATCH_SIZE
    }
}

/// Neighbouring entries of one batch.
#[derive(Clone, Copy, Debug)]
pub struct Stretch {
    pub first: EntryId,
    pub length: usize,
}

/// Up to [`BATCH_SIZE`] entries in chain order. A removed one leaves a hole; the batch goes with
/// its last.
#[derive(Clone)]
pub struct Batch<H> {
    pub partition: PartitionId,
    pub replica: ReplicaId,
    pub seen: Instant,
    pub tier: Tier,
    pub hashes: Box<[H]>,
    pub tokens: Box<[i32]>,
    pub(super) live: u64,
    /// Empty while all are 0.
    uses: Box<[u32]>,
    /// The entries that the quota has passed over, because their prefix had a newer holder.
    pub(super) passed: u64,
}

impl<H: Ord> Batch<H> {
    pub(super) fn new(
        holder: (PartitionId, ReplicaId),
        seen: Instant,
        tier: Tier,
        hashes: Box<[H]>,
        tokens: Box<[i32]>,
    ) -> Self {
        let live = u64::MAX >> (BATCH_SIZE - hashes.len());
        let (partition, replica) = holder;
        Self {
            partition,
            replica,
            seen,
            tier,
            hashes,
            tokens,
            live,
            uses: Box::default(),
            passed: 0,
        }
    }

    pub fn is_live(&self, offset: usize) -> bool {
        self.live >> offset & 1 == 1
    }

    pub fn live_offsets(&self) -> impl Iterator<Item = usize> + use<H> {
        offsets(self.live)
    }

    pub fn uses(&self, offset: usize) -> u32 {
        self.uses.get(offset).copied().unwrap_or(0)
    }

    pub(super) fn add_uses(&mut self, offsets: std::ops::Range<usize>, more: u32) {
        if more > 0 {
            if self.uses.is_empty() {
                self.uses = vec![0; self.hashes.len()].into();
            }
            self.uses[offsets]
                .iter_mut()
                .for_each(|uses| *uses = uses.saturating_add(more));
        }
    }

    /// How many of `hashes` lie here one after another, from `offset` on.
    pub(super) fn leading_match(&self, offset: usize, hashes: &[H]) -> usize {
        let length = hashes
            .len()
            .min((self.live >> offset).trailing_ones() as usize);
        let (mine, theirs) = (&self.hashes[offset..offset + length], &hashes[..length]);
        if mine == theirs {
            length
        } else {
            mine.iter().zip(theirs).take_while(|(a, b)| a == b).count()
        }
    }
}

/// The positions of the set bits.
pub(super) fn offsets(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let offset = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(offset)
    })
}

/// Names a batch for as long as it lives; its slot is reused afterwards.
#[derive(Clone, Copy, Debug)]
pub(super) struct BatchId {
    pub slot: u32,
    pub generation: u32,
}

#[derive(Clone)]
pub(super) struct Batches<H> {
    slots: Vec<Batch<H>>,
    generations: Vec<u32>,
    free: Vec<u32>,
    /// In the batches that live, holes included.
    blocks: u64,
}

impl<H> Default for Batches<H> {
    fn default() -> Self {
        Self {
            slots: Vec::new(),
            generations: Vec::new(),
            free: Vec::new(),
            blocks: 0,
        }
    }
}

impl<H> Batches<H> {
    pub(super) fn insert(&mut self, batch: Batch<H>) -> u32 {
        self.blocks += batch.hashes.len() as u64;
        if let Some(slot) = self.free.pop() {
            self.slots[slot as usize] = batch;
            return slot;
        }
        self.slots.push(batch);
        self.generations.push(0);
        self.slots.len() as u32 - 1
    }

    pub(super) fn release(&mut self, slot: u32) {
        let batch = &mut self.slots[slot as usize];
        self.blocks -= batch.hashes.len() as u64;
        (batch.hashes, batch.tokens, batch.uses) = Default::default();
        self.renumber(slot);
        self.free.push(slot);
    }

    /// Whoever waits with its old id finds it gone.
    pub(super) fn renumber(&mut self, slot: u32) {
        self.generations[slot as usize] = self.generations[slot as usize].wrapping_add(1);
    }

    pub(super) fn bytes(&self) -> u64 {
        self.blocks * bytes::BLOCK + self.slots.len() as u64 * bytes::BATCH
    }

    pub(super) fn id(&self, slot: u32) -> BatchId {
        BatchId {
            slot,
            generation: self.generations[slot as usize],
        }
    }

    pub(super) fn contains(&self, id: BatchId) -> bool {
        self.generations[id.slot as usize] == id.generation
    }

    pub(super) fn live_slots(&self) -> impl Iterator<Item = u32> {
        (0..)
            .zip(&self.slots)
            .filter(|(_, batch)| batch.live != 0)
            .map(|(slot, _)| slot)
    }

    /// The first entry of the next slot, if it is the same holder's entry for `hash`. A chain's
    /// batches usually lie side by side, so this saves a search.
    pub(super) fn sequel(&self, entry: EntryId, hash: &H) -> Option<EntryId>
    where
        H: Ord,
    {
        let (batch, next) = (
            &self[entry.slot()],
            self.slots.get(entry.slot() as usize + 1)?,
        );
        let is_same_holder = (next.partition, next.replica) == (batch.partition, batch.replica);
        (is_same_holder && next.is_live(0) && next.hashes[0] == *hash)
            .then(|| EntryId::new(entry.slot() + 1, 0))
    }

    pub(super) fn hash(&self, entry: EntryId) -> &H {
        &self[entry.slot()].hashes[entry.offset()]
    }
}

impl<H> Index<u32> for Batches<H> {
    type Output = Batch<H>;
    fn index(&self, slot: u32) -> &Batch<H> {
        &self.slots[slot as usize]
    }
}

impl<H> IndexMut<u32> for Batches<H> {
    fn index_mut(&mut self, slot: u32) -> &mut Batch<H> {
        &mut self.slots[slot as usize]
    }
}
