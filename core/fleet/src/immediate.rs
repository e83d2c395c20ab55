//! `cpol/v1`'s engines, which serve a request the moment that it arrives.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cpol_traffic::{PrefixSet, Prompt, Schedule};

use crate::Plan;
use crate::gateway::Standing;
use crate::lru::Lru;
use crate::run::Model;
use crate::world::{Probe, STATS_MICROS, World};

/// There is only one.
const TENANT: usize = 0;

enum Cache {
    Unlimited(PrefixSet),
    Limited(Lru),
}

impl Cache {
    fn held(&self, prompt: &Prompt, schedule: &Schedule) -> usize {
        match self {
            Self::Unlimited(set) => set.held(prompt, schedule),
            Self::Limited(lru) => lru.held(prompt),
        }
    }
}

struct Engine<H> {
    cache: Cache,
    /// When its unfinished requests end.
    ends: BinaryHeap<Reverse<i64>>,
    /// The request that its cache is evicting, and its chain.
    leaving: Option<(usize, Vec<H>)>,
}

pub(crate) struct Immediate<H> {
    engines: Vec<Engine<H>>,
    micros: i64,
}

impl<H> Immediate<H> {
    pub(crate) fn new(plan: &Plan) -> Self {
        let engine = |_| Engine {
            cache: match plan.blocks_in(plan.setup.fleet.cache_tokens) {
                0 => Cache::Unlimited(PrefixSet::default()),
                room => Cache::Limited(Lru::new(room)),
            },
            ends: BinaryHeap::new(),
            leaving: None,
        };
        Self {
            engines: (0..plan.setup.fleet.replicas).map(engine).collect(),
            micros: 0,
        }
    }

    fn move_clock<P: Probe>(&mut self, micros: i64, world: &mut World<P>) {
        self.micros = micros;
        world.advance_to(micros);
        for Engine { ends, .. } in &mut self.engines {
            while ends.peek().is_some_and(|Reverse(end)| *end <= micros) {
                ends.pop();
            }
        }
    }
}

impl<P: Probe> Model<P> for Immediate<P::Hash> {
    /// Stats replace each other, so of all the rounds on the way only the last one matters.
    fn advance_to(&mut self, micros: i64, world: &mut World<P>) {
        let round = micros - micros % STATS_MICROS;
        if round > self.micros {
            self.move_clock(round, world);
            for (replica, engine) in self.engines.iter().enumerate() {
                world.report_stats((TENANT, replica), engine.ends.len());
            }
        }
        if micros > self.micros {
            self.move_clock(micros, world);
        }
    }

    fn arrive(&mut self, request: usize, world: &mut World<P>) {
        let (plan, is_heard) = (world.plan, world.has_server());
        let (schedule, fleet) = (&plan.schedule, &plan.setup.fleet);
        let prompt = schedule.prompt(request);
        let chain = if is_heard { prompt.chain() } else { Vec::new() };
        let standing = |(replica, engine): (usize, &Engine<_>)| {
            let held = if is_heard {
                engine.cache.held(&prompt, schedule)
            } else {
                0
            };
            Standing {
                replica,
                unfinished: engine.ends.len(),
                on_gpu: held,
                held,
            }
        };
        let standings: Vec<Standing> = self.engines.iter().enumerate().map(standing).collect();
        let replica = world.route(&prompt, &chain, &standings);

        let Engine {
            cache,
            ends,
            leaving,
        } = &mut self.engines[replica];
        let mut evicted = Vec::new();
        let reused = match cache {
            Cache::Unlimited(set) => set.insert(&prompt, schedule),
            Cache::Limited(lru) => {
                let reused = lru.held(&prompt);
                lru.touch(&prompt);
                lru.trim(schedule, |oldest, blocks| {
                    if is_heard {
                        leaving.take_if(|(request, _)| *request != oldest.request);
                        let (_, chain) =
                            leaving.get_or_insert_with(|| (oldest.request, oldest.chain()));
                        evicted.extend_from_slice(&chain[blocks]);
                    }
                });
                reused
            }
        };
        let first_reported = if fleet.report_reuse { 0 } else { reused };
        if first_reported < chain.len() {
            world.report_stored((TENANT, replica), &chain[first_reported..]);
        }
        world.report_evicted((TENANT, replica), &evicted);
        world.note_index();

        let (row, reused_tokens) = (
            schedule.request(request),
            (reused * plan.block_size()) as u32,
        );
        world.outcome.fates[request].reused_tokens = reused_tokens;
        let micros = u64::from(row.input_tokens - reused_tokens) * 1_000_000
            / fleet.prefill_tokens_per_second
            + u64::from(row.output_tokens) * fleet.decode_ms_per_token * 1_000;
        ends.push(Reverse(self.micros.saturating_add_unsigned(micros)));
    }

    fn finish(&mut self, _: &mut World<P>) {}

    fn loads(&self, _: usize) -> impl Iterator<Item = (usize, usize)> {
        self.engines
            .iter()
            .map(|engine| engine.ends.len())
            .enumerate()
    }
}
