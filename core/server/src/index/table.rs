//! From a hash to the holders of its prefix.
//!
//! A slot keeps 32 bits of the hash, not the hash, which the holder's batch has anyway. That halves
//! the table. It is written here, not borrowed, for [`Table::warm`]: the table is far larger than
//! the processor's caches, and a chain's slots can be fetched side by side.

use std::hash::{BuildHasher, Hash};

use hashbrown::DefaultHashBuilder;

use super::EntryId;
use super::batch::Batches;
use super::holders::{Crowds, Held, Holders};

const SMALLEST: usize = 8;
/// How far past its home a probe or a removal usually reads, which may be in the next cache line.
const USUAL_REACH: usize = 4;

/// Never 0, which marks an empty slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Tag(u32);

#[derive(Clone, Copy, Default)]
struct Slot {
    tag: Tag,
    holders: Holders,
}

/// Open addressing with linear probing. It is never more than five-eighths full.
#[derive(Clone)]
pub(super) struct Table {
    slots: Vec<Slot>,
    length: usize,
    hasher: DefaultHashBuilder,
}

impl Default for Table {
    fn default() -> Self {
        Self {
            slots: vec![Slot::default(); SMALLEST],
            length: 0,
            hasher: DefaultHashBuilder::default(),
        }
    }
}

impl Table {
    pub(super) fn tag(&self, hash: &impl Hash) -> Tag {
        Tag((self.hasher.hash_one(hash) as u32).max(1))
    }

    /// By the top bits, so that growing moves slots in one sequential pass.
    fn home(&self, tag: Tag) -> usize {
        ((u64::from(tag.0) * self.slots.len() as u64) >> 32) as usize
    }

    fn next(&self, position: usize) -> usize {
        (position + 1) & (self.slots.len() - 1)
    }

    /// Reads the slots that these hashes are about to need, so that their cache misses overlap.
    pub(super) fn warm<'a, H: Hash + 'a>(&self, hashes: impl Iterator<Item = &'a H>) {
        let touch = |position: usize| self.slots[position & (self.slots.len() - 1)].tag.0;
        let homes = hashes.map(|hash| self.home(self.tag(hash)));
        std::hint::black_box(
            homes.fold(0, |sum, home| sum ^ touch(home) ^ touch(home + USUAL_REACH)),
        );
    }

    /// After [`Self::warm`], the same for the crowds that those slots lead to.
    pub(super) fn warm_crowds<'a, H: Hash + 'a>(
        &self,
        hashes: impl Iterator<Item = &'a H>,
        crowds: &Crowds,
    ) {
        let size = |hash| match self.get(self.home(self.tag(hash))).unpack() {
            Held::One(_) => 0,
            Held::Crowd(number) => crowds.all[number].members.count(),
        };
        std::hint::black_box(hashes.map(size).sum::<usize>());
    }

    /// The position of the slot that `is_wanted`, or else of the empty one where it would go.
    #[inline]
    pub(super) fn find(
        &self,
        tag: Tag,
        is_wanted: impl Fn(Holders) -> bool,
    ) -> Result<usize, usize> {
        let mut position = self.home(tag);
        loop {
            let slot = self.slots[position];
            if slot.tag == Tag::default() {
                return Err(position);
            }
            if slot.tag == tag && is_wanted(slot.holders) {
                return Ok(position);
            }
            position = self.next(position);
        }
    }

    /// Where the prefix of a live entry is.
    pub(super) fn position_of<H: Hash>(
        &self,
        entry: EntryId,
        batches: &Batches<H>,
        crowds: &Crowds,
    ) -> Option<usize> {
        let has_entry = |holders: Holders| match holders.unpack() {
            Held::One(only) => only == entry,
            Held::Crowd(number) => {
                crowds.all[number]
                    .members
                    .get(batches[entry.slot()].replica)
                    == Some(entry)
            }
        };
        self.find(self.tag(batches.hash(entry)), has_entry).ok()
    }

    pub(super) fn get(&self, position: usize) -> Holders {
        self.slots[position].holders
    }

    pub(super) fn set(&mut self, position: usize, holders: Holders) {
        self.slots[position].holders = holders;
    }

    /// Fills an empty slot that [`Self::find`] gave after [`Self::reserve`].
    pub(super) fn insert(&mut self, position: usize, tag: Tag, holders: Holders) {
        self.slots[position] = Slot { tag, holders };
        self.length += 1;
    }

    pub(super) fn reserve(&mut self, more: usize) {
        let needed = ((self.length + more) * 8).div_ceil(5);
        if needed > self.slots.len() {
            let old = std::mem::replace(
                &mut self.slots,
                vec![Slot::default(); needed.next_power_of_two()],
            );
            for slot in old.into_iter().filter(|slot| slot.tag != Tag::default()) {
                let (Ok(position) | Err(position)) = self.find(slot.tag, |_| false);
                self.slots[position] = slot;
            }
        }
    }

    /// Moves later slots back over the gap, so that no tombstone slows a later probe.
    #[inline]
    pub(super) fn remove(&mut self, mut gap: usize) {
        let mask = self.slots.len() - 1;
        let mut position = self.next(gap);
        while self.slots[position].tag != Tag::default() {
            let from_home = position.wrapping_sub(self.home(self.slots[position].tag)) & mask;
            // Copying a slot that stays is harmless, as the gap is overwritten again; a branch here
            // would be a coin toss.
            self.slots[gap] = self.slots[position];
            gap = std::hint::select_unpredictable(
                from_home >= position.wrapping_sub(gap) & mask,
                position,
                gap,
            );
            position = self.next(position);
        }
        self.slots[gap] = Slot::default();
        self.length -= 1;
    }
}
