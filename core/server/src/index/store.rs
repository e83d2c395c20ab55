//! Reports: what a replica holds, and how busy it is.

use cpol_base::clock::Instant;
use cpol_base::cost::work;

use super::batch::BATCH_SIZE;
use super::catalog::{Expiring, ModelId, TenantId};
use super::holders::{Held, Holders};
use super::{Batch, EntryId, Index, Journal, PartitionId, ReplicaId, Stats};
use crate::hash::BlockHash;
use crate::message::{self, Keys, Load, PROBE_TENANT, Report, Tier};

/// Holders of one prefix.
const WIDELY_SHARED: u64 = 32;

/// Shorter batches are better merged into a new one than renewed where they are.
const LEAST_RENEWED: usize = 16;

/// The work of a batch's coming or going that grows with the index and with its holder's name.
pub(super) fn upkeep(length: usize, entries: u64, name: &str, serving: usize) -> u64 {
    let compared = name.len() as u64 * u64::from((serving + 2).ilog2());
    let is_cold = entries >= work::MANY_ENTRIES / 2;
    compared / work::NAME_BYTES + u64::from(is_cold) * work::COLD_ENTRY * length as u64
}

impl<H: BlockHash> Index<H> {
    /// Returns the id of the replica that sent it.
    pub fn report(&mut self, report: &Report<H>, journal: &mut impl Journal<H>) -> ReplicaId {
        // Even a report that is ignored makes its replica a candidate.
        let replica = self.catalog.intern_replica(report.replica);
        if report.keys.tenant == PROBE_TENANT {
            return replica;
        }
        let tenant = self.catalog.intern_tenant(report.keys.tenant);
        let model = self.catalog.intern_model(tenant, report.keys.model);
        let is_stored = |held: &&message::Held<H>| {
            !report.keys.scheme.is_empty() && held.blocks.are_arrays_equal()
        };
        for held in report.prefixes.iter().filter(is_stored) {
            let adapter = if held.adapter.is_empty() {
                report.keys.adapter
            } else {
                held.adapter
            };
            let partition = self.catalog.intern_partition(
                tenant,
                model,
                Keys {
                    adapter,
                    ..report.keys
                },
            );
            self.store_held((partition, replica), report.at, held, journal);
        }
        if let Some(load) = report.load {
            let finite = |value: f32| if value.is_finite() { value } else { 0.0 };
            let load = Load {
                hit_rate: finite(load.hit_rate),
                pressure: finite(load.pressure),
            };
            self.set_stats(
                tenant,
                model,
                replica,
                Some(Stats {
                    load,
                    reported: report.at,
                    alive: report.at,
                }),
            );
        }
        self.expect_expiry(tenant, report.at);
        self.enforce_quota(tenant, journal);
        self.enforce_cap(journal);
        replica
    }

    fn store_held(
        &mut self,
        holder: (PartitionId, ReplicaId),
        seen: Instant,
        held: &message::Held<H>,
        journal: &mut impl Journal<H>,
    ) {
        let blocks = &held.blocks;
        let mut total = 0i32;
        let (mut hashes, mut counts) = (blocks.hashes, blocks.counts.iter());
        while !hashes.is_empty() {
            let (length, same) = self.next_batch(holder, hashes);
            let tokens = counts.by_ref().take(length).map(|count| {
                total = total.wrapping_add(*count);
                total
            });
            if let Some(slot) = same {
                self.renew(slot, (seen, held.tier), tokens, journal);
            } else {
                let batch = Batch::new(
                    holder,
                    seen,
                    held.tier,
                    hashes[..length].into(),
                    tokens.collect(),
                );
                self.store_batch(batch, journal);
            }
            hashes = &hashes[length..];
        }
        let empty_key = || H::empty().filter(|_| !blocks.has_chain_arrays());
        if let Some(key) = blocks.exact.cloned().or_else(empty_key) {
            self.store_batch(
                Batch::new(
                    holder,
                    seen,
                    held.tier,
                    [key].into(),
                    [blocks.exact_tokens].into(),
                ),
                journal,
            );
        }
    }

    /// How many of the leading `hashes` go together, and the slot of the holder's batch that has
    /// just those, if one does.
    fn next_batch(
        &self,
        (partition, replica): (PartitionId, ReplicaId),
        hashes: &[H],
    ) -> (usize, Option<u32>) {
        let most = hashes.len().min(BATCH_SIZE);
        // A quota keeps the age of each prefix that has several holders.
        let may_renew =
            most >= LEAST_RENEWED && self.catalog.tenant_of(partition).quota_queue.is_none();
        let first = may_renew.then(|| self.entry(partition, replica, &hashes[0]));
        let mut length = 0;
        for stretch in first
            .flatten()
            .into_iter()
            .flat_map(|it| self.stretches(it, hashes))
        {
            let is_whole = stretch.length == self.batch(stretch.first).hashes.len();
            match length {
                _ if length >= most => break,
                _ if !is_whole || stretch.length < LEAST_RENEWED => length += stretch.length,
                0 => return (stretch.length, Some(stretch.first.slot())),
                _ => return (length, None),
            }
        }
        (most, None)
    }

