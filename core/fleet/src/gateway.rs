//! Sends a trace's requests through the server to the engines, one at a time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cpol_base::clock::{Duration, Instant, Ticks};
use cpol_input::replay::Setup;
use cpol_server::hash::BlockHash;
use cpol_server::index::{Journal, ReplicaId};
use cpol_server::lookup::{Check, Dropped, Observer, ReasonCode, Stage};
use cpol_server::message::{Blocks, Event, EventType, Held, Keys, Load, Report, Request, Tier};
use cpol_server::{Rules, Server};
use cpol_traffic::Requests;
use hashbrown::HashMap;

use crate::engine::Engine;

const STATS_INTERVAL: Duration = Duration::seconds(10);

/// Why a request did not go to the replica that would have reused the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    Dropped(Stage),
    Outranked,
    NotFollowed,
}

impl Loss {
    /// Its key in `bestReplicaLostAt`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Dropped(stage) => stage.as_str(),
            Self::Outranked => "outranked",
            Self::NotFollowed => "notFollowed",
        }
    }
}

/// What became of one request.
pub(super) struct Served {
    pub code: ReasonCode,
    pub replica: usize,
    pub reused_blocks: usize,
    /// If another replica would have reused more: how much, and why it was not chosen.
    pub missed: Option<(usize, Loss)>,
}

/// Hears the fate of the replica that would reuse the most.
struct Best {
    replica: Option<ReplicaId>,
    dropped_at: Option<Stage>,
}

impl<H: Clone> Observer<H> for Best {
    fn watched(&self) -> &[ReplicaId] {
        self.replica.as_slice()
    }

    fn dropped(&mut self, replica: ReplicaId, why: Dropped) {
        if self.replica == Some(replica) {
            self.dropped_at.get_or_insert(why.stage());
        }
    }

    fn dropped_all(&mut self, gate: Check) {
        self.dropped_at.get_or_insert(gate.stage());
    }
}

pub(super) struct Gateway<'a, H> {
    pub server: Server<H>,
    setup: &'a Setup,
    trace: &'a Requests,
    pub names: Vec<String>,
    /// The engine behind each replica that has reported an entry, and so can be offered.
    numbers: HashMap<ReplicaId, usize>,
    engines: Vec<Engine<H>>,
    /// When each engine's unfinished requests end.
    ends: Vec<BinaryHeap<Reverse<Instant>>>,
    next_in_turn: usize,
    /// The block size, as often as the longest chain so far needs it.
    counts: Vec<i32>,
}

fn keys(setup: &Setup) -> Keys<'_> {
    Keys {
        tenant: &setup.tenant,
        model: "model",
        scheme: "vllm",
        adapter: "",
    }
}

/// `counts` may be longer than `chain`.
pub(crate) fn request<'r, H>(
    setup: &'r Setup,
    chain: &'r [H],
    counts: &'r [i32],
) -> Request<'r, H> {
    let request = Request::new(keys(setup), Blocks::chain(chain, &counts[..chain.len()]));
    match (chain.is_empty(), setup.settings.block_size) {
        (false, _) => request,
        // No token list falls short of a one-token block, but text fails at the same stage.
        (true, 1) => Request {
            has_text: true,
            ..request
        },
        (true, _) => Request {
            tokens: cpol_server::message::Tokens::short_of_a_block(1),
            ..request
        },
    }
}

impl<'a, H: BlockHash> Gateway<'a, H> {
    pub(crate) fn new(setup: &'a Setup, rules: Rules, trace: &'a Requests) -> Self {
        let mut server = Server::new(setup.settings, Instant::DEFAULT_START);
        server.govern(&setup.tenant, rules);
        let names = (0..setup.replicas)
            .map(|number| format!("replica-{number}"))
            .collect();
        let ends = vec![BinaryHeap::new(); setup.replicas];
        Self {
            server,
            setup,
            trace,
            names,
            numbers: HashMap::new(),
            engines: Engine::fleet(setup),
            ends,
            next_in_turn: 0,
            counts: Vec::new(),
        }
    }

