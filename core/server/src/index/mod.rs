//! Which replica holds which prefix.
//!
//! The blocks of a chain arrive together, so they are kept together, in [`Batch`]es that share one
//! time, tier and holder. A lookup compares slices of hashes, and the three eviction orders hold
//! batches, not entries. No report, block eviction, sweep or lookup scans or sorts the index.

mod batch;
mod catalog;
mod evict;
mod holders;
mod members;
mod query;
mod queue;
mod remove;
mod store;
mod table;

use std::collections::BTreeSet;

use batch::Batches;
pub use batch::{Batch, EntryId, Stretch};
use catalog::{Catalog, TenantId};
pub use catalog::{Location, PartitionId, PartitionKey, ReplicaId, Retention, Stats};
use cpol_base::clock::Instant;
use cpol_base::results;
use holders::Crowds;
use queue::Queue;

use crate::hash::BlockHash;

/// Why an entry left the index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Sweep { expired: Instant },
    Cap,
    Quota,
    PrefixEvicted,
    AllCleared,
}

/// Hears what comes and goes. The index itself keeps no history; `()` hears nothing, for free.
pub trait Journal<H> {
    fn stored(&mut self, _batch: &Batch<H>) {}
    fn removed(&mut self, _batch: &Batch<H>, _offset: usize, _cause: Cause) {}
}

impl<H> Journal<H> for () {}

results! {
    /// How much the server has evicted.
    #[derive(Copy, Default, Eq)]
    pub struct Evictions {
        /// Entries that the sweep found expired.
        pub ttl: u64,
        /// Entries that the index's cap pushed out.
        pub cap: u64,
        /// Prefixes that a tenant's quota pushed out, each with all its holders.
        pub quota: u64,
    }

    /// The size of the index.
    #[derive(Copy, Default, Eq)]
    pub struct IndexTotals {
        /// An entry is one replica's hold on one prefix.
        pub entries: u64,
        /// Those that have a holder.
        pub prefixes: u64,
        /// Since the start.
        pub evictions: Evictions,
    }
}

#[derive(Clone)]
pub struct Index<H> {
    catalog: Catalog<H>,
    batches: Batches<H>,
    crowds: Crowds,
    /// 0 is unbounded.
    max_entries: u64,
    cap_queue: Queue<H>,
    /// Each tenant that holds anything, at an instant no later than its first expiry.
    sweep_queue: BTreeSet<(Instant, TenantId)>,
    totals: IndexTotals,
}

impl<H: BlockHash> Index<H> {
    pub fn new(max_entries: u64, default_retention: Retention) -> Self {
        Self {
            catalog: Catalog::new(default_retention),
            batches: Batches::default(),
            crowds: Crowds::default(),
            max_entries,
            cap_queue: Queue::default(),
            sweep_queue: BTreeSet::new(),
            totals: IndexTotals::default(),
        }
    }
}
