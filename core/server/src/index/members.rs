//! A map from replica to entry. It is inline while it is small, which it nearly always is: an
//! allocation for each shared prefix would cost more than the rest of storing it.

use hashbrown::HashMap;

use super::{EntryId, ReplicaId};

const INLINE: usize = 4;

#[derive(Clone)]
pub(super) enum Members {
    Few(u8, [(ReplicaId, EntryId); INLINE]),
    /// With one of its entries, the latest if it can be: that one's batch is likely to be cached.
    Many(Box<HashMap<ReplicaId, EntryId>>, EntryId),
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
            Self::Many(map, _) => map.len(),
        }
    }

    pub(super) fn get(&self, replica: ReplicaId) -> Option<EntryId> {
        match self {
            Self::Few(_, pairs) => pairs[..self.count()]
                .iter()
                .find(|(holder, _)| *holder == replica)
                .map(|(_, entry)| *entry),
            Self::Many(map, _) => map.get(&replica).copied(),
        }
    }

    pub(super) fn any(&self) -> Option<EntryId> {
        match self {
            Self::Few(count, pairs) => (*count > 0).then_some(pairs[0].1),
            Self::Many(_, entry) => Some(*entry),
        }
    }

    /// In no order.
    pub(super) fn entries(&self) -> impl Iterator<Item = EntryId> + Clone {
        let (few, many) = match self {
            Self::Few(_, pairs) => (&pairs[..self.count()], None),
            Self::Many(map, _) => (&[][..], Some(map.values().copied())),
        };
        few.iter()
            .map(|(_, entry)| *entry)
            .chain(many.into_iter().flatten())
    }

    /// Returns the entry that the replica had before.
    pub(super) fn insert(&mut self, replica: ReplicaId, entry: EntryId) -> Option<EntryId> {
        let is_few = matches!(self, Self::Few(..));
        let replaced = is_few.then(|| self.remove(replica)).flatten();
        match self {
            Self::Few(count, pairs) if usize::from(*count) < INLINE => {
                pairs[usize::from(*count)] = (replica, entry);
                *count += 1;
            }
            Self::Few(_, pairs) => {
                let all = pairs.iter().copied().chain([(replica, entry)]);
                *self = Self::Many(Box::new(all.collect()), entry);
            }
            Self::Many(map, any) => {
                *any = entry;
                return map.insert(replica, entry);
            }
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
            Self::Many(map, any) => {
                let removed = map.remove(&replica)?;
                if removed == *any {
                    match map.values().next() {
                        Some(other) => *any = *other,
                        None => *self = Self::default(),
                    }
                }
                Some(removed)
            }
        }
    }
}
