//! The plain driver with which `replays.jsonl` was recorded from the real server. It holds the
//! index to those recordings. Its engines never queue, so it is no model to advise on.

use std::collections::{BTreeMap, HashMap};

use cpol_base::clock::Instant;
use cpol_hardware::Beside;
use cpol_server::Server;
use cpol_server::hash::{chained, hash_pair};
use cpol_server::message::{Blocks, Event, EventType, Held, Keys, Load, Report, Request, Tier};
use cpol_sim::{replica_name, replica_number};
use cpol_syntax::source::Sources;
use cpol_tests::{joined, real_rows};
use serde::Deserialize;
use serde_json::{Value, json};

const TOKENS_PER_ID: usize = 512;
const STATS_MICROS: u64 = 10_000_000;
pub(crate) const KEYS: Keys = Keys {
    tenant: "serving",
    model: "model",
    scheme: "vllm",
    adapter: "",
};

#[derive(Deserialize)]
struct Row {
    timestamp: u64,
    input_length: usize,
    output_length: usize,
    hash_ids: Vec<u64>,
}

#[derive(Clone, Default)]
struct Engine {
    /// When each block was last touched, and the other way round.
    touched: HashMap<u64, usize>,
    oldest_first: BTreeMap<usize, u64>,
    touches: usize,
    ends: Vec<u64>,
}

impl Engine {
    /// Returns how many leading blocks it had, and those that it dropped.
    fn serve(&mut self, chain: &[u64], room: usize) -> (usize, Vec<u64>) {
        let reused = chain
            .iter()
            .take_while(|it| self.touched.contains_key(it))
            .count();
        for block in chain.iter().rev() {
            self.touches += 1;
            if let Some(before) = self.touched.insert(*block, self.touches) {
                self.oldest_first.remove(&before);
            }
            self.oldest_first.insert(self.touches, *block);
        }
        let mut dropped = Vec::new();
        while self.touched.len() > room {
            let (_, block) = self.oldest_first.pop_first().unwrap();
            self.touched.remove(&block);
            dropped.push(block);
        }
        (reused, dropped)
    }
}

/// A report in this tier or, with none, an eviction.
pub(crate) fn send(
    server: &mut Server<u64>,
    replica: usize,
    hashes: &[u64],
    tier: Option<Tier>,
    load: Option<Load>,
) {
    let (replica, at, counts) = (
        &*replica_name(replica),
        server.now(),
        vec![server.settings.block_size as i32; hashes.len()],
    );
    if let Some(tier) = tier {
        let prefixes = &[Held {
            blocks: Blocks::chain(hashes, &counts),
            tier,
            adapter: "",
        }];
        server.index.report(
            &Report {
                replica,
                keys: KEYS,
                at,
                prefixes,
                load,
            },
            &mut (),
        );
    } else {
        server.index.event(
            &Event {
                kind: EventType::PrefixEvicted,
                replica,
                keys: KEYS,
                at,
                hashes,
            },
            &mut (),
        );
    }
}

pub(crate) fn send_load(server: &mut Server<u64>, replica: usize, unfinished: usize, most: u64) {
    let pressure = (unfinished as f64 / most as f64).min(1.0) as f32;
    let load = Load {
        hit_rate: 0.0,
        pressure,
    };
    send(server, replica, &[], Some(Tier::T1), Some(load));
}

pub(crate) fn advance(server: &mut Server<u64>, micros: u64) {
    server.advance_to(
        Instant(server.start.0 + i128::from(micros) * 1_000),
        &mut (),
    );
}

/// What a recording expects, for its `documents` and its `trace`.
pub(crate) fn summary(case: &Value) -> Value {
    let (program, setup, _) =
        cpol_hardware::read(&Sources::text(&joined(case)), &Beside::default());
    let setup = setup.unwrap();
    let (fleet, gateway, size) = (&setup.fleet, &setup.gateway, setup.settings.block_size);
    let replay = case["documents"].as_array().unwrap().last().unwrap();
    let room =
        (replay["fleet"]["cacheTokens"].as_u64()).map_or(usize::MAX, |it| it as usize / size);
    let lines = real_rows(
        case["trace"].as_str().unwrap(),
        case["limit"].as_u64().map(|it| it as usize),
    );
    let mut rows: Vec<Row> = lines
        .iter()
        .map(|it| serde_json::from_str(it).unwrap())
        .collect();
    rows.sort_by_key(|row| row.timestamp);

    let mut server = Server::new(setup.settings, Instant::DEFAULT_START);
    server.govern(KEYS.tenant, program.store.rules_of(KEYS.tenant));
    let mut engines = vec![Engine::default(); fleet.replicas];
    let (mut codes, mut routed) = (BTreeMap::<&str, u64>::new(), vec![0; fleet.replicas]);
    let (mut next_stats, mut turns, mut reused_tokens, mut peak) = (STATS_MICROS, 0, 0, 0);
    for (number, row) in rows.iter().enumerate() {
        let now = (row.timestamp - rows[0].timestamp) * 1_000;
        while next_stats <= now {
            advance(&mut server, next_stats);
            for (replica, engine) in engines.iter_mut().enumerate() {
                engine.ends.retain(|end| *end > next_stats);
                send_load(
                    &mut server,
                    replica,
                    engine.ends.len(),
                    fleet.max_concurrency,
                );
            }
            next_stats += STATS_MICROS;
        }
        advance(&mut server, now);

        let per_id = TOKENS_PER_ID / size;
        let blocks = 0..(row.input_length / size).min(per_id * row.hash_ids.len());
        let content = |at: usize| hash_pair(row.hash_ids[at / per_id], (at % per_id) as u64);
        let chain: Vec<u64> = chained(blocks.map(content)).collect();
        let counts = vec![size as i32; chain.len()];
        let mut request = Request::new(KEYS, Blocks::chain(&chain, &counts));
        if chain.is_empty() {
            request.tokens = cpol_server::message::Tokens::short_of_a_block(1);
        }
        let answer = server.lookup(&request, &mut ());
        let is_heeded = number as u64 >= gateway.warmup && gateway.follow.contains(&answer.code);
        let replica = if let Some(top) = answer.offers.first().filter(|_| is_heeded) {
            replica_number(server.index.replica_name(top.replica)).unwrap()
        } else {
            turns += 1;
            (turns - 1) % fleet.replicas
        };

        let (reused, dropped) = engines[replica].serve(&chain, room);
        let new = &chain[if fleet.report_reuse { 0 } else { reused }..];
        if !new.is_empty() {
            send(&mut server, replica, new, Some(Tier::T1), None);
        }
        for block in dropped {
            send(&mut server, replica, &[block], None, None);
        }
        let prefill =
            (row.input_length - reused * size) as u64 * 1_000_000 / fleet.step.tokens_per_second;
        let decode = row.output_length as u64 * fleet.step.fixed_micros;
        engines[replica].ends.push(now + prefill + decode);
        *codes.entry(answer.code.as_str()).or_default() += 1;
        routed[replica] += 1;
        reused_tokens += reused * size;
        peak = server.index.totals().entries.max(peak);
    }
    json!({
        "requests": rows.len(),
        "inputTokens": rows.iter().map(|row| row.input_length).sum::<usize>(),
        "reusedTokens": reused_tokens,
        "reasonCodes": codes,
        "requestsByReplica": (0..).map(replica_name).zip(routed).collect::<BTreeMap<_, _>>(),
        "peakEntries": peak,
        "index": server.index.totals(),
    })
}
