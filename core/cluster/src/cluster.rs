//! What the exports say, whichever of them said it.

use std::collections::BTreeMap;

use cpol_base::clock::Duration;
use cpol_input::store::Store;
use cpol_server::message::Load;
use cpol_sim::Mode;

use crate::interval::Interval;

/// For a case whose exports name no tenant.
const USUAL_TENANT: &str = "serving";

#[derive(Default)]
pub(crate) struct Cluster {
    /// A line for each thing that was read.
    pub exports: Vec<String>,
    pub scrapes: usize,
    pub intervals: Vec<Interval>,
    /// By model, in the last scrape.
    pub scraped_prefixes: BTreeMap<String, u64>,
    pub index: Option<Index>,
    /// In any listing, also one that gave way to `index`.
    pub most_listed_prefixes: u64,
    /// By namespace and name.
    pub backends: BTreeMap<(String, String), Backend>,
    /// By tenant, from the status of CacheTenants.
    pub tenant_prefixes: BTreeMap<String, u64>,
    pub store: Store,
}

/// In the order of how much each tells.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Listing {
    /// `GetCacheState`, which is of one tenant and does not name it.
    CacheState,
    CacheIndex,
    Snapshot,
}

pub(crate) struct Index {
    pub listing: Listing,
    pub tenants: BTreeMap<String, Tenant>,
    pub prefixes: u64,
}

#[derive(Default)]
pub(crate) struct Tenant {
    pub prefixes: Option<u64>,
    pub pods: Vec<Pod>,
}

#[derive(Clone, Default)]
pub(crate) struct Pod {
    pub id: String,
    /// `None` if it has sent no stats.
    pub load: Option<Load>,
    /// Only a snapshot has them.
    pub entries: Option<u64>,
    /// How far its last update is behind its tenant's newest.
    pub lag: Duration,
}

pub(crate) struct Backend {
    pub mode: Mode,
    pub model: String,
    pub pods: Option<u64>,
    pub entries: u64,
}

impl Cluster {
    /// The index's tenants, if an export lists them.
    pub(crate) fn tenants(&self) -> Option<&BTreeMap<String, Tenant>> {
        let index = self.index.as_ref()?;
        (index.listing != Listing::CacheState).then_some(&index.tenants)
    }

    pub(crate) fn pods_of(&self, tenant: &str) -> &[Pod] {
        let listed = match &self.index {
            Some(index) if index.listing == Listing::CacheState => index.tenants.values().next(),
            index => index.as_ref().and_then(|index| index.tenants.get(tenant)),
        };
        listed.map_or(&[], |tenant| &tenant.pods)
    }

    /// Whom to show for evidence of the whole server: the largest, one with a policy first.
    pub(crate) fn main_tenant(&self) -> &str {
        let listed = self.tenants().into_iter().flatten();
        let largest = listed.rev().max_by_key(|(id, tenant)| {
            let has_policy = self.store.policies_in(id).next().is_some();
            (!id.is_empty(), has_policy, tenant.prefixes)
        });
        (largest.map(|(id, _)| &**id))
            .or_else(|| Some(&*self.backends.keys().next()?.0))
            .or_else(|| Some(self.store.policies().next()?.governed_tenant()))
            .unwrap_or(USUAL_TENANT)
    }

    pub(crate) fn model_of(&self, tenant: &str) -> &str {
        let own = self.backends.iter().filter(|(key, _)| key.0 == tenant);
        let largest = self
            .scraped_prefixes
            .iter()
            .max_by_key(|(_, count)| **count);
        (own.map(|(_, backend)| &*backend.model))
            .chain(largest.map(|(model, _)| &**model))
            .find(|model| !model.is_empty())
            .unwrap_or("model")
    }
}
