//! Reading the index.

use cpol_base::cost::{Cost, bytes};

use super::holders::{Held, Holders};
use super::{
    Batch, EntryId, Index, IndexTotals, Location, PartitionId, PartitionKey, ReplicaId, Stats,
    Stretch,
};
use crate::hash::BlockHash;
use crate::message::Keys;

impl<H: BlockHash> Index<H> {
    pub fn totals(&self) -> IndexTotals {
        self.totals
    }

    /// The work that it has done so far, and the memory that it holds now.
    pub fn cost(&self) -> Cost {
        Cost {
            work: self.work,
            bytes: self.batches.bytes()
                + self.totals.prefixes * bytes::PREFIX
                + self.crowds.all.len() as u64 * bytes::SHARED_PREFIX,
        }
    }

    pub fn locate(&self, keys: Keys) -> Location {
        self.catalog.locate(keys)
    }

    pub fn partition_key(&self, partition: PartitionId) -> &PartitionKey {
        &self.catalog.partitions[partition.index()].key
    }

    /// Every replica that a report has named, by name.
    pub fn replicas(&self) -> impl ExactSizeIterator<Item = ReplicaId> {
        self.catalog.replica_ids.values().copied()
    }

    pub fn replica_id(&self, name: &str) -> Option<ReplicaId> {
        self.catalog.replica_ids.get(name).copied()
    }

    pub fn replica_name(&self, replica: ReplicaId) -> &str {
        &self.catalog.replica_names[replica.index()]
    }

    pub fn tenant_prefixes(&self, place: Location) -> u64 {
        place
            .tenant
            .map_or(0, |id| self.catalog.tenants[id as usize].prefixes)
    }

    pub fn quota(&self, tenant: &str) -> Option<u64> {
        self.catalog.tenant_named(tenant)?.retention.quota
    }

    pub fn has_model(&self, place: Location) -> bool {
        place
            .model
            .is_some_and(|id| self.catalog.models[id as usize].batches > 0)
    }

    pub fn serving_count(&self, place: Location) -> usize {
        place
            .scope
            .map_or(0, |id| self.catalog.scopes[id as usize].serving.len())
    }

    /// The names of the replicas that serve the scope, in order.
    pub fn serving(&self, place: Location) -> impl Iterator<Item = &str> {
        place
            .scope
            .into_iter()
            .flat_map(|id| self.catalog.scopes[id as usize].serving.iter())
            .map(|name| &**name)
    }

    pub fn serves(&self, place: Location, replica: ReplicaId) -> bool {
        place.scope.is_some_and(|id| {
            self.catalog.scopes[id as usize]
                .serving
                .contains(self.replica_name(replica))
        })
    }

    /// Whether the partition is one of the adapters of the place's tenant, model and scheme.
    pub fn is_in_scope(&self, partition: PartitionId, place: Location) -> bool {
        place.scope == Some(self.catalog.partitions[partition.index()].scope)
    }

    pub fn stats(&self, place: Location, replica: ReplicaId) -> Option<&Stats> {
        self.catalog.models[place.model? as usize]
            .stats
            .get(&replica)
    }

    fn find(&self, partition: PartitionId, hash: &H) -> Option<Holders> {
        let table = &self.catalog.partitions[partition.index()].prefixes;
        let position = table.find(table.tag(hash), |holders| {
            self.crowds.are_of(holders, hash, &self.batches)
        });
        Some(table.get(position.ok()?))
    }

    /// The entries of a prefix, in no order.
    pub fn holders(
        &self,
        partition: PartitionId,
        hash: &H,
    ) -> impl Iterator<Item = EntryId> + use<'_, H> {
        self.find(partition, hash)
            .into_iter()
            .flat_map(|holders| self.crowds.entries(holders))
    }

    pub fn holder_count(&self, partition: PartitionId, hash: &H) -> usize {
        match self.find(partition, hash).map(Holders::unpack) {
            None => 0,
            Some(Held::One(_)) => 1,
            Some(Held::Crowd(number)) => self.crowds.all[number].members.count(),
        }
    }

    pub fn entry(&self, partition: PartitionId, replica: ReplicaId, hash: &H) -> Option<EntryId> {
        match self.find(partition, hash)?.unpack() {
            Held::One(entry) => (self.batch(entry).replica == replica).then_some(entry),
            Held::Crowd(number) => self.crowds.all[number].members.get(replica),
        }
    }

    pub fn batch(&self, entry: EntryId) -> &Batch<H> {
        &self.batches[entry.slot()]
    }

    /// One replica's entries for the leading `hashes`, stale or not. `first` is its entry for the
    /// first.
    pub fn stretches(&self, first: EntryId, mut hashes: &[H]) -> impl Iterator<Item = Stretch> {
        let &Batch {
            partition, replica, ..
        } = self.batch(first);
        let (mut known, mut previous) = (Some(first), first);
        std::iter::from_fn(move || {
            let first = known
                .take()
                .or_else(|| self.batches.sequel(previous, hashes.first()?))
                .or_else(|| self.entry(partition, replica, hashes.first()?))?;
            previous = first;
            let length = self.batch(first).leading_match(first.offset(), hashes);
            hashes = &hashes[length..];
            Some(Stretch { first, length })
        })
    }

    /// A full scan, for showing the index.
    pub fn all_batches(&self) -> impl Iterator<Item = &Batch<H>> {
        self.batches.live_slots().map(|slot| &self.batches[slot])
    }
}
