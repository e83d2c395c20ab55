//! The index at a million entries: 15,625 chains of 64 blocks on 8 replicas, reported 1 ms apart.

use std::hint::black_box;
use std::ops::Range;

use cpol_base::clock::{Duration, Instant};
use cpol_server::hash::{chained, hash_pair};
use cpol_server::lookup::ReasonCode;
use cpol_server::message::{Blocks, Event, EventType, Held, Keys, Report, Request, Tier};
use cpol_server::{Eviction, Policy, Rules, Server, Settings};
use kv_index::{ChainBlockMap, ChainIndex, ContentHash, SequenceHash, StoredBlock};

use crate::{HEAP, ROUNDS, medians, row, seconds};

const CHAINS: usize = 15_625;
const BLOCKS: usize = 64;
const ENTRIES: usize = CHAINS * BLOCKS;
const REPLICAS: [&str; 8] = ["r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7"];
const KEYS: Keys = Keys {
    tenant: "serving",
    model: "llama",
    scheme: "vllm",
    adapter: "",
};
const COUNTS: [i32; BLOCKS] = [16; BLOCKS];
/// Reports timed on each side of a limit.
const REPORTS: usize = 3_000;

fn contents(chain: usize) -> impl Iterator<Item = u64> {
    (0..BLOCKS).map(move |block| hash_pair(chain as u64, block as u64))
}

/// Every chain once, in an order that defeats the prefetcher.
fn scattered(chains: usize) -> impl Iterator<Item = usize> {
    (0..chains).map(move |at| at * 7_919 % chains)
}

struct Workload {
    chains: Vec<Vec<u64>>,
    /// How many reports share each timestamp.
    per_instant: usize,
}

impl Workload {
    fn new(per_instant: usize) -> Self {
        Self {
            chains: (0..CHAINS + REPORTS)
                .map(|chain| chained(contents(chain)).collect())
                .collect(),
            per_instant,
        }
    }

    fn report(&self, server: &mut Server<u64>, chains: Range<usize>) {
        for chain in chains {
            let prefixes = &[Held {
                blocks: Blocks::chain(&self.chains[chain], &COUNTS),
                tier: Tier::T1,
                adapter: "",
            }];
            let at = Instant::DEFAULT_START + Duration::millis((chain / self.per_instant) as i64);
            server.index.report(
                &Report {
                    replica: REPLICAS[chain % 8],
                    keys: KEYS,
                    at,
                    prefixes,
                    load: None,
                },
                &mut (),
            );
        }
    }

    fn filled(&self, chains: usize) -> Server<u64> {
        let mut server = Server::new(Settings::default(), Instant::DEFAULT_START);
        self.report(&mut server, 0..chains);
        server
    }

    fn request(&self, chain: usize) -> Request<'_, u64> {
        Request::new(KEYS, Blocks::chain(&self.chains[chain], &COUNTS))
    }
}

fn nanos_each(count: usize, seconds: f64) -> f64 {
    seconds * 1e9 / count as f64
}

pub(crate) fn against_the_peer() {
    let workload = Workload::new(1);
    let stored = |chain| {
        let blocks = contents(chain).zip(&workload.chains[chain]);
        blocks
            .map(|(content, hash)| StoredBlock {
                seq_hash: SequenceHash(*hash),
                content_hash: ContentHash(content),
            })
            .collect()
    };
    let blocks: Vec<Vec<StoredBlock>> = (0..CHAINS).map(stored).collect();
    let queries: Vec<Vec<ContentHash>> = (0..CHAINS)
        .map(|chain| contents(chain).map(ContentHash).collect())
        .collect();
    let fill_peer = || {
        let peer = ChainIndex::new();
        let mut workers =
            REPLICAS.map(|name| (peer.intern_worker(name).unwrap(), ChainBlockMap::default()));
        for (chain, blocks) in blocks.iter().enumerate() {
            let (worker, map) = &mut workers[chain % 8];
            peer.apply_stored(*worker, blocks, None, map).unwrap();
        }
        (peer, workers)
    };

    let fill = medians(
        ROUNDS,
        || nanos_each(ENTRIES, seconds(|| workload.filled(CHAINS))),
        || nanos_each(ENTRIES, seconds(fill_peer)),
    );
    row(
        "filling, against ChainIndex::apply_stored",
        fill,
        "ns/entry",
        1.7,
        1.5,
    );

    let before = HEAP.current_usage();
    let mut server = workload.filled(CHAINS);
    row(
        "memory, against 96 B",
        (
            (HEAP.current_usage() - before) as f64 / ENTRIES as f64,
            96.0,
        ),
        "B/entry",
        0.45,
        1.0,
    );

    let (peer, _workers) = fill_peer();
    let mut ours = || {
        for chain in scattered(CHAINS) {
            assert_eq!(
                black_box(server.lookup(&workload.request(chain), &mut ())).offers[0]
                    .matched_tokens,
                1024
            );
        }
    };
    let theirs = || {
        scattered(CHAINS).for_each(|chain| {
            assert_eq!(
                black_box(peer.find_matches(&queries[chain], false))
                    .scores
                    .len(),
                1
            );
        });
    };
    let lookups = medians(
        3 * ROUNDS,
        || nanos_each(CHAINS, seconds(&mut ours)),
        || nanos_each(CHAINS, seconds(theirs)),
    );
    row(
        "a 64-block lookup, against ChainIndex::find_matches",
        lookups,
        "ns",
        2.0,
        1.0,
    );
}