    /// Moves the clock on. Stats replace each other and reports without prefixes evict nothing
    /// here, so of all the rounds of stats on the way only the last one matters.
    pub(crate) fn advance_to(&mut self, micros: i64, journal: &mut impl Journal<H>) {
        let arrival =
            Instant(self.server.start.0 + i128::from(micros) * 1_000).max(self.server.now());
        let at = Ticks {
            start: self.server.start,
            interval: STATS_INTERVAL,
        }
        .last_until(arrival);
        if at > self.server.now() {
            self.server.advance_to(at, journal);
            for (replica, ends) in self.names.iter().zip(&mut self.ends) {
                while ends.peek().is_some_and(|Reverse(end)| *end <= at) {
                    ends.pop();
                }
                let pressure =
                    (ends.len() as f64 / self.setup.max_concurrency as f64).min(1.0) as f32;
                let load = Some(Load {
                    hit_rate: 0.0,
                    pressure,
                });
                self.server.index.report(
                    &Report {
                        replica,
                        keys: keys(self.setup),
                        at,
                        prefixes: &[],
                        load,
                    },
                    journal,
                );
            }
        }
        self.server.advance_to(arrival, journal);
    }

    /// Call [`Self::advance_to`] first.
    pub(crate) fn serve(
        &mut self,
        request: usize,
        chain: &[H],
        journal: &mut impl Journal<H>,
    ) -> Served {
        let (setup, per_id) = (self.setup, self.setup.blocks_per_id());
        self.counts.resize(
            self.counts.len().max(chain.len()),
            setup.settings.block_size as i32,
        );
        let reusable = self
            .engines
            .iter()
            .map(|engine| engine.reusable(chain, per_id));
        let (most, Reverse(best)) = reusable
            .zip((0..).map(Reverse))
            .max()
            .unwrap_or((0, Reverse(0usize)));
        let mut watcher = Best {
            replica: self.server.index.replica_id(&self.names[best]),
            dropped_at: None,
        };
        let answer = self
            .server
            .lookup(&self::request(setup, chain, &self.counts), &mut watcher);

        let is_followed = request as u64 >= setup.warmup && setup.follow.contains(&answer.code);
        let top = answer.offers.first().filter(|_| is_followed);
        let replica = top
            .and_then(|top| self.numbers.get(&top.replica).copied())
            .unwrap_or_else(|| {
                let replica = self.next_in_turn;
                self.next_in_turn = (replica + 1) % setup.replicas;
                replica
            });
        let reused_blocks = self.engines[replica].reusable(chain, per_id);
        self.run_on(replica, request, chain, reused_blocks, journal);

        let lost_at = watcher.dropped_at.map_or(
            if is_followed {
                Loss::Outranked
            } else {
                Loss::NotFollowed
            },
            Loss::Dropped,
        );
        Served {
            code: answer.code,
            replica,
            reused_blocks,
            missed: (most > reused_blocks).then(|| (most - reused_blocks, lost_at)),
        }
    }

    fn run_on(
        &mut self,
        number: usize,
        request: usize,
        chain: &[H],
        reused_blocks: usize,
        journal: &mut impl Journal<H>,
    ) {
        let (setup, replica, at) = (self.setup, &*self.names[number], self.server.now());
        self.engines[number].touch(request, chain, setup.blocks_per_id());
        let reported = if setup.report_reuse {
            chain
        } else {
            &chain[reused_blocks..]
        };
        if !reported.is_empty() {
            let prefixes = &[Held {
                blocks: Blocks::chain(reported, &self.counts[..reported.len()]),
                tier: Tier::T1,
                adapter: "",
            }];
            let report = Report {
                replica,
                keys: keys(setup),
                at,
                prefixes,
                load: None,
            };
            self.numbers
                .insert(self.server.index.report(&report, journal), number);
        }
        let hashes = &self.engines[number].make_room(self.trace, setup);
        self.server.index.event(
            &Event {
                kind: EventType::PrefixEvicted,
                replica,
                keys: keys(setup),
                at,
                hashes,
            },
            journal,
        );

        let row = self.trace.rows[request];
        let computed =
            u64::from(row.input_tokens) - (reused_blocks * setup.settings.block_size) as u64;
        let micros = computed * 1_000_000 / setup.prefill_tokens_per_second
            + u64::from(row.output_tokens) * setup.decode_ms_per_token * 1_000;
        self.ends[number].push(Reverse(Instant(at.0 + i128::from(micros) * 1_000)));
    }
}
