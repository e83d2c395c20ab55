//! The three ways in which the server itself removes entries: the sweep, a quota and the cap.

use super::catalog::{Expiring, TenantId};
use super::holders::Held;
use super::queue::{Queue, Turn, Waiting};
use super::{Cause, EntryId, Index, Journal, Retention};
use crate::clock::Instant;
use crate::hash::BlockHash;

impl<H: BlockHash> Index<H> {
    /// Takes effect at the next sweep or report; nothing is evicted now.
    pub fn set_retention(&mut self, tenant: &str, retention: Retention) {
        let tenant = self.catalog.intern_tenant(tenant);
        let old = std::mem::replace(&mut self.catalog.tenants[tenant as usize].retention, retention);
        self.schedule_sweep(tenant);
        if old.quota.is_some() != retention.quota.is_some() {
            self.catalog.tenants[tenant as usize].quota_queue = Queue::default();
            for slot in self.slots_of(tenant).collect::<Vec<_>>() {
                self.enqueue_for_quota(slot, None);
            }
        }
        // Use counts stop counting, which is the one change that lowers keys.
        if old.is_lfu && !retention.is_lfu {
            self.cap_queue = Queue::default();
            for slot in self.batches.live_slots().collect::<Vec<_>>() {
                self.enqueue_for_cap(slot);
            }
        }
    }

    pub fn sweep(&mut self, now: Instant, journal: &mut impl Journal<H>) {
        while let Some(&(_, tenant)) = self.sweep_queue.first().filter(|(due, _)| *due <= now) {
            let ttl = self.catalog.tenants[tenant as usize].retention.ttl;
            let is_expired = |(seen, _): &&(Instant, Expiring)| *seen + ttl <= now;
            while let Some(&(seen, expiring)) =
                self.catalog.tenants[tenant as usize].by_age.first().filter(is_expired)
            {
                match expiring {
                    Expiring::Stats(model, replica) => self.set_stats(tenant, model, replica, None),
                    Expiring::Batch(slot) => {
                        self.totals.evictions.ttl +=
                            self.remove_batch(slot, Cause::Sweep { expired: seen + ttl }, journal);
                    }
                }
            }
            self.schedule_sweep(tenant);
        }
    }

    /// Makes sure that the tenant is swept by the time that something stamped `seen` expires.
    pub(super) fn expect_expiry(&mut self, id: TenantId, seen: Instant) {
        let tenant = &self.catalog.tenants[id as usize];
        if tenant.sweep_due.is_none_or(|due| seen + tenant.retention.ttl < due) {
            self.schedule_sweep(id);
        }
    }

    fn schedule_sweep(&mut self, id: TenantId) {
        let tenant = &mut self.catalog.tenants[id as usize];
        if let Some(due) = tenant.sweep_due {
            self.sweep_queue.remove(&(due, id));
        }
        tenant.sweep_due = tenant.by_age.first().map(|(oldest, _)| *oldest + tenant.retention.ttl);
        self.sweep_queue.extend(tenant.sweep_due.map(|due| (due, id)));
    }

    pub(super) fn enforce_cap(&mut self, journal: &mut impl Journal<H>) {
        while self.max_entries > 0 && self.totals.entries > self.max_entries {
            let catalog = &self.catalog;
            let Some(victim) =
                self.cap_queue.pop(&mut self.batches, &catalog.partitions, |batches, entry| {
                    let batch = &batches[entry.slot()];
                    let uses = batch.uses(entry.offset());
                    Turn::AfterUses(if uses > 0 && catalog.tenant_of(batch.partition).retention.is_lfu {
                        uses
                    } else {
                        0
                    })
                })
            else {
                return;
            };
            self.remove_entry(victim, Cause::Cap, journal);
            self.totals.evictions.cap += 1;
        }
    }

    /// A prefix is as old as its newest holder, so only that holder's entry stands for it in the queue.
    pub(super) fn enforce_quota(&mut self, id: TenantId, journal: &mut impl Journal<H>) {
        loop {
            let (tenant, partitions) = (&mut self.catalog.tenants[id as usize], &self.catalog.partitions);
            if tenant.retention.quota.is_none_or(|quota| tenant.prefixes <= quota) {
                return;
            }
            let Some(victim) = tenant.quota_queue.pop(&mut self.batches, partitions, |batches, entry| {
                let batch = &batches[entry.slot()];
                let table = &partitions[batch.partition as usize].prefixes;
                match table
                    .position_of(entry, batches, &self.crowds)
                    .map(|position| table.get(position).unpack())
                {
                    Some(Held::Crowd(number)) if self.crowds.all[number].newest(batches) > batch.seen => {
                        Turn::Never
                    }
                    _ => Turn::AfterUses(0),
                }
            }) else {
                return;
            };
            self.remove_prefix(victim, Cause::Quota, journal);
            self.totals.evictions.quota += 1;
        }
    }

    /// When a crowd loses its newest holder, the quota must hear again of one that it has passed over.
    pub(super) fn note_departure(&mut self, crowd: usize, departed: EntryId) {
        let (crowd, batch) = (&mut self.crowds.all[crowd], &self.batches[departed.slot()]);
        if crowd.note_departure(batch.seen)
            && self.catalog.tenant_of(batch.partition).retention.quota.is_some()
        {
            let newest = crowd.newest(&self.batches);
            let is_newest = |entry: &EntryId| self.batches[entry.slot()].seen == newest;
            for entry in crowd.entries.values().copied().filter(is_newest).collect::<Vec<_>>() {
                self.enqueue_for_quota(entry.slot(), Some(entry.offset()));
            }
        }
    }

    pub(super) fn enqueue_for_cap(&mut self, slot: u32) {
        if self.max_entries > 0
            && let Some(waiting) = self.waiting(slot, None)
        {
            self.cap_queue.push(waiting, &self.batches);
        }
    }

    pub(super) fn enqueue_for_quota(&mut self, slot: u32, only: Option<usize>) {
        let tenant = self.catalog.partitions[self.batches[slot].partition as usize].tenant as usize;
        if self.catalog.tenants[tenant].retention.quota.is_some()
            && let Some(waiting) = self.waiting(slot, only)
        {
            self.catalog.tenants[tenant].quota_queue.push(waiting, &self.batches);
        }
    }

    /// The whole batch, or `only` one entry. An unsorted batch has never been at the front, so none
    /// of its entries has been passed over.
    fn waiting(&self, slot: u32, only: Option<usize>) -> Option<Waiting<H>> {
        let batch = &self.batches[slot];
        let (hash, pending) = match only {
            None => (batch.hashes.iter().min()?, 0..batch.hashes.len() as u8),
            Some(offset) => {
                let place = batch.by_hash().iter().position(|sorted| usize::from(*sorted) == offset)? as u8;
                (&batch.hashes[offset], place..place + 1)
            }
        };
        Some(Waiting {
            uses: 0,
            seen: batch.seen,
            partition: self.catalog.partitions[batch.partition as usize].key.clone(),
            hash: hash.clone(),
            replica: self.catalog.replica_names[batch.replica as usize].clone(),
            batch: self.batches.id(slot),
            pending,
        })
    }
}