/// The last reports before the limit binds, against the first ones after.
fn across_limit(
    workload: &Workload,
    eviction: Eviction,
    has_quota: bool,
    limit: u64,
) -> (f64, f64) {
    let below = std::cell::Cell::new(0.0);
    let at_limit = || {
        let settings = Settings {
            max_entries: if has_quota { 2 * limit } else { limit },
            ..Settings::default()
        };
        let mut server = Server::new(settings, Instant::DEFAULT_START);
        let policy = Policy {
            eviction,
            ..Policy::default()
        };
        server.govern(
            KEYS.tenant,
            Rules {
                policy,
                quota: has_quota.then_some(limit),
            },
        );
        workload.report(&mut server, 0..CHAINS - REPORTS);
        for chain in (0..CHAINS - REPORTS).step_by(3) {
            assert_eq!(
                server.lookup(&workload.request(chain), &mut ()).code,
                ReasonCode::PrefixMatch
            );
        }
        below.set(nanos_each(
            REPORTS,
            seconds(|| workload.report(&mut server, CHAINS - REPORTS..CHAINS)),
        ));
        let cost = nanos_each(
            REPORTS,
            seconds(|| workload.report(&mut server, CHAINS..CHAINS + REPORTS)),
        );
        assert_eq!(server.index.totals().entries, limit);
        cost
    };
    medians(ROUNDS, at_limit, || below.get())
}

pub(crate) fn at_the_cap_and_at_a_quota() {
    use Eviction::{Lfu, Lru};
    let limit = ENTRIES as u64;
    let judge = |what, times, guard| row(what, times, "ns", guard, 3.0);
    let workload = Workload::new(1);
    for (what, eviction, has_quota) in [
        ("a report at the cap, LRU, against one below it", Lru, false),
        ("a report at the cap, LFU, against one below it", Lfu, false),
        ("a report at a quota, against one below it", Lru, true),
    ] {
        let times = across_limit(&workload, eviction, has_quota, limit);
        judge(what, times, 4.0);
    }
    let tied = |per_instant, limit| across_limit(&Workload::new(per_instant), Lru, false, limit);
    let what = "at the cap, LRU, every report cutting into a chain";
    judge(what, tied(1, limit + 17), 6.0);
    let what = "at the cap, LRU, ten reports to a timestamp";
    judge(what, tied(10, limit), 5.5);
    let what = "at the cap, LRU, one timestamp for the whole index";
    judge(what, tied(usize::MAX, limit), 26.0);
}

pub(crate) fn at_ten_times_the_size() {
    let workload = Workload::new(1);
    // An engine drops a chain from its tail, one event for each block.
    let evict = |chains: usize| {
        let mut server = workload.filled(chains);
        let elapsed = seconds(|| {
            for chain in scattered(chains).take(500) {
                for hashes in workload.chains[chain].rchunks(1) {
                    let event = Event {
                        kind: EventType::PrefixEvicted,
                        replica: REPLICAS[chain % 8],
                        keys: KEYS,
                        at: server.now(),
                        hashes,
                    };
                    server.index.event(&event, &mut ());
                }
            }
        });
        assert_eq!(
            server.index.totals().entries as usize,
            (chains - 500) * BLOCKS
        );
        nanos_each(500 * BLOCKS, elapsed)
    };
    row(
        "an eviction event at 1,000,000 entries, against 100,000",
        medians(ROUNDS, || evict(CHAINS), || evict(CHAINS / 10)),
        "ns",
        3.0,
        3.0,
    );

    let sweep = |chains: usize| {
        let mut server = workload.filled(chains);
        let now = server.now() + Duration::seconds(60);
        nanos_each(
            100_000,
            seconds(|| (0..100_000).for_each(|_| black_box(&mut server).index.sweep(now, &mut ()))),
        )
    };
    row(
        "an idle sweep at 1,000,000 entries, against 100,000",
        medians(ROUNDS, || sweep(CHAINS), || sweep(CHAINS / 10)),
        "ns",
        3.0,
        3.0,
    );
}
