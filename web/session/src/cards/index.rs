//! The index after one step, for looking at. Unlike the index itself, this scans.

use std::cmp::Reverse;

use cpol_input::scenario::Scenario;
use cpol_server::hash::{BlockHash, WireHash};
use cpol_server::index::IndexTotals;
use cpol_server::message::{Keys, Tier};
use cpol_server::{Eviction, Server};
use cpol_syntax::words::grouped;
use hashbrown::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::victims::{self, Entry, entries};

const MOST_ROWS: usize = 100;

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Limit {
    Cap,
    Quota,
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
    /// The one that the tenant's new prefixes reach first. `None` if there is neither.
    pub first_limit: Option<Limit>,
    /// The prefixes that go next at the quota, each with all its holders.
    pub next_at_quota: Vec<Victim>,
    /// Who goes next at the cap if the tenant is on LRU, and if it is on LFU.
    pub next_lru: Vec<Victim>,
    pub next_lfu: Vec<Victim>,
}

/// The first entry and the size of each row, in order.
fn rows(server: &Server<WireHash>) -> Vec<(Entry<'_>, u64)> {
    let mut groups: HashMap<_, (Entry, u64)> = HashMap::new();
    for (batch, offset) in entries(server) {
        let replica = server.index.replica_name(batch.replica);
        let key = (
            replica,
            batch.partition,
            batch.seen.0,
            batch.tier,
            Reverse(batch.uses(offset)),
        );
        let (first, count) = groups.entry(key).or_insert(((batch, offset), 0));
        if batch.tokens[offset] < first.0.tokens[first.1] {
            *first = (batch, offset);
        }
        *count += 1;
    }
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|(key, _)| *key);
    groups.into_iter().map(|(_, row)| row).collect()
}

impl IndexView {
    pub(crate) fn of(server: &Server<WireHash>, scenario: &Scenario, tenant: &str) -> Self {
        let (index, rules, mut rows) = (&server.index, server.rules(tenant), rows(server));
        let hidden_rows = rows.len().saturating_sub(MOST_ROWS);
        rows.truncate(MOST_ROWS);
        let [next_lru, next_lfu] =
            [Eviction::Lru, Eviction::Lfu].map(|order| victims::at_cap(server, tenant, order));
        let at_quota = rules
            .quota
            .map(|_| victims::at_quota(server, tenant))
            .unwrap_or_default();
        let shown = rows
            .iter()
            .map(|(first, _)| first)
            .chain(&next_lru)
            .chain(&next_lfu)
            .chain(&at_quota);
        let names = name_blocks(
            scenario,
            &shown
                .map(|(batch, offset)| &batch.hashes[*offset])
                .collect(),
        );
        let victim = |(batch, offset): Entry| {
            let hash = &batch.hashes[offset];
            Victim {
                replica: index.replica_name(batch.replica).to_owned(),
                block: names
                    .get(hash)
                    .cloned()
                    .unwrap_or_else(|| hash.with_bytes(hex)),
                age: (server.now() - batch.seen).to_string(),
                uses: batch.uses(offset),
            }
        };
        let with_holders = |entry: Entry| Victim {
            replica: victims::holders(server, entry),
            ..victim(entry)
        };
        let row = |(first @ (batch, _), entries): (Entry, u64)| {
            let Victim {
                replica,
                block,
                age,
                uses,
            } = victim(first);
            let key = index.partition_key(batch.partition);
            let scope = [&*key.tenant, &key.model, &key.scheme, &key.adapter]
                .into_iter()
                .filter(|part| !part.is_empty());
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
        let tenant_prefixes = index.tenant_prefixes(index.locate(Keys {
            tenant,
            ..Keys::default()
        }));
        let cap = Some(server.settings.max_entries).filter(|cap| *cap > 0);
        // A report is held to the quota first, so that wins a tie.
        let rooms = [
            rules
                .quota
                .map(|quota| (quota.saturating_sub(tenant_prefixes), Limit::Quota)),
            cap.map(|cap| (cap.saturating_sub(index.totals().entries), Limit::Cap)),
        ];
        Self {
            at: (server.now() - server.start).to_string(),
            totals: index.totals(),
            max_entries: server.settings.max_entries,
            tenant: tenant.to_owned(),
            tenant_prefixes,
            quota: rules.quota,
            eviction: rules.policy.eviction,
            rows: rows.into_iter().map(row).collect(),
            hidden_rows,
            first_limit: rooms
                .into_iter()
                .flatten()
                .min_by_key(|(room, _)| *room)
                .map(|(_, limit)| limit),
            next_at_quota: at_quota.into_iter().map(with_holders).collect(),
            next_lru: next_lru.into_iter().map(victim).collect(),
            next_lfu: next_lfu.into_iter().map(victim).collect(),
        }
    }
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
