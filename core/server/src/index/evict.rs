//! The three ways in which the server itself removes entries: the sweep, a quota and the cap.

use cpol_base::clock::Instant;
use cpol_base::cost::work;

use super::batch::{BATCH_SIZE, offsets};
use super::catalog::{Expiring, TenantId};
use super::holders::Held;
use super::queue::{Queue, Stock};
use super::{Cause, EntryId, Index, Journal, Retention, bulk};
use crate::Eviction;
use crate::hash::BlockHash;

/// As many evictions as have their table slots stay in the processor's first cache.
const AT_A_TIME: u64 = 128;

impl<H: BlockHash> Index<H> {
    /// Takes effect at the next sweep or report; nothing is evicted now.
    pub(crate) fn set_retention(&mut self, tenant: &str, retention: Retention) {
        let tenant = self.catalog.intern_tenant(tenant);
        let old = std::mem::replace(
            &mut self.catalog.tenants[tenant as usize].retention,
            retention,
        );
        self.schedule_sweep(tenant);
        let queue = &mut self.catalog.tenants[tenant as usize].quota_queue;
        if retention.quota.is_some() && queue.is_none() {
            *queue = Some(Queue::default());
            for slot in self.slots_of(tenant).collect::<Vec<_>>() {
                self.enqueue_for_quota(slot, self.batches[slot].live);
            }
        }
        // Use counts stop counting, which is the one change that lowers keys.
        self.is_cap_queue_stale |= self.cap_queue.has_counted_uses
            && (old.eviction, retention.eviction) == (Eviction::Lfu, Eviction::Lru);
    }

    pub fn sweep(&mut self, now: Instant, journal: &mut impl Journal<H>) {
        while let Some(&(_, tenant)) = self.sweep_queue.first().filter(|(due, _)| *due <= now) {
            let ttl = self.catalog.tenants[tenant as usize].retention.ttl;
            let is_expired = |(seen, _): &&(Instant, Expiring)| *seen + ttl <= now;
            while let Some(&(seen, expiring)) = self.catalog.tenants[tenant as usize]
                .by_age
                .first()
                .filter(is_expired)
            {
                match expiring {
                    Expiring::Stats(model, replica) => self.set_stats(tenant, model, replica, None),
                    Expiring::Batch(slot) => {
                        self.totals.evictions.ttl += self.remove_batch(
                            slot,
                            Cause::Sweep {
                                expired: seen + ttl,
                            },
                            journal,
                        );
                    }
                }
            }
            self.schedule_sweep(tenant);
        }
    }

    /// Makes sure that the tenant is swept by the time that something stamped `seen` expires.
    pub(super) fn expect_expiry(&mut self, id: TenantId, seen: Instant) {
        let tenant = &self.catalog.tenants[id as usize];
        if tenant
            .sweep_due
            .is_none_or(|due| seen + tenant.retention.ttl < due)
        {
            self.schedule_sweep(id);
        }
    }

    fn schedule_sweep(&mut self, id: TenantId) {
        let tenant = &mut self.catalog.tenants[id as usize];
        if let Some(due) = tenant.sweep_due {
            self.sweep_queue.remove(&(due, id));
        }
        tenant.sweep_due = tenant
            .by_age
            .first()
            .map(|(oldest, _)| *oldest + tenant.retention.ttl);
        self.sweep_queue
            .extend(tenant.sweep_due.map(|due| (due, id)));
    }

    /// Fetches the table's slots for entries of one partition that are about to go.
    fn warm(&self, entries: &[EntryId]) {
        if let Some(first) = entries.first() {
            let table =
                &self.catalog.partitions[self.batches[first.slot()].partition.index()].prefixes;
            let hashes = || entries.iter().map(|entry| self.batches.hash(*entry));
            table.warm(hashes());
            table.warm_crowds(hashes(), &self.crowds);
        }
    }

    /// Each batch's entries in turn, with their slots of the table fetched.
    fn for_each_of<J: Journal<H>>(
        &mut self,
        batches: bulk::Taken,
        journal: &mut J,
        evict: impl Fn(&mut Self, EntryId, &mut J),
    ) {
        let is_many = (batches.len() * BATCH_SIZE) as u64 >= work::MANY_ENTRIES;
        let prefixes = self.totals.prefixes;
        for (slot, mask) in batches {
            let entries = || offsets(mask).map(|offset| EntryId::new(slot, offset));
            // A quota takes all the holders of a prefix at once, so some may have gone already.
            let live = entries().filter(|entry| self.batches[slot].is_live(entry.offset()));
            self.warm(&live.collect::<Vec<_>>());
            journal.expect_removals(&self.batches[slot], mask);
            entries().for_each(|entry| evict(self, entry, journal));
        }
        if is_many {
            self.work += work::TIED_EVICTION * (prefixes - self.totals.prefixes);
        }
    }

