//! The index after one step, for looking at. Unlike the index itself, this scans.

use cpol_input::scenario::Scenario;
use cpol_server::hash::{BlockHash, WireHash};
use cpol_server::index::{Batch, IndexTotals};
use cpol_server::message::{Keys, Tier};
use cpol_server::{Eviction, Server};
use cpol_syntax::words::grouped;
use hashbrown::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

const MOST_ROWS: usize = 100;
const VICTIMS: usize = 3;

/// Entries of one replica that were reported together and used as often.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IndexRow {
    pub replica: String,
    pub scope: String,
    /// The first of them.
    pub block: String,
    pub entries: u64,
    pub age: String,
    pub is_stale: bool,
    pub tier: Tier,
    pub uses: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Victim {
    pub replica: String,
    pub block: String,
    pub age: String,
    pub uses: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IndexView {
    pub at: String,
    pub totals: IndexTotals,
    pub max_entries: u64,
    pub tenant: String,
    pub tenant_prefixes: u64,
    pub quota: Option<u64>,
    pub eviction: Eviction,
    pub rows: Vec<IndexRow>,
    pub hidden_rows: usize,
    /// Who goes next at the cap if the tenant is on LRU, and if it is on LFU.
    pub next_lru: Vec<Victim>,
    pub next_lfu: Vec<Victim>,
}

type Entry<'a> = (&'a Batch<WireHash>, usize);

impl IndexView {
    pub(crate) fn of(server: &Server<WireHash>, scenario: &Scenario, tenant: &str) -> Self {
        let index = &server.index;
        let entries = || {
            index
                .all_batches()
                .flat_map(|batch| batch.live_offsets().map(move |offset| (batch, offset)))
        };

        let mut groups: HashMap<_, (Entry, u64)> = HashMap::new();
        for (batch, offset) in entries() {
            let key = (
                index.replica_name(batch.replica),
                batch.partition,
                batch.seen.0,
                batch.tier,
                batch.uses(offset),
            );
            let (first, count) = groups.entry(key).or_insert(((batch, offset), 0));
            if batch.tokens[offset] < first.0.tokens[first.1] {
                *first = (batch, offset);
            }
            *count += 1;
        }
        let mut groups: Vec<_> = groups.into_iter().collect();
        groups.sort_unstable_by_key(|(key, _)| {
            (key.0, key.1, key.2, key.3, std::cmp::Reverse(key.4))
        });
        let hidden_rows = groups.len().saturating_sub(MOST_ROWS);
        groups.truncate(MOST_ROWS);

        let [next_lru, next_lfu] = [Eviction::Lru, Eviction::Lfu]
            .map(|order| first_to_go(server, entries(), tenant, order));
        let shown = groups
            .iter()
            .map(|(_, (first, _))| first)
            .chain(&next_lru)
            .chain(&next_lfu);
        let names = name_blocks(
            scenario,
            &shown
                .map(|(batch, offset)| &batch.hashes[*offset])
                .collect(),
        );
        let victim = |(batch, offset): Entry| Victim {
            replica: index.replica_name(batch.replica).to_owned(),
            block: names
                .get(&batch.hashes[offset])
                .cloned()
                .unwrap_or_else(|| batch.hashes[offset].with_bytes(hex)),
            age: (server.now() - batch.seen).to_string(),
            uses: batch.uses(offset),
        };
        let row = |(_, (first, entries)): (_, (Entry, u64))| {
            let (
                Victim {
                    replica,
                    block,
                    age,
                    uses,
                },
                batch,
            ) = (victim(first), first.0);
            let key = index.partition_key(batch.partition);
            let scope = [&key.tenant, &key.model, &key.scheme, &key.adapter]
                .into_iter()
                .filter(|part| !part.is_empty())
                .cloned();
            let is_stale = server.now() - batch.seen >= server.policy(&key.tenant).ttl;
            IndexRow {
                replica,
                scope: scope.collect::<Vec<_>>().join(" / "),
                block,
                entries,
                age,
                is_stale,
                tier: batch.tier,
                uses,
            }
        };
        Self {
            at: (server.now() - server.start).to_string(),
            totals: index.totals(),
            max_entries: server.settings.max_entries,
            tenant: tenant.to_owned(),
            tenant_prefixes: index.tenant_prefixes(index.locate(Keys {
                tenant,
                ..Keys::default()
            })),
            quota: server.rules(tenant).quota,
            eviction: server.policy(tenant).eviction,
            rows: groups.into_iter().map(row).collect(),
            hidden_rows,
            next_lru: next_lru.into_iter().map(victim).collect(),
            next_lfu: next_lfu.into_iter().map(victim).collect(),
        }
    }
}

fn first_to_go<'a>(
    server: &'a Server<WireHash>,
    entries: impl Iterator<Item = Entry<'a>>,
    tenant: &str,
    eviction: Eviction,
) -> Vec<Entry<'a>> {
    let order = |(batch, offset): &Entry<'a>| {
        let key = server.index.partition_key(batch.partition);
        let eviction = if key.tenant == tenant {
            eviction
        } else {
            server.policy(&key.tenant).eviction
        };
        (
            if eviction == Eviction::Lfu {
                batch.uses(*offset)
            } else {
                0
            },
            batch.seen,
            key,
            &batch.hashes[*offset],
            server.index.replica_name(batch.replica),
        )
    };
    let mut first: Vec<Entry> = Vec::new();
    for entry in entries {
        if first
            .get(VICTIMS - 1)
            .is_none_or(|last| order(&entry) < order(last))
        {
            first.insert(
                first.partition_point(|earlier| order(earlier) < order(&entry)),
                entry,
            );
            first.truncate(VICTIMS);
        }
    }
    first
}

fn name_blocks<'s>(
    scenario: &'s Scenario,
    wanted: &HashSet<&WireHash>,
) -> HashMap<&'s WireHash, String> {
    let (mut names, mut seen) = (HashMap::new(), HashSet::new());
    let payloads = scenario
        .reports()
        .flat_map(|report| &report.prefixes)
        .map(|item| &item.payload);
    for payload in payloads.filter(|payload| seen.insert(std::sync::Arc::as_ptr(payload))) {
        let Some(shorthand) = &payload.shorthand else {
            continue;
        };
        for (block, hash) in payload
            .blocks()
            .hashes
            .iter()
            .enumerate()
            .filter(|(_, hash)| wanted.contains(hash))
        {
            let segment = shorthand
                .prompt
                .segment_at((block * shorthand.block_size) as u64)
                .unwrap_or_default();
            names
                .entry(hash)
                .or_insert_with(|| format!("block {} ({segment})", grouped(block + 1)));
        }
    }
    names
}

fn hex(bytes: &[u8]) -> String {
    let shown = &bytes[..bytes.len().min(8)];
    let number = shown
        .iter()
        .fold(0, |number, byte| number << 8 | u64::from(*byte));
    if shown.is_empty() {
        "0x".to_owned()
    } else {
        format!("0x{number:0digits$x}", digits = 2 * shown.len())
    }
}
