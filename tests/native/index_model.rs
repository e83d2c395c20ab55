//! The index against the plain model, entry for entry after every step.

use std::collections::BTreeMap;

use cpol_core::clock::{Duration, Instant};
use cpol_core::hash::{BlockHash, WireHash};
use cpol_core::index::Retention;
use cpol_core::lookup::{self, Context, ReasonCode};
use cpol_core::message::{Blocks, Event, EventType, Held, Keys, Report, Request, Tier};
use cpol_core::server::Server;
use cpol_core::settings::Settings;
use proptest::prelude::*;

use crate::generate::{Place, Step, scenario, seeded};
use crate::model::{Entry, Model};

fn keys(place: &Place) -> Keys<'static> {
    Keys { tenant: place.tenant, model: place.model, scheme: place.scheme, adapter: place.adapter }
}

/// `model` has taken the step already, and gives the policies and quotas.
fn run(server: &mut Server<WireHash>, step: &Step, model: &Model) -> BTreeMap<String, usize> {
    let wire = |chain: &[Vec<u8>]| {
        (chain.iter().map(|hash| WireHash::new(hash)).collect::<Vec<_>>(), vec![16; chain.len()])
    };
    let now = server.now();
    match step {
        Step::Report { replica, place, chain, age } => {
            let (hashes, counts) = wire(chain);
            let prefixes = &[Held { blocks: Blocks::chain(&hashes, &counts), tier: Tier::T1, adapter: "" }];
            server.index.report(
                &Report {
                    replica,
                    keys: keys(place),
                    at: now - Duration::seconds(*age),
                    prefixes,
                    load: None,
                },
                &mut (),
            );
        }
        Step::Evict { replica, place, hash } => {
            server.index.event(
                &Event {
                    kind: EventType::PrefixEvicted,
                    replica,
                    keys: keys(place),
                    at: now,
                    hashes: &[WireHash::new(hash)],
                },
                &mut (),
            );
        }
        Step::Clear { replica, place } => server.index.event(
            &Event { kind: EventType::AllCleared, replica, keys: keys(place), at: now, hashes: &[] },
            &mut (),
        ),
        Step::Advance(seconds) => server.advance_to(now + Duration::seconds(*seconds), &mut ()),
        Step::Policy { tenant, .. } | Step::Quota { tenant, .. } => {
            let (ttl, is_lfu) = model.policy(tenant);
            server.index.set_retention(
                tenant,
                Retention {
                    ttl: Duration::seconds(ttl),
                    is_lfu,
                    quota: model.quota(tenant).map(|most| most as u64),
                },
            );
        }
        Step::Lookup { place, chain } => {
            let ((hashes, counts), (ttl, is_lfu), mut policy) =
                (wire(chain), model.policy(place.tenant), *server.policy(""));
            (policy.ttl, policy.is_lfu, policy.minimum_matched_tokens, policy.routing_floor_score) =
                (Duration::seconds(ttl), is_lfu, 0, 0.0);
            let request = Request::new(keys(place), Blocks::chain(&hashes, &counts));
            let mut answer =
                lookup::lookup(&Context { policy: &policy, ..server.context("") }, &request, &mut ());
            server.deliver(&mut answer);
            let matched = answer.offers.iter().filter(|_| answer.code == ReasonCode::PrefixMatch);
            return matched
                .map(|offer| {
                    (server.index.replica_name(offer.replica).to_owned(), offer.matched_tokens as usize / 16)
                })
                .collect();
        }
    }
    BTreeMap::new()
}

fn contents(server: &Server<WireHash>) -> BTreeMap<([&str; 5], Vec<u8>), Entry> {
    let index = &server.index;
    let entries = index.all_batches().flat_map(|batch| {
        let key = index.partition_key(batch.partition);
        let names = [&*key.tenant, &key.model, &key.scheme, &key.adapter, index.replica_name(batch.replica)];
        let seen = (batch.seen - server.start).0 / Duration::SECOND.0;
        batch.live_offsets().map(move |at| {
            (
                (names, batch.hashes[at].with_bytes(<[u8]>::to_vec)),
                Entry { tokens: batch.tokens[at], seen, uses: batch.uses(at) },
            )
        })
    });
    entries.collect()
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn the_index_holds_what_the_model_holds((cap, steps) in scenario(Just(serde_json::Value::Null).boxed(), 90)) {
        let mut server = Server::new(Settings { max_entries: cap as u64, ..Settings::default() }, Instant::DEFAULT_START);
        let mut model = Model::default();
        model.cap = cap;
        for step in &steps {
            let expected_runs = model.run(step).into_iter().map(|(replica, blocks)| (replica.to_owned(), blocks)).collect();
            prop_assert_eq!(run(&mut server, step, &model), expected_runs);
            let expected = model.entries.iter().map(|(((at, hash), replica), entry)| (([at.tenant, at.model, at.scheme, at.adapter, replica], hash.clone()), *entry));
            prop_assert_eq!(contents(&server), expected.collect());
            let totals = server.index.totals();
            prop_assert_eq!((totals.entries as usize, totals.prefixes as usize), (model.entries.len(), model.prefixes().len()));
            prop_assert_eq!([totals.evictions.ttl, totals.evictions.cap, totals.evictions.quota], model.evictions);
        }
    }
}
