//! Who would be evicted next, found by scanning. A test holds this to what the index then does.

use cpol_server::hash::WireHash;
use cpol_server::index::Batch;
use cpol_server::{Eviction, Server};
use hashbrown::HashMap;

const VICTIMS: usize = 3;
const HOLDERS_NAMED: usize = 3;

/// A batch, and an offset in it.
pub(super) type Entry<'a> = (&'a Batch<WireHash>, usize);

pub(super) fn entries(server: &Server<WireHash>) -> impl Iterator<Item = Entry<'_>> {
    server
        .index
        .all_batches()
        .flat_map(|batch| batch.live_offsets().map(move |offset| (batch, offset)))
}

fn first<'a, K: Ord>(
    entries: impl Iterator<Item = Entry<'a>>,
    order: impl Fn(&Entry<'a>) -> K,
) -> Vec<Entry<'a>> {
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

/// Of all tenants, if this one used `eviction`.
pub(super) fn at_cap<'a>(
    server: &'a Server<WireHash>,
    tenant: &str,
    eviction: Eviction,
) -> Vec<Entry<'a>> {
    first(entries(server), |&(batch, offset)| {
        let key = server.index.partition_key(batch.partition);
        let eviction = if *key.tenant == *tenant {
            eviction
        } else {
            server.policy(&key.tenant).eviction
        };
        let uses = if eviction == Eviction::Lfu {
            batch.uses(offset)
        } else {
            0
        };
        (
            uses,
            batch.seen,
            key,
            &batch.hashes[offset],
            server.index.replica_name(batch.replica),
        )
    })
}

/// A quota ignores uses, and takes a prefix to be as old as its newest holder. This gives that
/// holder.
pub(super) fn at_quota<'a>(server: &'a Server<WireHash>, tenant: &str) -> Vec<Entry<'a>> {
    let key = |batch: &Batch<WireHash>| server.index.partition_key(batch.partition);
    let mut newest: HashMap<_, Entry> = HashMap::new();
    for (batch, offset) in entries(server).filter(|(batch, _)| *key(batch).tenant == *tenant) {
        let known = newest
            .entry((batch.partition, &batch.hashes[offset]))
            .or_insert((batch, offset));
        if batch.seen > known.0.seen {
            *known = (batch, offset);
        }
    }
    first(newest.into_values(), |&(batch, offset)| {
        (batch.seen, key(batch), &batch.hashes[offset])
    })
}

/// The replicas that hold the entry's prefix, in words.
pub(super) fn holders(server: &Server<WireHash>, (batch, offset): Entry) -> String {
    let index = &server.index;
    let holders = index.holders(batch.partition, &batch.hashes[offset]);
    let mut names: Vec<&str> = holders
        .map(|entry| index.replica_name(index.batch(entry).replica))
        .collect();
    names.sort_unstable();
    match names.len().saturating_sub(HOLDERS_NAMED) {
        0 => names.join(" and "),
        more => format!("{} and {more} more", names[..HOLDERS_NAMED].join(", ")),
    }
}
