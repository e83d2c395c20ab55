//! Sends a trace's requests through the server to the engines, one at a time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use super::engine::Engine;
use super::{Setup, Trace};
use crate::clock::{Duration, Instant, Ticks};
use crate::hash::BlockHash;
use crate::index::{Journal, ReplicaId};
use crate::lookup::{Check, Dropped, Observer, ReasonCode, Stage};
use crate::manifest::Object;
use crate::message::{Blocks, Event, EventType, Held, Keys, Load, Report, Request, Tier};
use crate::server::Server;

const STATS_INTERVAL: Duration = Duration::seconds(10);

/// What became of one request.
pub(super) struct Served {
    pub code: ReasonCode,
    pub replica: usize,
    pub reused_blocks: usize,
    /// If another replica would have reused more: how much, and why it was not chosen.
    pub missed: Option<(usize, &'static str)>,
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
    trace: &'a Trace,
    pub names: Vec<String>,
    engines: Vec<Engine<H>>,
    /// When each engine's unfinished requests end.
    ends: Vec<BinaryHeap<Reverse<Instant>>>,
    next_in_turn: usize,
    /// The block size, as often as the longest chain so far needs it.
    counts: Vec<i32>,
}

impl Setup {
    pub(super) fn engines<H: BlockHash>(&self) -> Vec<Engine<H>> {
        let room = (self.cache_tokens > 0).then(|| self.cache_tokens / self.settings.block_size as u64);
        (0..self.replicas).map(|_| Engine::new(room)).collect()
    }

    fn keys(&self) -> Keys<'_> {
        Keys { tenant: &self.tenant, model: "model", scheme: "vllm", adapter: "" }
    }

    /// `counts` may be longer than `chain`.
    pub(super) fn request<'r, H>(&'r self, chain: &'r [H], counts: &'r [i32]) -> Request<'r, H> {
        let request = Request::new(self.keys(), Blocks::chain(chain, &counts[..chain.len()]));
        match (chain.is_empty(), self.settings.block_size) {
            (false, _) => request,
            // No token list falls short of a one-token block, but text fails at the same stage.
            (true, 1) => Request { has_text: true, ..request },
            (true, _) => Request { tokens: &[0], ..request },
        }
    }
}

impl<'a, H: BlockHash> Gateway<'a, H> {
    pub fn new(setup: &'a Setup, objects: &[Rc<Object>], trace: &'a Trace) -> Self {
        let mut server = Server::new(setup.settings, Instant::DEFAULT_START);
        objects.iter().for_each(|object| server.apply(object.clone()));
        let names = (0..setup.replicas).map(|number| format!("replica-{number}")).collect();
        let ends = vec![BinaryHeap::new(); setup.replicas];
        Self {
            server,
            setup,
            trace,
            names,
            engines: setup.engines(),
            ends,
            next_in_turn: 0,
            counts: Vec::new(),
        }
    }

    /// Moves the clock to the request. Stats replace each other and reports without prefixes evict
    /// nothing here, so of all the rounds of stats on the way only the last one matters.
    pub fn advance_to(&mut self, request: usize, journal: &mut impl Journal<H>) {
        let arrival = Instant(self.server.start.0 + i128::from(self.trace.rows[request].micros) * 1_000);
        let at = Ticks { start: self.server.start, interval: STATS_INTERVAL }.last_until(arrival);
        if at > self.server.now() {
            self.server.advance_to(at, journal);
            for (replica, ends) in self.names.iter().zip(&mut self.ends) {
                while ends.peek().is_some_and(|Reverse(end)| *end <= at) {
                    ends.pop();
                }
                let pressure = (ends.len() as f64 / self.setup.max_concurrency as f64).min(1.0) as f32;
                let load = Some(Load { hit_rate: 0.0, pressure });
                self.server
                    .index
                    .report(&Report { replica, keys: self.setup.keys(), at, prefixes: &[], load }, journal);
            }
        }
        self.server.advance_to(arrival, journal);
    }

    /// Call [`Self::advance_to`] first.
    pub fn serve(&mut self, request: usize, chain: &[H], journal: &mut impl Journal<H>) -> Served {
        let (setup, per_id) = (self.setup, self.setup.blocks_per_id());
        self.counts.resize(self.counts.len().max(chain.len()), setup.settings.block_size as i32);
        let reusable = self.engines.iter().map(|engine| engine.reusable(chain, per_id));
        let (most, Reverse(best)) = reusable.zip((0..).map(Reverse)).max().unwrap_or((0, Reverse(0usize)));
        let mut watcher = Best { replica: self.server.index.replica_id(&self.names[best]), dropped_at: None };
        let answer = self.server.lookup(&setup.request(chain, &self.counts), &mut watcher);

        let is_followed = request as u64 >= setup.warmup && setup.follow.contains(&answer.code);
        let top = answer
            .offers
            .first()
            .filter(|_| is_followed)
            .map(|top| self.server.index.replica_name(top.replica));
        let replica = top.and_then(|name| name.strip_prefix("replica-")?.parse().ok()).unwrap_or_else(|| {
            let replica = self.next_in_turn;
            self.next_in_turn = (replica + 1) % setup.replicas;
            replica
        });
        let reused_blocks = self.engines[replica].reusable(chain, per_id);
        self.run_on(replica, request, chain, reused_blocks, journal);

        let lost_at =
            watcher.dropped_at.map_or(if is_followed { "outranked" } else { "notFollowed" }, Stage::as_str);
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
        let reported = if setup.report_reuse { chain } else { &chain[reused_blocks..] };
        if !reported.is_empty() {
            let prefixes = &[Held {
                blocks: Blocks::chain(reported, &self.counts[..reported.len()]),
                tier: Tier::T1,
                adapter: "",
            }];
            self.server
                .index
                .report(&Report { replica, keys: setup.keys(), at, prefixes, load: None }, journal);
        }
        let hashes = &self.engines[number].make_room(self.trace, setup);
        self.server.index.event(
            &Event { kind: EventType::PrefixEvicted, replica, keys: setup.keys(), at, hashes },
            journal,
        );

        let row = self.trace.rows[request];
        let computed = u64::from(row.input_tokens) - (reused_blocks * setup.settings.block_size) as u64;
        let micros = computed * 1_000_000 / setup.prefill_tokens_per_second
            + u64::from(row.output_tokens) * setup.decode_ms_per_token * 1_000;
        self.ends[number].push(Reverse(Instant(at.0 + i128::from(micros) * 1_000)));
    }
}
