//! What a scenario takes to run. It is counted and never timed, so a text gets the same answer on
//! every machine. A unit of work is about a nanosecond. The weights are low estimates, so that
//! nothing is refused that could be answered in time.
//!
//! The reader adds up what is certain, and a `Runner` counts the rest, stopping between two steps.
//! Evicting is dearest among a million entries of one age: six to thirteen million such evictions
//! reach the limit. About 3.6 million removed blocks that lookups ask for fill the memory.

use std::ops::{Add, AddAssign};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    pub work: u64,
    /// Of memory that stays in use.
    pub bytes: u64,
}

impl Cost {
    pub const fn work(work: u64) -> Self {
        Self { work, bytes: 0 }
    }

    pub const fn bytes(bytes: u64) -> Self {
        Self { work: 0, bytes }
    }

    /// With the time that it takes to get the memory.
    pub const fn all_work(self) -> u64 {
        self.work.saturating_add(self.bytes)
    }
}

impl Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            work: self.work.saturating_add(other.work),
            bytes: self.bytes.saturating_add(other.bytes),
        }
    }
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

/// The work of each thing that a run does.
pub mod work {
    pub const READING_A_MESSAGE: u64 = 700;
    pub const STEP: u64 = 200;
    pub const HASHING_A_TOKEN: u64 = 1;
    /// Bytes of a name or a hash that one unit hashes or compares.
    pub const NAME_BYTES: u64 = 16;
    /// One run of a chat template.
    pub const RENDERING: u64 = 100_000;
    /// One that fails may have run until it was stopped.
    pub const FAILED_RENDERING: u64 = 100_000_000;
    pub const ENCODING_A_BYTE: u64 = 200;

    pub const STORING_AN_ENTRY: u64 = 40;
    pub const REMOVING_AN_ENTRY: u64 = 30;
    /// One search of a table.
    pub const PROBE: u64 = 20;
    /// The same in a table that is not in the processor's cache.
    pub const COLD_PROBE: u64 = 60;
    /// One item of a pass over many.
    pub const VISIT: u64 = 4;
    /// A turn at the front of an eviction order.
    pub const TURN: u64 = 300;
    /// An index of this many entries is far larger than the processor's caches.
    pub const MANY_ENTRIES: u64 = 1_000_000;
    /// What storing or removing an entry then takes in addition.
    pub const COLD_ENTRY: u64 = 30;
    /// And joining a prefix's holders, if that many entries are of widely shared prefixes.
    pub const COLD_CROWD: u64 = 120;
    /// Evicting a prefix from among that many of one age, which go in the order of their hashes.
    pub const TIED_EVICTION: u64 = 600;
    /// The same if they came a few at a time, as most of those that go have only just been stored.
    pub const RECENT_TIED_EVICTION: u64 = 400;

    /// One search of one of so many small tables: the more, the fewer of them are cached.
    pub fn probe_among(tables: u64) -> u64 {
        (tables / 1_200).clamp(VISIT, COLD_PROBE)
    }

    pub const CANDIDATE: u64 = 100;
    pub const BLOCK_OF_A_STRIP: u64 = 12;
    pub const EXPLAINING_A_LOOKUP: u64 = 4_000;
    pub const EXPLAINING_A_CANDIDATE: u64 = 400;
}

/// The memory of each thing that a run keeps, without its names.
pub mod bytes {
    pub const MESSAGE: u64 = 200;
    pub const HELD_ITEM: u64 = 220;
    /// A hash with its token count, in a message or in the index.
    pub const BLOCK: u64 = 20;
    pub const BATCH: u64 = 200;
    pub const PREFIX: u64 = 16;
    pub const SHARED_PREFIX: u64 = 56;
    pub const PARTITION: u64 = 400;
    pub const REMOVAL: u64 = 150;
    pub const HOLDING: u64 = 100;
    pub const SEGMENT: u64 = 24;
    /// A byte of a request, with its body, its text and its tokens.
    pub const REQUEST_BYTE: u64 = 6;

    pub const EXPLAINED_LOOKUP: u64 = 4_000;
    pub const EXPLAINED_CANDIDATE: u64 = 520;
    pub const LISTED_SEGMENT: u64 = 64;
}
