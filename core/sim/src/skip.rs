//! Gets through days of traffic that repeats itself, without running them.
//!
//! Engines forget within minutes, so to them one copy of a trace is like the next. Only the index
//! remembers. So for a copy that is skipped, the server's clock moves on, and the index gets what
//! the last real copy left in it, under new hashes. It then expires and evicts as it would have.

use std::collections::BTreeSet;

use cpol_base::clock::{Duration, Instant};
use cpol_server::hash::{BlockHash, hash_pair};
use cpol_server::message::{Blocks, Held, Report, Tier};
use cpol_server::{Rules, Server};

use crate::control_plane::keys;
use crate::{Mode, Simulation, replica_number};

/// How a run of repeated traffic is cut short. By default it is not.
#[derive(Clone, Debug, Default)]
pub struct Shortcut {
    /// From the start of one copy to that of the next.
    pub period_micros: i64,
    pub requests_in_a_copy: usize,
    /// In order. Each follows two real copies at least, since the first reports what no other does.
    pub skips: Vec<Skip>,
    /// The requests before this one only lead up to what is measured.
    pub first_counted: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Skip {
    /// How many copies have run before it.
    pub after: usize,
    pub copies: i64,
}

/// Entries of one report that the last copy left.
struct Leftover<H> {
    tenant: usize,
    replica: usize,
    seen: Instant,
    tier: Tier,
    hashes: Vec<H>,
    is_used: bool,
    /// Whether the next copy renews these same entries, where otherwise it adds as many.
    is_renewed: bool,
}

pub(crate) struct Skipper<H> {
    /// The fingerprints that every copy has.
    lasting: BTreeSet<H>,
    made_up: u64,
    /// When they expire, and how many: entries that no limit can meet, and so are only counted.
    unlisted: Vec<(Instant, u64)>,
}

impl<H: BlockHash> Skipper<H> {
    pub(crate) fn new(sim: Simulation) -> Self {
        let mut lasting = BTreeSet::new();
        for request in 0..sim.shortcut.requests_in_a_copy {
            let mut prompt = sim.traffic.prompt(request);
            prompt.blocks = prompt.lasting_blocks;
            let mut chain = prompt.chain::<H>(sim.salt).into_iter().rev();
            // Whoever has a block has those before it.
            chain.all(|hash| lasting.insert(hash));
        }
        Self {
            lasting,
            made_up: 0,
            unlisted: Vec::new(),
        }
    }

    pub(crate) fn unlisted_at(&self, now: Instant) -> u64 {
        let alive = self.unlisted.iter().filter(|(expiry, _)| *expiry > now);
        alive.map(|(_, entries)| entries).sum()
    }

    /// The oldest first.
    fn leftovers(&self, sim: Simulation, server: &Server<H>, period: Duration) -> Vec<Leftover<H>> {
        let (index, mut all) = (&server.index, Vec::new());
        for batch in index
            .all_batches()
            .filter(|it| server.now() - it.seen < period)
        {
            let tenant =
                (sim.traffic.tenants()).binary_search(&index.partition_key(batch.partition).tenant);
            let replica = replica_number(index.replica_name(batch.replica));
            let (Ok(tenant), Some(replica)) = (tenant, replica) else {
                continue;
            };
            // Where engines tell of what they evict, the index does not grow from copy to copy.
            let kind = |at: usize| {
                let is_renewed =
                    sim.fleet.mode == Mode::EventsOnly || self.lasting.contains(&batch.hashes[at]);
                (at, (batch.uses(at) > 0, is_renewed))
            };
            let entries: Vec<_> = batch.live_offsets().map(kind).collect();
            all.extend(entries.chunk_by(|a, b| a.1 == b.1).map(|alike| {
                Leftover {
                    tenant,
                    replica,
                    seen: batch.seen,
                    tier: batch.tier,
                    hashes: alike
                        .iter()
                        .map(|(at, _)| batch.hashes[*at].clone())
                        .collect(),
                    is_used: alike[0].1.0,
                    is_renewed: alike[0].1.1,
                }
            }));
        }
        all.sort_by_key(|it| it.seen);
        all
    }

    pub(crate) fn skip(&mut self, sim: Simulation, server: &mut Server<H>, copies: i64) {
        let (period, start) = (Duration(sim.shortcut.period_micros * 1_000), server.now());
        let later = |instant: Instant, copy: i64| instant + Duration(copy * period.0);
        let leftovers = self.leftovers(sim, server, period);
        let mut added = vec![0; sim.traffic.tenants().len()];
        for it in leftovers.iter().filter(|it| !it.is_renewed) {
            added[it.tenant] += it.hashes.len() as u64;
        }
        // For each tenant, how many of the last copies leave a mark: with unused entries, and with
        // used ones, which the cap never takes.
        let mut reaches = Vec::new();
        for (tenant, added) in sim.traffic.tenants().iter().zip(added) {
            let Rules { policy, quota } = *server.rules(tenant);
            let cap = Some(server.settings.max_entries).filter(|cap| *cap > 0);
            let unexpired = policy.ttl.0 / period.0 + 1;
            reaches.push(if let Some(room) = cap.into_iter().chain(quota).min() {
                let fitting = (room / added.max(1)).min(copies as u64) as i64 + 2;
                [
                    unexpired.min(fitting),
                    if unexpired > 1 { copies } else { 1 },
                ]
            } else {
                let expiries = (1..copies).map(|copy| later(start, copy) + policy.ttl);
                self.unlisted.extend(expiries.map(|at| (at, added)));
                [1, 1]
            });
        }
        let reach = |it: &Leftover<H>| match (it.is_used, it.is_renewed) {
            (false, true) => 1,
            (is_used, _) => reaches[it.tenant][usize::from(is_used)],
        };
        let furthest = leftovers.iter().map(reach).max().unwrap_or(0);
        for copy in (copies - furthest).max(0) + 1..=copies {
            for it in leftovers.iter().filter(|it| copies - copy < reach(it)) {
                server.advance_to(later(it.seen, copy), &mut ());
                self.leave(sim, server, it);
            }
        }
        server.advance_to(later(start, copies), &mut ());
    }

    fn leave(&mut self, sim: Simulation, server: &mut Server<H>, leftover: &Leftover<H>) {
        let mut hashes = leftover.hashes.clone();
        for hash in hashes.iter_mut().filter(|_| !leftover.is_renewed) {
            self.made_up += 1;
            *hash = hash_pair(self.made_up, u64::MAX - 1).into();
        }
        let counts = vec![sim.server.block_size as i32; hashes.len()];
        let (replica, keys) = (
            &sim.roster.names[leftover.replica],
            keys(sim, leftover.tenant),
        );
        let held = Held {
            blocks: Blocks::chain(&hashes, &counts),
            tier: leftover.tier,
            adapter: "",
        };
        let report = Report {
            replica,
            keys,
            at: server.now(),
            prefixes: &[held],
            load: None,
        };
        let index = &mut server.index;
        index.report(&report, &mut ());
        if leftover.is_used
            && let Some((partition, replica)) =
                index.locate(keys).partition.zip(index.replica_id(replica))
            && let Some(first) = index.entry(partition, replica, &hashes[0])
        {
            for stretch in index.stretches(first, &hashes).collect::<Vec<_>>() {
                index.count_use(stretch);
            }
        }
    }
}
