//! Seeded random scenarios. Few names, hashes and instants, so that they collide often.

use base64::Engine;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

pub(crate) const START_SECONDS: i64 = 1_767_225_600;

/// `PROPTEST_CASES` asks for more.
pub(crate) fn seeded(cases: u32) -> Config {
    let cases = std::env::var("PROPTEST_CASES")
        .ok()
        .and_then(|more| more.parse().ok())
        .unwrap_or(cases);
    Config {
        cases,
        rng_seed: RngSeed::Fixed(77),
        failure_persistence: None,
        ..Config::default()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place {
    pub tenant: &'static str,
    pub model: &'static str,
    pub scheme: &'static str,
    pub adapter: &'static str,
}

#[derive(Clone, Debug)]
pub(crate) enum Step {
    Report {
        replica: &'static str,
        place: Place,
        chain: Vec<Vec<u8>>,
        age: i64,
    },
    Evict {
        replica: &'static str,
        place: Place,
        hash: Vec<u8>,
    },
    Clear {
        replica: &'static str,
        place: Place,
    },
    Lookup {
        place: Place,
        chain: Vec<Vec<u8>>,
    },
    Advance(i64),
    /// `more` is further fields of the spec.
    Policy {
        tenant: &'static str,
        ttl: i64,
        is_lfu: bool,
        more: Value,
    },
    Quota {
        tenant: &'static str,
        most: Option<usize>,
    },
}

fn place() -> impl Strategy<Value = Place> {
    let mostly = |usual, rare| prop_oneof![5 => Just(usual), 1 => Just(rare)];
    (
        mostly("t", "u"),
        mostly("m", "n"),
        mostly("s", "r"),
        mostly("", "x"),
    )
        .prop_map(|(tenant, model, scheme, adapter)| Place {
            tenant,
            model,
            scheme,
            adapter,
        })
}

/// Of one, eight or nine bytes, so that the order crosses lengths.
fn hash(number: u8) -> Vec<u8> {
    vec![number.wrapping_mul(73); [8, 8, 1, 8, 9][usize::from(number % 5)]]
}

fn chain() -> impl Strategy<Value = Vec<Vec<u8>>> {
    let stretch = |lengths: std::ops::Range<u8>| {
        (select(&[0u8, 0, 0, 2, 150][..]), lengths)
            .prop_map(|(first, length)| (first..first + length).map(hash).collect())
    };
    // The long ones span several batches.
    let scattered = prop::collection::vec((0..6u8).prop_map(hash), 1..6);
    prop_oneof![5 => stretch(1..8), 1 => stretch(60..100), 2 => scattered]
}

fn step(more: BoxedStrategy<Value>) -> impl Strategy<Value = Step> {
    let replica = || select(&["b", "a", "d", "c", "f", "e"][..]);
    let tenant = || select(&["t", "t", "u"][..]);
    let report = (
        replica(),
        place(),
        chain(),
        select(&[0, 0, 0, 10, 30, 100, -20][..]),
    )
        .prop_map(|(replica, place, chain, age)| Step::Report {
            replica,
            place,
            chain,
            age,
        });
    let evict = (replica(), place(), (0..6u8).prop_map(hash)).prop_map(|(replica, place, hash)| {
        Step::Evict {
            replica,
            place,
            hash,
        }
    });
    let policy = (tenant(), select(&[40, 90, 1800][..]), any::<bool>(), more).prop_map(
        |(tenant, ttl, is_lfu, more)| Step::Policy {
            tenant,
            ttl,
            is_lfu,
            more,
        },
    );
    let quotas = select(&[None, Some(0), Some(3), Some(6), Some(12), Some(70)][..]);
    prop_oneof![
        8 => report,
        3 => evict,
        1 => (replica(), place()).prop_map(|(replica, place)| Step::Clear { replica, place }),
        6 => (place(), chain()).prop_map(|(place, chain)| Step::Lookup { place, chain }),
        3 => select(&[10, 10, 30, 60, 130][..]).prop_map(Step::Advance),
        2 => policy,
        1 => (tenant(), quotas).prop_map(|(tenant, most)| Step::Quota { tenant, most }),
    ]
}

/// A cap and some steps.
pub(crate) fn scenario(
    more: BoxedStrategy<Value>,
    longest: usize,
) -> impl Strategy<Value = (usize, Vec<Step>)> {
    (
        select(&[0, 5, 12, 30, 150][..]),
        prop::collection::vec(step(more), 1..longest),
    )
}

pub(crate) fn policy_object(tenant: &str, ttl: i64, is_lfu: bool, more: &Value) -> Value {
    let mut spec = more.clone();
    spec["evictionTTL"] = json!(format!("{ttl}s"));
    spec["eviction"] = json!(if is_lfu { "LFU" } else { "LRU" });
    json!({
        "apiVersion": "inferencecache.io/v1alpha1", "kind": "CachePolicy",
        "metadata": {"name": "p", "namespace": tenant}, "spec": spec,
    })
}

pub(crate) fn document(cap: usize, steps: &[Step]) -> Value {
    let encode = |hash: &Vec<u8>| base64::prelude::BASE64_STANDARD.encode(hash);
    let blocks = |chain: &[Vec<u8>]| {
        let hashes: Vec<String> = chain.iter().map(encode).collect();
        json!({"blockHashes": hashes, "blockTokenCounts": vec![16; chain.len()]})
    };
    let at = |place: &Place, mut body: Value| {
        (body["tenantId"], body["modelId"], body["adapterId"]) = (
            json!(place.tenant),
            json!(place.model),
            json!(place.adapter),
        );
        if body.get("type").is_none() {
            body["hashScheme"] = json!(place.scheme);
        }
        body
    };
    let mut now = START_SECONDS;
    let steps = steps.iter().map(|step| match step {
        Step::Report {
            replica,
            place,
            chain,
            age,
        } => {
            let (micros, prefixes) = ((now - age) * 1_000_000, [blocks(chain)]);
            let body = json!({"replicaId": replica, "timestampUs": micros, "prefixes": prefixes});
            json!({"report": at(place, body)})
        }
        Step::Evict {
            replica,
            place,
            hash,
        } => {
            let hash = encode(hash);
            let body = json!({"type": "PREFIX_EVICTED", "replicaId": replica, "prefixHash": hash});
            json!({"event": at(place, body)})
        }
        Step::Clear { replica, place } => {
            json!({"event": at(place, json!({"type": "ALL_CLEARED", "replicaId": replica}))})
        }
        Step::Lookup { place, chain } => json!({"lookup": at(place, blocks(chain))}),
        Step::Advance(seconds) => {
            now += seconds;
            json!({"advance": format!("{seconds}s")})
        }
        Step::Policy {
            tenant,
            ttl,
            is_lfu,
            more,
        } => json!({"apply": policy_object(tenant, *ttl, *is_lfu, more)}),
        Step::Quota { tenant, most } => json!({"apply": {
            "apiVersion": "inferencecache.io/v1alpha1", "kind": "CacheTenant",
            "metadata": {"name": tenant},
            "spec": {"tenantID": tenant, "quota": {"maxIndexEntries": most}},
        }}),
    });
    json!({
        "apiVersion": "cpol/v1", "kind": "Scenario", "server": {"maxEntries": cap},
        "steps": steps.collect::<Vec<_>>(),
    })
}
