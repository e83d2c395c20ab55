//! The entries of one prefix. Most prefixes have one; a shared system prompt has one per replica.

use cpol_base::clock::Instant;

use super::batch::Batches;
use super::members::Members;
use super::{EntryId, ReplicaId};

/// An entry, or with its top bit set, a crowd's number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Holders(u32);

const CROWD_BIT: u32 = 1 << 31;

pub(super) enum Held {
    One(EntryId),
    Crowd(usize),
}

impl Holders {
    pub(super) fn one(entry: EntryId) -> Self {
        Self(entry.0)
    }

    pub(super) fn unpack(self) -> Held {
        if self.0 & CROWD_BIT == 0 {
            Held::One(EntryId(self.0))
        } else {
            Held::Crowd((self.0 ^ CROWD_BIT) as usize)
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Crowd {
    pub members: Members,
    /// The latest time among the entries and how many have it, once a quota has asked.
    newest: Option<Box<(Instant, usize)>>,
}

impl Crowd {
    pub(super) fn newest<H>(&mut self, batches: &Batches<H>) -> Instant {
        let times = self
            .members
            .entries()
            .map(|entry| batches[entry.slot()].seen);
        let (newest, _) = **self.newest.get_or_insert_with(|| {
            let newest = times.clone().max().unwrap_or(Instant(i128::MIN));
            Box::new((newest, times.filter(|seen| *seen == newest).count()))
        });
        newest
    }

    pub(super) fn note_arrival(&mut self, seen: Instant) {
        match self.newest.as_deref_mut() {
            Some((newest, count)) if seen == *newest => *count += 1,
            Some(known) if seen > known.0 => *known = (seen, 1),
            _ => {}
        }
    }

    /// Says whether the prefix has become older than the quota was told.
    pub(super) fn note_departure(&mut self, seen: Instant) -> bool {
        match self.newest.as_deref_mut() {
            Some((newest, 1)) if seen == *newest => return self.newest.take().is_some(),
            Some((newest, count)) if seen == *newest => *count -= 1,
            _ => {}
        }
        false
    }
}

#[derive(Clone, Default)]
pub(super) struct Crowds {
    pub all: Vec<Crowd>,
    free: Vec<usize>,
}

impl Crowds {
    pub(super) fn gather(&mut self, entries: [(ReplicaId, EntryId); 2]) -> Holders {
        let number = self.free.pop().unwrap_or_else(|| {
            self.all.push(Crowd::default());
            self.all.len() - 1
        });
        for (replica, entry) in entries {
            self.all[number].members.insert(replica, entry);
        }
        Holders(number as u32 | CROWD_BIT)
    }

    pub(super) fn disband(&mut self, number: usize) -> Crowd {
        self.free.push(number);
        std::mem::take(&mut self.all[number])
    }

    pub(super) fn entries(&self, holders: Holders) -> impl Iterator<Item = EntryId> {
        let (one, crowd) = match holders.unpack() {
            Held::One(entry) => (Some(entry), None),
            Held::Crowd(number) => (None, Some(self.all[number].members.entries())),
        };
        one.into_iter().chain(crowd.into_iter().flatten())
    }

    pub(super) fn are_of<H: Eq>(&self, holders: Holders, hash: &H, batches: &Batches<H>) -> bool {
        let any = match holders.unpack() {
            Held::One(entry) => Some(entry),
            Held::Crowd(number) => self.all[number].members.any(),
        };
        any.is_some_and(|entry| batches.hash(entry) == hash)
    }
}
