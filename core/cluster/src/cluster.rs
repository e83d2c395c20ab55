//! What the exports say, whichever of them said it.

use std::collections::BTreeMap;

use cpol_base::clock::Duration;
use cpol_input::store::Store;
use cpol_server::message::Load;
use cpol_sim::Mode;

use crate::history::Server;
use crate::history::engines::Engines;

/// For a case whose exports name no tenant.
const USUAL_TENANT: &str = "serving";

#[derive(Default)]
pub(crate) struct Cluster {
    /// A line for each thing that was read.
    pub exports: Vec<String>,
    pub servers: Vec<Server>,
    /// By whether their moments are times, and by model.
    pub engines: BTreeMap<(bool, String), Engines>,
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

    /// Whether it is the one that listings are taken to be of.
    pub(crate) fn is_first(&self, server: Option<&Server>) -> bool {
        server.is_none_or(|it| std::ptr::eq(it, self.servers.as_ptr()))
    }

    /// Those that serve this model, if it is clear which they are.
    pub(crate) fn engines_of(&self, server: &Server, model: &str) -> Option<&Engines> {
        let is_rival =
            |it: &&Server| it.is_timed() == server.is_timed() && it.lookups.contains_key(model);
        let named = self.engines.get(&(server.is_timed(), model.to_owned()));
        let only = self.engines.first_key_value().filter(|((is_timed, _), _)| {
            *is_timed == server.is_timed()
                && [self.engines.len(), self.servers.len(), server.lookups.len()] == [1; 3]
        });
        named
            .or(only.map(|it| it.1))
            .filter(|_| self.servers.iter().filter(is_rival).count() == 1)
    }

    pub(crate) fn model_of(&self, tenant: &str) -> &str {
        let own = self.backends.iter().filter(|(key, _)| key.0 == tenant);
        let all = self
            .servers
            .iter()
            .filter_map(|it| it.models().into_iter().next());
        (own.map(|(_, backend)| &*backend.model))
            .chain(all)
            .find(|model| !model.is_empty())
            .unwrap_or("model")
    }
}
