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

use serde::{Deserialize, Serialize};

pub use batch::{Batch, EntryId, Stretch};
pub use catalog::{Location, PartitionId, PartitionKey, ReplicaId, Retention, Stats};

use crate::clock::Instant;
use crate::hash::BlockHash;
use batch::Batches;
use catalog::{Catalog, TenantId};
use holders::Crowds;
use queue::Queue;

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

/// How much the server has evicted. A quota counts prefixes; the others count entries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evictions {
    pub ttl: u64,
    pub cap: u64,
    pub quota: u64,
}

/// The size of the index. An entry is one replica's hold on one prefix.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct IndexTotals {
    pub entries: u64,
    pub prefixes: u64,
    pub evictions: Evictions,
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