    pub(super) fn enforce_cap(&mut self, journal: &mut impl Journal<H>) {
        let mut may_be_bulk = true;
        while self.max_entries > 0 && self.totals.entries > self.max_entries {
            if std::mem::take(&mut self.is_cap_queue_stale) {
                self.work += work::COLD_PROBE * self.cap_queue.forget_uses() as u64;
            }
            let stock = Stock {
                batches: &self.batches,
                catalog: &self.catalog,
                heeds_uses: true,
            };
            let excess = self.totals.entries - self.max_entries;
            if may_be_bulk && bulk::is_worthwhile(excess, self.totals.entries) {
                let victims = self.cap_queue.take_in_bulk(excess, &stock);
                may_be_bulk = !victims.is_empty();
                self.for_each_of(victims, journal, |index, victim, journal| {
                    index.totals.evictions.cap += 1;
                    index.remove_entry(victim, Cause::Cap, journal);
                });
                continue;
            }
            let count = excess.min(AT_A_TIME) as usize;
            let victims = self.cap_queue.take(count, &stock, &mut self.work);
            if victims.is_empty() {
                return;
            }
            self.warm(&victims);
            self.totals.evictions.cap += victims.len() as u64;
            for victim in victims {
                self.remove_entry(victim, Cause::Cap, journal);
            }
        }
    }

    pub(super) fn enforce_quota(&mut self, id: TenantId, journal: &mut impl Journal<H>) {
        let mut may_be_bulk = true;
        loop {
            let tenant = &mut self.catalog.tenants[id as usize];
            let excess = tenant
                .retention
                .quota
                .map_or(0, |quota| tenant.prefixes.saturating_sub(quota));
            let Some(mut queue) = tenant.quota_queue.take_if(|_| excess > 0) else {
                return;
            };
            let stock = Stock {
                batches: &self.batches,
                catalog: &self.catalog,
                heeds_uses: false,
            };
            if may_be_bulk && bulk::is_worthwhile(excess, self.totals.entries) {
                let candidates = queue.take_in_bulk(excess, &stock);
                self.catalog.tenants[id as usize].quota_queue = Some(queue);
                may_be_bulk = !candidates.is_empty();
                self.for_each_of(candidates, journal, Self::evict_if_newest);
                continue;
            }
            let candidates = queue.take(excess.min(AT_A_TIME) as usize, &stock, &mut self.work);
            self.catalog.tenants[id as usize].quota_queue = Some(queue);
            if candidates.is_empty() {
                return;
            }
            self.warm(&candidates);
            for entry in candidates {
                self.evict_if_newest(entry, journal);
            }
        }
    }

    /// A prefix is as old as its newest holder, so only that holder's entry stands for it in the
    /// queue.
    fn evict_if_newest(&mut self, entry: EntryId, journal: &mut impl Journal<H>) {
        let batch = &self.batches[entry.slot()];
        // It may have just gone with a holder of the same age.
        let Some(position) = batch
            .is_live(entry.offset())
            .then(|| self.position_of(entry))
            .flatten()
        else {
            return;
        };
        match self.catalog.partitions[batch.partition.index()]
            .prefixes
            .get(position)
            .unpack()
        {
            Held::Crowd(number) if self.crowds.all[number].newest(&self.batches) > batch.seen => {
                self.batches[entry.slot()].passed |= 1 << entry.offset();
            }
            _ => {
                self.remove_prefix(entry, position, Cause::Quota, journal);
                self.totals.evictions.quota += 1;
            }
        }
    }

    /// When a crowd loses its newest holder, the quota must hear again of one that it has passed
    /// over.
    pub(super) fn note_departure(&mut self, crowd: usize, departed: EntryId) {
        let (crowd, batch) = (&mut self.crowds.all[crowd], &self.batches[departed.slot()]);
        if crowd.note_departure(batch.seen)
            && self
                .catalog
                .tenant_of(batch.partition)
                .quota_queue
                .is_some()
        {
            self.work += 3 * work::VISIT * crowd.members.count() as u64;
            let newest = crowd.newest(&self.batches);
            let is_newest = |entry: &EntryId| self.batches[entry.slot()].seen == newest;
            for entry in crowd
                .members
                .entries()
                .filter(is_newest)
                .collect::<Vec<_>>()
            {
                self.enqueue_for_quota(
                    entry.slot(),
                    self.batches[entry.slot()].passed & 1 << entry.offset(),
                );
            }
        }
    }

    pub(super) fn enqueue_for_cap(&mut self, slot: u32) {
        if self.max_entries > 0 {
            (self.cap_queue).push(slot, self.batches[slot].live, &self.batches, &self.catalog);
        }
    }

    /// `mask` has a bit for each entry of the batch that is to wait.
    pub(super) fn enqueue_for_quota(&mut self, slot: u32, mask: u64) {
        let tenant = self.catalog.partitions[self.batches[slot].partition.index()].tenant as usize;
        if let Some(mut queue) = self.catalog.tenants[tenant]
            .quota_queue
            .take_if(|_| mask != 0)
        {
            self.batches[slot].passed &= !mask;
            queue.push(slot, mask, &self.batches, &self.catalog);
            self.catalog.tenants[tenant].quota_queue = Some(queue);
        }
    }
}
