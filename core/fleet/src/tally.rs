//! Adds up what became of each request, beside the two baselines.

use std::collections::BTreeMap;

use cpol_input::replay::Setup;
use cpol_server::index::{Evictions, IndexTotals};
use cpol_traffic::Requests;

use super::engine::Engine;
use super::gateway::Served;
use crate::report::{Analysis, Period, Sizing, Summary};

const PERIODS: usize = 60;
const MIB: u64 = 1 << 20;

pub(super) struct Tally<'a> {
    setup: &'a Setup,
    trace: &'a Requests,
    round_robin: Vec<Engine<u64>>,
    ideal: Engine<u64>,
    timeline: Vec<Period>,
    /// The period that is open.
    current: usize,
    /// The most blocks that a request of the current period has missed.
    worst_miss: usize,
    by_replica: Vec<u64>,
    lost_at: BTreeMap<String, u64>,
    index: IndexTotals,
    peak_entries: u64,
    peak_heap_bytes: u64,
    cap_reached_seconds: Option<f64>,
}

fn add(counts: &mut BTreeMap<String, u64>, name: &str, more: u64) {
    *counts.entry(name.to_owned()).or_default() += more;
}

impl<'a> Tally<'a> {
    pub(crate) fn new(setup: &'a Setup, trace: &'a Requests) -> Self {
        let seconds = trace.duration().0 as f64 / 1e9;
        let periods = if seconds > 0.0 {
            PERIODS.min(trace.rows.len())
        } else {
            1
        };
        Self {
            setup,
            trace,
            round_robin: Engine::fleet(setup),
            ideal: Engine::new(None),
            timeline: (1..=periods)
                .map(|number| Period {
                    end_seconds: seconds * number as f64 / periods as f64,
                    ..Period::default()
                })
                .collect(),
            current: 0,
            worst_miss: 0,
            by_replica: vec![0; setup.replicas],
            lost_at: BTreeMap::new(),
            index: IndexTotals::default(),
            peak_entries: 0,
            peak_heap_bytes: 0,
            cap_reached_seconds: None,
        }
    }

    /// The last microsecond inside the open period, if that ends before `arrival`.
    pub(crate) fn period_ending_before(&self, arrival: i64) -> Option<i64> {
        let end = self.timeline[self.current].end_seconds;
        (end < arrival as f64 / 1e6 && self.current + 1 < self.timeline.len())
            .then(|| ((end * 1e6).ceil() as i64 - 1).min(arrival))
    }

    pub(crate) fn close_period(&mut self, index: IndexTotals) {
        self.note_index(index);
        self.current += 1;
    }

    fn note_index(&mut self, index: IndexTotals) {
        let period = &mut self.timeline[self.current];
        period.entries = index.entries;
        let Evictions {
            ttl, cap, quota, ..
        } = &mut period.evictions;
        *ttl += index.evictions.ttl - self.index.evictions.ttl;
        *cap += index.evictions.cap - self.index.evictions.cap;
        *quota += index.evictions.quota - self.index.evictions.quota;
        self.index = index;
    }

    pub(crate) fn add(
        &mut self,
        request: usize,
        chain: &[u64],
        served: &Served,
        index: IndexTotals,
    ) {
        let (setup, trace, row) = (self.setup, self.trace, self.trace.rows[request]);
        let tokens = |blocks: usize| (blocks * setup.settings.block_size) as u64;
        let run_baseline = |engine: &mut Engine<u64>| {
            let reused = engine.reusable(chain, setup.blocks_per_id());
            engine.touch(request, chain, setup.blocks_per_id());
            engine.make_room(trace, setup);
            tokens(reused)
        };
        let seconds = row.micros as f64 / 1e6;
        let period = &mut self.timeline[self.current];
        period.requests += 1;
        period.input_tokens += u64::from(row.input_tokens);
        period.reused_tokens += tokens(served.reused_blocks);
        period.round_robin_reused_tokens +=
            run_baseline(&mut self.round_robin[request % setup.replicas]);
        period.ideal_reused_tokens += run_baseline(&mut self.ideal);
        add(&mut period.reason_codes, served.code.as_str(), 1);
        let missed = served.missed.map_or(0, |(blocks, _)| blocks);
        if period.telling_request.is_none() || missed > self.worst_miss {
            (period.telling_request, self.worst_miss) = (Some(request), missed);
        }

        self.by_replica[served.replica] += 1;
        if let Some((_, reason)) = served.missed {
            add(&mut self.lost_at, reason.as_str(), 1);
        }
        self.note_index(index);
        self.peak_entries = self.peak_entries.max(index.entries);
        self.peak_heap_bytes = self
            .peak_heap_bytes
            .max(50 * MIB + 500 * index.prefixes + 50 * (index.entries - index.prefixes));
        if index.evictions.cap > 0
            || (index.entries > 0 && index.entries == setup.settings.max_entries)
        {
            self.cap_reached_seconds.get_or_insert(seconds);
        }
    }

    pub(crate) fn finish(self, names: &[String]) -> (Summary, Analysis) {
        let mut reason_codes = BTreeMap::new();
        for period in &self.timeline {
            period
                .reason_codes
                .iter()
                .for_each(|(code, count)| add(&mut reason_codes, code, *count));
        }
        let total = |of: fn(&Period) -> u64| self.timeline.iter().map(of).sum::<u64>();
        let requests = total(|period| period.requests);
        let summary = Summary {
            requests,
            input_tokens: total(|period| period.input_tokens),
            reused_tokens: total(|period| period.reused_tokens),
            reason_codes,
            requests_by_replica: names
                .iter()
                .cloned()
                .zip(self.by_replica.iter().copied())
                .collect(),
            peak_entries: self.peak_entries,
            index: self.index,
        };
        let busiest = self.by_replica.iter().copied().max().unwrap_or(0);
        let analysis = Analysis {
            round_robin_reused_tokens: total(|period| period.round_robin_reused_tokens),
            ideal_reused_tokens: total(|period| period.ideal_reused_tokens),
            imbalance: (busiest * self.setup.replicas as u64) as f64 / requests.max(1) as f64,
            best_replica_lost_at: self.lost_at,
            timeline: self.timeline,
            sizing: Sizing {
                heap_mib: self.peak_heap_bytes.div_ceil(MIB),
                pod_mib: pod_mib(self.peak_entries),
                max_entries: self.setup.settings.max_entries,
                cap_reached_seconds: self.cap_reached_seconds,
            },
        };
        (summary, analysis)
    }
}

/// The operators' guide gives 256 MiB for 100,000 entries, then 512 MiB for each 500,000.
fn pod_mib(entries: u64) -> u64 {
    if entries <= 100_000 {
        256
    } else {
        512 * entries.div_ceil(500_000)
    }
}
