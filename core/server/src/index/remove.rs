//! Taking entries out, and the events that do so.

use cpol_base::cost::work;
use hashbrown::HashMap;

use super::catalog::{Expiring, ModelId, TenantId};
use super::holders::{Held, Holders};
use super::store::upkeep;
use super::{Batch, Cause, EntryId, Index, Journal, ReplicaId, Stats};
use crate::hash::BlockHash;
use crate::message::{Event, EventType};

impl<H: BlockHash> Index<H> {
    pub fn event(&mut self, event: &Event<H>, journal: &mut impl Journal<H>) {
        let place = self.catalog.locate(event.keys);
        let (Some(tenant), Some(model), Some(replica)) =
            (place.tenant, place.model, self.replica_id(event.replica))
        else {
            return;
        };
        match event.kind {
            EventType::PrefixEvicted => self.evict_hashes(model, replica, event, journal),
            EventType::AllCleared => self.clear_replica(tenant, model, replica, journal),
            EventType::ReplicaUpdated => {
                let stats = self.stats(place, replica).map(|stats| Stats {
                    alive: event.at,
                    ..*stats
                });
                self.set_stats(tenant, model, replica, stats);
                self.expect_expiry(tenant, event.at);
            }
            EventType::Ignored => {}
        }
    }

    fn evict_hashes(
        &mut self,
        model: ModelId,
        replica: ReplicaId,
        event: &Event<H>,
        journal: &mut impl Journal<H>,
    ) {
        let count = self.catalog.models[model as usize].partitions.len();
        let probe = work::probe_among(count as u64);
        for at in 0..count {
            let partition = self.catalog.models[model as usize].partitions[at];
            if !event.keys.adapter.is_empty()
                && event.keys.adapter != self.partition_key(partition).adapter
            {
                self.work += work::VISIT;
                continue;
            }
            self.work += probe * event.hashes.len() as u64;
            for hash in event.hashes {
                if let Some(entry) = self.entry(partition, replica, hash) {
                    self.remove_entry(entry, Cause::PrefixEvicted, journal);
                }
            }
        }
    }

    fn clear_replica(
        &mut self,
        tenant: TenantId,
        model: ModelId,
        replica: ReplicaId,
        journal: &mut impl Journal<H>,
    ) {
        if self.clearable.is_none() {
            self.clearable = Some(HashMap::new());
            for slot in self.batches.live_slots().collect::<Vec<_>>() {
                self.note_clearable(slot);
            }
        }
        let stored = (self.clearable.as_mut()).and_then(|all| all.remove(&(model, replica)));
        for batch in stored.unwrap_or_default() {
            if self.batches.contains(batch) {
                self.remove_batch(batch.slot, Cause::AllCleared, journal);
            }
        }
        self.set_stats(tenant, model, replica, None);
    }

    pub(super) fn note_clearable(&mut self, slot: u32) {
        if let Some(clearable) = &mut self.clearable {
            let batch = &self.batches[slot];
            let model = self.catalog.partitions[batch.partition.index()].model;
            let stored = clearable.entry((model, batch.replica)).or_default();
            if stored.len() == stored.capacity() {
                stored.retain(|batch| self.batches.contains(*batch));
                stored.reserve(stored.len());
            }
            stored.push(self.batches.id(slot));
        }
    }

    pub(super) fn slots_of(&self, tenant: TenantId) -> impl Iterator<Item = u32> {
        self.catalog.tenants[tenant as usize]
            .by_age
            .iter()
            .filter_map(|(_, expiring)| match expiring {
                Expiring::Batch(slot) => Some(*slot),
                Expiring::Stats(..) => None,
            })
    }

    /// Returns how many entries that was.
    pub(super) fn remove_batch(
        &mut self,
        slot: u32,
        cause: Cause,
        journal: &mut impl Journal<H>,
    ) -> u64 {
        let batch = &self.batches[slot];
        self.catalog.partitions[batch.partition.index()]
            .prefixes
            .warm(batch.hashes.iter());
        journal.expect_removals(batch, batch.live);
        let count = batch.live.count_ones();
        for offset in self.batches[slot].live_offsets() {
            self.remove_entry(EntryId::new(slot, offset), cause, journal);
        }
        count.into()
    }

    pub(super) fn remove_entry(
        &mut self,
        entry: EntryId,
        cause: Cause,
        journal: &mut impl Journal<H>,
    ) {
        let &Batch {
            partition, replica, ..
        } = &self.batches[entry.slot()];
        let Some(position) = self.position_of(entry) else {
            return;
        };
        match self.catalog.partitions[partition.index()]
            .prefixes
            .get(position)
            .unpack()
        {
            Held::One(_) => self.forget_prefix(entry, position),
            Held::Crowd(number) => {
                self.crowds.all[number].members.remove(replica);
                self.note_departure(number, entry);
                if self.crowds.all[number].members.count() == 1
                    && let Some(last) = self.crowds.disband(number).members.entries().next()
                {
                    self.catalog.partitions[partition.index()]
                        .prefixes
                        .set(position, Holders::one(last));
                }
            }
        }
        journal.removed(&self.batches[entry.slot()], entry.offset(), cause);
        self.retire(entry);
    }

    /// Removes the prefix of `entry` with all its holders.
    pub(super) fn remove_prefix(
        &mut self,
        entry: EntryId,
        position: usize,
        cause: Cause,
        journal: &mut impl Journal<H>,
    ) {
        let holders = self.catalog.partitions[self.batches[entry.slot()].partition.index()]
            .prefixes
            .get(position);
        self.forget_prefix(entry, position);
        let mut remove = |index: &mut Self, entry: EntryId| {
            journal.removed(&index.batches[entry.slot()], entry.offset(), cause);
            index.retire(entry);
        };
        match holders.unpack() {
            Held::One(_) => remove(self, entry),
            Held::Crowd(number) => {
                self.crowds
                    .disband(number)
                    .members
                    .entries()
                    .for_each(|entry| remove(self, entry));
            }
        }
    }

    pub(super) fn position_of(&self, entry: EntryId) -> Option<usize> {
        let table = &self.catalog.partitions[self.batches[entry.slot()].partition.index()].prefixes;
        table.position_of(entry, &self.batches, &self.crowds)
    }

    fn forget_prefix(&mut self, entry: EntryId, position: usize) {
        let partition = &mut self.catalog.partitions[self.batches[entry.slot()].partition.index()];
        partition.prefixes.remove(position);
        self.catalog.tenants[partition.tenant as usize].prefixes -= 1;
        self.totals.prefixes -= 1;
    }

    /// Leaves a hole where an entry was that no prefix points to any more.
    pub(super) fn retire(&mut self, entry: EntryId) {
        let batch = &mut self.batches[entry.slot()];
        batch.live &= !(1 << entry.offset());
        self.totals.entries -= 1;
        self.work += work::REMOVING_AN_ENTRY;
        if batch.live != 0 {
            return;
        }
        let partition = &self.catalog.partitions[batch.partition.index()];
        self.catalog.tenants[partition.tenant as usize]
            .by_age
            .remove(&(batch.seen, Expiring::Batch(entry.slot())));
        self.catalog.models[partition.model as usize].batches -= 1;
        let name = &self.catalog.replica_names[batch.replica.index()];
        let scope = &mut self.catalog.scopes[partition.scope as usize];
        let serving = scope.serving.len();
        self.work += upkeep(batch.hashes.len(), self.totals.entries, name, serving);
        scope.remove_batch(batch.replica, name);
        self.batches.release(entry.slot());
    }
}
