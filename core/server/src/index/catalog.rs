//! The names above the hashes: tenant, model, scheme, adapter and replica, each given a small id.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use cpol_base::clock::{Duration, Instant};
use hashbrown::HashMap;

use super::ids::{PartitionId, ReplicaId};
use super::queue::Queue;
use super::table::Table;
use crate::Eviction;
use crate::message::{Keys, Load};

pub(super) type TenantId = u32;
pub(super) type ModelId = u32;
pub(super) type ScopeId = u32;

/// The part of a tenant's policy and quota that the index enforces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Retention {
    pub ttl: Duration,
    pub eviction: Eviction,
    pub quota: Option<u64>,
}

#[derive(Clone, Copy, Debug)]
pub struct Stats {
    pub load: Load,
    pub reported: Instant,
    pub alive: Instant,
}

/// Something that the sweep removes when it is old enough.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Expiring {
    Batch(u32),
    Stats(ModelId, ReplicaId),
}

type Children = HashMap<Arc<str>, u32>;

#[derive(Clone)]
pub(super) struct Tenant<H> {
    pub retention: Retention,
    pub prefixes: u64,
    pub by_age: BTreeSet<(Instant, Expiring)>,
    /// Its key in the sweep queue.
    pub sweep_due: Option<Instant>,
    /// Kept from its first quota on, so that a quota may come and go for nothing.
    pub quota_queue: Option<Queue<H>>,
    models: Children,
}

#[derive(Clone, Default)]
pub(super) struct Model {
    pub batches: usize,
    pub stats: HashMap<ReplicaId, Stats>,
    pub partitions: Vec<PartitionId>,
    scopes: Children,
}

/// A (tenant, model, scheme).
#[derive(Clone, Default)]
pub(super) struct Scope {
    /// The names of the replicas that have a batch here.
    pub serving: BTreeSet<Arc<str>>,
    /// How many each has.
    batches: HashMap<ReplicaId, u32>,
    partitions: Children,
}

impl Scope {
    pub(super) fn add_batch(&mut self, replica: ReplicaId, name: &Arc<str>) {
        *self.batches.entry(replica).or_insert_with(|| {
            self.serving.insert(name.clone());
            0
        }) += 1;
    }

    pub(super) fn remove_batch(&mut self, replica: ReplicaId, name: &str) {
        if let Some(batches @ 2..) = self.batches.get_mut(&replica) {
            *batches -= 1;
        } else {
            self.batches.remove(&replica);
            self.serving.remove(name);
        }
    }
}

/// In the order in which evictions break ties.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PartitionKey {
    pub tenant: String,
    pub model: String,
    pub scheme: String,
    pub adapter: String,
}

/// A (tenant, model, scheme, adapter): the space in which a hash names a prefix.
#[derive(Clone)]
pub(super) struct Partition {
    pub key: Arc<PartitionKey>,
    pub tenant: TenantId,
    pub model: ModelId,
    pub scope: ScopeId,
    pub prefixes: Table,
}

/// As much of some [`Keys`] as the index has heard of.
#[derive(Clone, Copy, Debug)]
pub struct Location {
    pub(super) tenant: Option<TenantId>,
    pub(super) model: Option<ModelId>,
    pub(super) scope: Option<ScopeId>,
    pub partition: Option<PartitionId>,
}

#[derive(Clone)]
pub(super) struct Catalog<H> {
    pub tenants: Vec<Tenant<H>>,
    pub models: Vec<Model>,
    pub scopes: Vec<Scope>,
    pub partitions: Vec<Partition>,
    pub replica_names: Vec<Arc<str>>,
    pub replica_ids: BTreeMap<Arc<str>, ReplicaId>,
    tenant_ids: Children,
    default_retention: Retention,
}

/// The id of `name` among `children`. A new one gets the next place in `all`.
fn intern<T>(
    children: &mut Children,
    name: &str,
    all: &mut Vec<T>,
    create: impl FnOnce() -> T,
) -> u32 {
    children.get(name).copied().unwrap_or_else(|| {
        let id = all.len() as u32;
        all.push(create());
        children.insert(name.into(), id);
        id
    })
}

impl<H> Catalog<H> {
    pub(super) fn new(default_retention: Retention) -> Self {
        Self {
            tenants: Vec::new(),
            models: Vec::new(),
            scopes: Vec::new(),
            partitions: Vec::new(),
            replica_names: Vec::new(),
            replica_ids: BTreeMap::new(),
            tenant_ids: Children::new(),
            default_retention,
        }
    }

    pub(super) fn locate(&self, keys: Keys) -> Location {
        let tenant = self.tenant_ids.get(keys.tenant).copied();
        let model = tenant.and_then(|id| self.tenants[id as usize].models.get(keys.model).copied());
        let scope = model.and_then(|id| self.models[id as usize].scopes.get(keys.scheme).copied());
        let partition = scope.and_then(|id| {
            self.scopes[id as usize]
                .partitions
                .get(keys.adapter)
                .copied()
        });
        Location {
            tenant,
            model,
            scope,
            partition: partition.map(PartitionId),
        }
    }

    pub(super) fn intern_replica(&mut self, name: &str) -> ReplicaId {
        self.replica_ids.get(name).copied().unwrap_or_else(|| {
            let (id, name) = (
                ReplicaId(self.replica_names.len() as u32),
                Arc::<str>::from(name),
            );
            self.replica_names.push(name.clone());
            self.replica_ids.insert(name, id);
            id
        })
    }

    pub(super) fn intern_tenant(&mut self, name: &str) -> TenantId {
        intern(&mut self.tenant_ids, name, &mut self.tenants, || Tenant {
            retention: self.default_retention,
            prefixes: 0,
            by_age: BTreeSet::new(),
            sweep_due: None,
            quota_queue: None,
            models: Children::new(),
        })
    }

    pub(super) fn intern_model(&mut self, tenant: TenantId, name: &str) -> ModelId {
        intern(
            &mut self.tenants[tenant as usize].models,
            name,
            &mut self.models,
            Model::default,
        )
    }

    pub(super) fn intern_partition(
        &mut self,
        tenant: TenantId,
        model: ModelId,
        keys: Keys,
    ) -> PartitionId {
        let Model {
            scopes,
            partitions: of_model,
            ..
        } = &mut self.models[model as usize];
        let scope = intern(scopes, keys.scheme, &mut self.scopes, Scope::default);
        let next = PartitionId(self.partitions.len() as u32);
        let id = intern(
            &mut self.scopes[scope as usize].partitions,
            keys.adapter,
            &mut self.partitions,
            || {
                of_model.push(next);
                let Keys {
                    tenant: tenant_name,
                    model: model_name,
                    scheme,
                    adapter,
                } = keys;
                let key = PartitionKey {
                    tenant: tenant_name.into(),
                    model: model_name.into(),
                    scheme: scheme.into(),
                    adapter: adapter.into(),
                };
                Partition {
                    key: Arc::new(key),
                    tenant,
                    model,
                    scope,
                    prefixes: Table::default(),
                }
            },
        );
        PartitionId(id)
    }

    pub(super) fn tenant_named(&self, name: &str) -> Option<&Tenant<H>> {
        Some(&self.tenants[*self.tenant_ids.get(name)? as usize])
    }

    pub(super) fn tenant_of(&self, partition: PartitionId) -> &Tenant<H> {
        &self.tenants[self.partitions[partition.index()].tenant as usize]
    }
}
