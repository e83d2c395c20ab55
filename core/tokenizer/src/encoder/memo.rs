//! The tokens of parts that were met lately, in bounded memory, for any number of threads.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use xxhash_rust::xxh3::xxh3_128_with_seed;

const SHARDS: usize = 16;
/// Two of these in each shard make 128 MiB.
const GENERATION_BYTES: usize = 4 << 20;
/// An entry's place in a table that may be half empty, and its allocation's header.
const ENTRY_BYTES: usize = 96;

/// A hash in place of the text: at 128 bits, two that agree are rarer than a fault of the memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key(u128);

impl Key {
    pub(super) fn raw(text: &str) -> Self {
        Self(xxh3_128_with_seed(text.as_bytes(), 0))
    }

    pub(super) fn normalized(text: &str) -> Self {
        Self(xxh3_128_with_seed(text.as_bytes(), 1))
    }
}

/// When the young entries fill their share, the old ones go. One that is used is young again.
#[derive(Default)]
struct Shard {
    young: HashMap<Key, Box<[u32]>>,
    old: HashMap<Key, Box<[u32]>>,
    young_bytes: usize,
}

impl Shard {
    fn insert(&mut self, key: Key, ids: &[u32]) {
        let bytes = size_of_val(ids) + ENTRY_BYTES;
        if bytes > GENERATION_BYTES / 2 {
            return;
        }
        if self.young_bytes + bytes > GENERATION_BYTES {
            (self.old, self.young_bytes) = (std::mem::take(&mut self.young), 0);
        }
        self.young_bytes += bytes;
        self.young.insert(key, ids.into());
    }

    fn append_to(&mut self, key: Key, ids: &mut Vec<u32>) -> bool {
        if let Some(known) = self.young.get(&key) {
            ids.extend_from_slice(known);
        } else if let Some(known) = self.old.remove(&key) {
            ids.extend_from_slice(&known);
            self.insert(key, &known);
        } else {
            return false;
        }
        true
    }
}

#[derive(Default)]
pub(super) struct Memo([Mutex<Shard>; SHARDS]);

impl Memo {
    fn shard(&self, key: Key) -> MutexGuard<'_, Shard> {
        let shard = &self.0[key.0 as usize % SHARDS];
        shard.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Appends the key's tokens, which `encode` appends if they are not known.
    pub(super) fn recall<E>(
        &self,
        key: Key,
        ids: &mut Vec<u32>,
        encode: impl FnOnce(&mut Vec<u32>) -> Result<(), E>,
    ) -> Result<(), E> {
        let start = ids.len();
        if !self.shard(key).append_to(key, ids) {
            encode(ids)?;
            self.shard(key).insert(key, &ids[start..]);
        }
        Ok(())
    }
}
