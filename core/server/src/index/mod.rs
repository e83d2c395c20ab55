//! Which replica holds which prefix.
//!
//! The blocks of a chain arrive together, so they are kept together, in [`Batch`]es that share one
//! time, tier and holder. A lookup compares slices of hashes, and the three eviction orders hold
//! batches, not entries. No report, event, sweep or lookup sorts the index, and none scans it
//! but the first to need an order that has not been kept.
//!
//! A batch that is reported again whole is renewed in place. A removed entry leaves a hole, and its
//! batch is freed with the last one, so an index that is mostly holes takes more for each entry.
//! The cap's and the quotas' queues are lazy: a batch waits under a lower bound of its key, and is
//! sorted by hash only at the front. When much must go at once, a sampled hash parts those that go
//! from those that stay.

mod batch;
mod bulk;
mod catalog;
mod evict;
mod holders;
mod ids;
mod members;
mod query;
mod queue;
mod remove;
mod store;
mod table;

use std::collections::BTreeSet;

pub use batch::{Batch, EntryId, Stretch};
use batch::{BatchId, Batches};
use catalog::{Catalog, ModelId, TenantId};
pub use catalog::{Location, PartitionKey, Retention, Stats};
use cpol_base::clock::Instant;
use cpol_base::results;
use hashbrown::HashMap;
use holders::Crowds;
pub use ids::{PartitionId, ReplicaId};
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
    /// These entries, one bit for each, are about to go: a chance to fetch memory side by side.
    fn expect_removals(&self, _batch: &Batch<H>, _mask: u64) {}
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
    /// A tenant has left LFU, so `cap_queue` may have entries under keys that are too high.
    is_cap_queue_stale: bool,
    /// What each replica has stored in each model, from the first `ALL_CLEARED` on. Some may have
    /// gone since.
    clearable: Option<HashMap<(ModelId, ReplicaId), Vec<BatchId>>>,
    /// Each tenant that holds anything, at an instant no later than its first expiry.
    sweep_queue: BTreeSet<(Instant, TenantId)>,
    totals: IndexTotals,
    /// In the units of [`cpol_base::cost`].
    work: u64,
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
            is_cap_queue_stale: false,
            clearable: None,
            work: 0,
        }
    }
}
