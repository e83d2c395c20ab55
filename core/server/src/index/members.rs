//! A map from replica to entry. It is inline while it is small, which it nearly always is: an
//! allocation for each shared prefix would cost more than the rest of storing it.

use hashbrown::HashMap;

use super::{EntryId, ReplicaId};

const INLINE: usize = 4;

#[derive(Clone)]
pub(super) enum Members {
    Few(u8, [(ReplicaId, EntryId); INLINE]),
    Many(Box<HashMap<ReplicaId, EntryId>>),
}

impl Default for Members {
    fn default() -> Self {
        Self::Few(0, [(ReplicaId(0), EntryId(0)); INLINE])
    }
}

impl Members {
    pub(super) fn count(&self) -> usize {
        match self {
            Self::Few(count, _) => usize::from(*count),
            Self::Many(map) => map.len(),
        }
    }

    pub(super) fn get(&self, replica: ReplicaId) -> Option<EntryId> {
        match self {
            Self::Few(_, pairs) => pairs[..self.count()]
                .iter()
                .find(|(holder, _)| *holder == replica)
                .map(|(_, entry)| *entry),
            Self::Many(map) => map.get(&replica).copied(),
        }
    }

    /// In no order.
    pub(super) fn entries(&self) -> impl Iterator<Item = EntryId> + Clone {
        let (few, many) = match self {
            Self::Few(_, pairs) => (&pairs[..self.count()], None),
            Self::Many(map) => (&[][..], Some(map.values().copied())),
        };
        few.iter()
            .map(|(_, entry)| *entry)
            .chain(many.into_iter().flatten())
    }

    /// Returns the entry that the replica had before.
    pub(super) fn insert(&mut self, replica: ReplicaId, entry: EntryId) -> Option<EntryId> {
        let replaced = self.remove(replica);
        match self {
            Self::Few(count, pairs) if usize::from(*count) < INLINE => {
                pairs[usize::from(*count)] = (replica, entry);
                *count += 1;
            }
            Self::Few(_, pairs) => {
                *self = Self::Many(Box::new(
                    pairs.iter().copied().chain([(replica, entry)]).collect(),
                ));
            }
            Self::Many(map) => drop(map.insert(replica, entry)),
        }
        replaced
    }

    pub(super) fn remove(&mut self, replica: ReplicaId) -> Option<EntryId> {
        match self {
            Self::Few(count, pairs) => {
                let at = pairs[..usize::from(*count)]
                    .iter()
                    .position(|(holder, _)| *holder == replica)?;
                *count -= 1;
                pairs.swap(at, usize::from(*count));
                Some(pairs[usize::from(*count)].1)
            }
            Self::Many(map) => map.remove(&replica),
        }
    }
}