    /// Its entries keep their ids, so the table is not touched.
    fn renew(
        &mut self,
        slot: u32,
        (seen, tier): (Instant, Tier),
        tokens: impl Iterator<Item = i32>,
        journal: &mut impl Journal<H>,
    ) {
        let batch = &mut self.batches[slot];
        let tenant = self.catalog.partitions[batch.partition.index()].tenant as usize;
        let by_age = &mut self.catalog.tenants[tenant].by_age;
        by_age.remove(&(batch.seen, Expiring::Batch(slot)));
        by_age.insert((seen, Expiring::Batch(slot)));
        (batch.seen, batch.tier) = (seen, tier);
        batch
            .tokens
            .iter_mut()
            .zip(tokens)
            .for_each(|(old, new)| *old = new);
        journal.stored(batch);
        self.work += (work::STORING_AN_ENTRY + work::REMOVING_AN_ENTRY) * batch.hashes.len() as u64;
        self.batches.renumber(slot);
        self.note_clearable(slot);
        self.enqueue_for_cap(slot);
    }

    fn store_batch(&mut self, batch: Batch<H>, journal: &mut impl Journal<H>) {
        journal.stored(&batch);
        let (partition_id, replica, seen, length) = (
            batch.partition.index(),
            batch.replica,
            batch.seen,
            batch.hashes.len(),
        );
        let partition = &mut self.catalog.partitions[partition_id];
        partition.prefixes.reserve(length);
        partition.prefixes.warm(batch.hashes.iter());
        let tenant = partition.tenant as usize;
        let slot = self.batches.insert(batch);
        self.catalog.tenants[tenant]
            .by_age
            .insert((seen, Expiring::Batch(slot)));
        self.catalog.models[partition.model as usize].batches += 1;
        let name = &self.catalog.replica_names[replica.index()];
        let scope = &mut self.catalog.scopes[partition.scope as usize];
        self.work += work::STORING_AN_ENTRY * length as u64
            + upkeep(length, self.totals.entries, name, scope.serving.len());
        scope.add_batch(replica, name);
        self.totals.entries += length as u64;

        let mut new_prefixes = 0;
        for entry in (0..length).map(|offset| EntryId::new(slot, offset)) {
            let (table, hash) = (
                &mut self.catalog.partitions[partition_id].prefixes,
                self.batches.hash(entry),
            );
            let tag = table.tag(hash);
            match table.find(tag, |holders| {
                self.crowds.are_of(holders, hash, &self.batches)
            }) {
                Ok(position) => self.join_prefix(position, entry),
                Err(position) => {
                    table.insert(position, tag, Holders::one(entry));
                    new_prefixes += 1;
                }
            }
        }
        self.catalog.tenants[tenant].prefixes += new_prefixes;
        self.totals.prefixes += new_prefixes;
        self.note_clearable(slot);
        self.enqueue_for_cap(slot);
        self.enqueue_for_quota(slot, self.batches[slot].live);
    }

    /// Adds a holder to a known prefix. If the replica held it before, only the use count carries
    /// over.
    fn join_prefix(&mut self, position: usize, entry: EntryId) {
        let &Batch {
            partition,
            replica,
            seen,
            ..
        } = &self.batches[entry.slot()];
        let table = &mut self.catalog.partitions[partition.index()].prefixes;
        let replaced = match table.get(position).unpack() {
            Held::One(other) => {
                let other_replica = self.batches[other.slot()].replica;
                if other_replica != replica {
                    return table.set(
                        position,
                        self.crowds
                            .gather([(other_replica, other), (replica, entry)]),
                    );
                }
                table.set(position, Holders::one(entry));
                other
            }
            Held::Crowd(number) => {
                let crowds = self.crowds.all.len() as u64;
                let crowd = &mut self.crowds.all[number];
                let holders = crowd.members.count() as u64;
                let is_cold = holders >= WIDELY_SHARED && holders * crowds >= work::MANY_ENTRIES;
                self.work += work::COLD_PROBE + u64::from(is_cold) * work::COLD_CROWD;
                crowd.note_arrival(seen);
                let Some(replaced) = crowd.members.insert(replica, entry) else {
                    return;
                };
                self.note_departure(number, replaced);
                replaced
            }
        };
        let uses = self.batches[replaced.slot()].uses(replaced.offset());
        self.batches[entry.slot()].add_uses(entry.offset()..entry.offset() + 1, uses);
        self.retire(replaced);
    }

    pub(super) fn set_stats(
        &mut self,
        tenant: TenantId,
        model: ModelId,
        replica: ReplicaId,
        stats: Option<Stats>,
    ) {
        let (by_age, all) = (
            &mut self.catalog.tenants[tenant as usize].by_age,
            &mut self.catalog.models[model as usize].stats,
        );
        if let Some(old) = all.remove(&replica) {
            by_age.remove(&(old.alive, Expiring::Stats(model, replica)));
        }
        if let Some(stats) = stats {
            all.insert(replica, stats);
            by_age.insert((stats.alive, Expiring::Stats(model, replica)));
        }
    }

    pub fn count_use(&mut self, used: super::Stretch) {
        let first = used.first.offset();
        self.batches[used.first.slot()].add_uses(first..first + used.length, 1);
    }
}
