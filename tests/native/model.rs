//! The index as the specification words it: one map, scanned in full for everything.

use std::collections::BTreeMap;

use crate::generate::{Place, Step};

type Prefix = (Place, Vec<u8>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Entry {
    pub tokens: i32,
    pub seen: i64,
    pub uses: u32,
}

#[derive(Default)]
pub(crate) struct Model {
    pub entries: BTreeMap<(Prefix, &'static str), Entry>,
    pub cap: usize,
    pub now: i64,
    /// By the TTL, the cap and quotas.
    pub evictions: [u64; 3],
    policies: BTreeMap<&'static str, (i64, bool)>,
    quotas: BTreeMap<&'static str, Option<usize>>,
}

impl Model {
    pub(crate) fn policy(&self, tenant: &str) -> (i64, bool) {
        self.policies.get(tenant).copied().unwrap_or((1800, false))
    }

    pub(crate) fn quota(&self, tenant: &str) -> Option<usize> {
        self.quotas.get(tenant).copied().flatten()
    }

    /// Each prefix with the time of its newest holder.
    pub(crate) fn prefixes(&self) -> BTreeMap<&Prefix, i64> {
        let mut newest = BTreeMap::new();
        for ((prefix, _), entry) in &self.entries {
            newest
                .entry(prefix)
                .and_modify(|seen: &mut i64| *seen = entry.seen.max(*seen))
                .or_insert(entry.seen);
        }
        newest
    }

    /// For a lookup, returns each replica with a run, and the run's length. No floor applies.
    pub(crate) fn run(&mut self, step: &Step) -> BTreeMap<&'static str, usize> {
        match step {
            Step::Report {
                replica,
                place,
                chain,
                age,
            } => self.report(replica, place, chain, self.now - age),
            Step::Evict {
                replica,
                place,
                hash,
            } => self.entries.retain(|((at, held), holder), _| {
                let is_in_adapter = place.adapter.is_empty() || place.adapter == at.adapter;
                !((holder, held, at.tenant, at.model) == (replica, hash, place.tenant, place.model)
                    && is_in_adapter)
            }),
            Step::Clear { replica, place } => self.entries.retain(|((at, _), holder), _| {
                (holder, at.tenant, at.model) != (replica, place.tenant, place.model)
            }),
            Step::Lookup { place, chain } => return self.lookup(place, chain),
            Step::Advance(seconds) => (0..*seconds).for_each(|_| self.tick()),
            Step::Policy {
                tenant,
                ttl,
                is_lfu,
                ..
            } => drop(self.policies.insert(tenant, (*ttl, *is_lfu))),
            Step::Quota { tenant, most } => drop(self.quotas.insert(tenant, *most)),
        }
        BTreeMap::new()
    }

    fn report(&mut self, replica: &'static str, place: &Place, chain: &[Vec<u8>], seen: i64) {
        for (hash, blocks) in chain.iter().zip(1..) {
            let entry = self
                .entries
                .entry(((place.clone(), hash.clone()), replica))
                .or_insert(Entry {
                    tokens: 0,
                    seen,
                    uses: 0,
                });
            (entry.tokens, entry.seen) = (16 * blocks, seen);
        }
        let mut mine: Vec<(i64, Prefix)> = self
            .prefixes()
            .into_iter()
            .filter(|(prefix, _)| prefix.0.tenant == place.tenant)
            .map(|(prefix, seen)| (seen, prefix.clone()))
            .collect();
        mine.sort();
        for (_, oldest) in &mine[..mine
            .len()
            .saturating_sub(self.quota(place.tenant).unwrap_or(usize::MAX))]
        {
            self.entries.retain(|(prefix, _), _| prefix != oldest);
            self.evictions[2] += 1;
        }
        let mut all: Vec<_> = self
            .entries
            .iter()
            .map(|(key, entry)| {
                (
                    if self.policy(key.0.0.tenant).1 {
                        entry.uses
                    } else {
                        0
                    },
                    entry.seen,
                    key.clone(),
                )
            })
            .collect();
        all.sort();
        for (.., first) in &all[..if self.cap > 0 {
            all.len().saturating_sub(self.cap)
        } else {
            0
        }] {
            self.entries.remove(first);
            self.evictions[1] += 1;
        }
    }

    fn tick(&mut self) {
        self.now += 1;
        if self.now % 60 == 0 {
            let before = std::mem::take(&mut self.entries);
            self.evictions[0] += before.len() as u64;
            self.entries = before
                .into_iter()
                .filter(|(key, entry)| self.now - entry.seen < self.policy(key.0.0.tenant).0)
                .collect();
            self.evictions[0] -= self.entries.len() as u64;
        }
    }

    fn lookup(&mut self, place: &Place, chain: &[Vec<u8>]) -> BTreeMap<&'static str, usize> {
        let ((ttl, is_lfu), mut runs) = (self.policy(place.tenant), BTreeMap::new());
        for replica in ["a", "b", "c", "d", "e", "f"] {
            for hash in chain {
                let Some(entry) = self
                    .entries
                    .get_mut(&((place.clone(), hash.clone()), replica))
                    .filter(|entry| self.now - entry.seen < ttl)
                else {
                    break;
                };
                entry.uses += u32::from(is_lfu);
                *runs.entry(replica).or_default() += 1;
            }
        }
        runs
    }
}
