//! The index against the plain model, entry for entry after every step.

use std::collections::BTreeMap;

use cpol_base::clock::{Duration, Instant};
use cpol_server::hash::{BlockHash, WireHash};
use cpol_server::lookup::ReasonCode;
use cpol_server::message::{Blocks, Event, EventType, Held, Keys, Report, Request, Tier};
use cpol_server::{Eviction, Policy, Rules, Server, Settings};
use proptest::prelude::*;

use crate::generate::{Place, Step, scenario, seeded};
use crate::model::{Entry, Model};

fn keys(place: &Place) -> Keys<'static> {
    Keys {
        tenant: place.tenant,
        model: place.model,
        scheme: place.scheme,
        adapter: place.adapter,
    }
}

fn floorless() -> Policy {
    Policy {
        minimum_matched_tokens: 0,
        routing_floor_score: 0.0,
        ..Policy::default()
    }
}

/// `model` has taken the step already, and gives the policies and quotas.
fn run(server: &mut Server<WireHash>, step: &Step, model: &Model) -> BTreeMap<String, usize> {
    let wire = |chain: &[Vec<u8>]| {
        (
            chain
                .iter()
                .map(|hash| WireHash::new(hash))
                .collect::<Vec<_>>(),
            vec![16; chain.len()],
        )
    };
    let now = server.now();
    match step {
        Step::Report {
            replica,
            place,
            chain,
            age,
        } => {
            let (hashes, counts) = wire(chain);
            let prefixes = &[Held {
                blocks: Blocks::chain(&hashes, &counts),
                tier: Tier::T1,
                adapter: "",
            }];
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
        Step::Evict {
            replica,
            place,
            hash,
        } => {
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
            &Event {
                kind: EventType::AllCleared,
                replica,
                keys: keys(place),
                at: now,
                hashes: &[],
            },
            &mut (),
        ),
        Step::Advance(seconds) => server.advance_to(now + Duration::seconds(*seconds), &mut ()),
        Step::Policy { tenant, .. } | Step::Quota { tenant, .. } => {
            let (ttl, is_lfu) = model.policy(tenant);
            let eviction = if is_lfu { Eviction::Lfu } else { Eviction::Lru };
            let policy = Policy {
                ttl: Duration::seconds(ttl),
                eviction,
                ..floorless()
            };
            server.govern(
                tenant,
                Rules {
                    policy,
                    quota: model.quota(tenant).map(|most| most as u64),
                },
            );
        }
        Step::Lookup { place, chain } => {
            let (hashes, counts) = wire(chain);
            let answer = server.lookup(
                &Request::new(keys(place), Blocks::chain(&hashes, &counts)),
                &mut (),
            );
            let matched = answer
                .offers
                .iter()
                .filter(|_| answer.code == ReasonCode::PrefixMatch);
            return matched
                .map(|offer| {
                    (
                        server.index.replica_name(offer.replica).to_owned(),
                        offer.matched_tokens as usize / 16,
                    )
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
        let names = [
            &*key.tenant,
            &key.model,
            &key.scheme,
            &key.adapter,
            index.replica_name(batch.replica),
        ];
        let seen = (batch.seen - server.start).0 / Duration::SECOND.0;
        batch.live_offsets().map(move |at| {
            (
                (names, batch.hashes[at].with_bytes(<[u8]>::to_vec)),
                Entry {
                    tokens: batch.tokens[at],
                    seen,
                    uses: batch.uses(at),
                },
            )
        })
    });
    entries.collect()
}

fn hold_to_the_model(cap: usize, steps: &[Step]) {
    let settings = Settings {
        max_entries: cap as u64,
        ..Settings::default()
    };
    let mut server = Server::new(settings, Instant::DEFAULT_START);
    for tenant in ["t", "u"] {
        server.govern(
            tenant,
            Rules {
                policy: floorless(),
                quota: None,
            },
        );
    }
    let mut model = Model::default();
    model.cap = cap;
    for step in steps {
        let runs = model
            .run(step)
            .into_iter()
            .map(|(replica, blocks)| (replica.to_owned(), blocks));
        assert_eq!(run(&mut server, step, &model), runs.collect());
        let expected = model.entries.iter().map(|(((at, hash), replica), entry)| {
            (
                (
                    [at.tenant, at.model, at.scheme, at.adapter, replica],
                    hash.clone(),
                ),
                *entry,
            )
        });
        assert_eq!(contents(&server), expected.collect());
        let totals = server.index.totals();
        assert_eq!(
            (totals.entries as usize, totals.prefixes as usize),
            (model.entries.len(), model.prefixes().len())
        );
        assert_eq!(
            [
                totals.evictions.ttl,
                totals.evictions.cap,
                totals.evictions.quota
            ],
            model.evictions
        );
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn the_index_holds_what_the_model_holds(
        (cap, steps) in scenario(Just(serde_json::Value::Null).boxed(), 90),
    ) {
        hold_to_the_model(cap, &steps);
    }
}

const PLACE: Place = Place {
    tenant: "t",
    model: "m",
    scheme: "s",
    adapter: "",
};

fn chain(numbers: std::ops::Range<u64>) -> Vec<Vec<u8>> {
    let hash = |number: u64| {
        number
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .to_be_bytes()
            .to_vec()
    };
    numbers.map(hash).collect()
}

fn report(replica: &'static str, numbers: std::ops::Range<u64>, age: i64) -> Step {
    Step::Report {
        replica,
        place: PLACE,
        chain: chain(numbers),
        age,
    }
}

fn lookup(numbers: std::ops::Range<u64>) -> Step {
    Step::Lookup {
        place: PLACE,
        chain: chain(numbers),
    }
}

fn policy(is_lfu: bool) -> Step {
    Step::Policy {
        tenant: "t",
        ttl: 1800,
        is_lfu,
        more: ().into(),
    }
}

/// A thousand at once are evicted by another way than a few.
#[test]
fn evictions_in_bulk_take_what_the_model_takes() {
    for (cap, most) in [(300, None), (0, Some(300))] {
        let steps = [
            Step::Quota { tenant: "t", most },
            policy(true),
            report("b", 0..250, 0),
            lookup(0..40),
            report("c", 100..200, 10),
            report("a", 20..1_420, 0),
            policy(false),
            report("c", 1_000..2_400, 0),
        ];
        hold_to_the_model(cap, &steps);
    }
}

/// A batch that is reported again whole is renewed where it is.
#[test]
fn a_long_chain_that_is_reported_again_ages_and_leaves_as_in_the_model() {
    for (is_lfu, again) in [false, true]
        .into_iter()
        .flat_map(|is_lfu| [0..200, 0..100, 30..200, 64..260].map(|again| (is_lfu, again)))
    {
        let steps = [
            policy(is_lfu),
            report("a", 0..200, 0),
            Step::Advance(600),
            report("b", 500..600, 0),
            lookup(0..70),
            Step::Advance(600),
            report("a", again.clone(), 0),
            report("c", 700..850, 0),
            Step::Advance(700),
            report("a", again, 900),
            report("c", 900..1_100, 0),
            Step::Advance(1_000),
            lookup(0..200),
        ];
        for cap in [0, 400] {
            hold_to_the_model(cap, &steps);
        }
    }
}
