//! What happened in one run, before it is added up.

use cpol_server::Rules;
use cpol_server::index::IndexTotals;
use cpol_server::lookup::ReasonCode;

use hashbrown::HashMap;

use crate::{Endpoint, FirstBlock, Holding, Loss, Simulation};

const PERIODS: usize = 60;
const MIB: u64 = 1 << 20;
const IDLE_HEAP: u64 = 50 * MIB;

/// A tenant's place in the schedule, and a replica's number in its fleet.
pub type Pod = (usize, usize);

/// One routing of a request.
#[derive(Clone, Debug, Default)]
pub struct Routing {
    /// The tenant's live replicas, by number.
    pub endpoints: Vec<Endpoint>,
    /// For each of them, if a server was asked.
    pub holdings: Vec<Holding>,
    /// That of the one chosen.
    pub place: usize,
    pub code: Option<ReasonCode>,
    pub is_followed: bool,
    pub names_a_gone_pod: bool,
    pub missed: Option<(u32, Loss)>,
}

/// What became of a request after its last routing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fate {
    pub replica: u32,
    /// `None` if it was refused, or if no server was asked.
    pub code: Option<ReasonCode>,
    /// If another replica held more: how many blocks more, and why it was not chosen.
    pub missed: Option<(u32, Loss)>,
    pub reused_tokens: u32,
    pub loaded_tokens: u32,
    /// From its arrival to its admission.
    pub wait_micros: u64,
    /// From its admission to the end of the step that gives its first token.
    pub prefill_micros: u64,
    /// 0 until it has had a token.
    pub ttft_micros: u64,
}

#[derive(Clone, Debug, Default)]
pub struct PeriodLog {
    pub end_seconds: f64,
    pub first_request: usize,
    /// Lookups, by reason code.
    pub codes: [u64; ReasonCode::ALL.len()],
    pub gone_hints: u64,
    /// At its end.
    pub index: IndexTotals,
}

#[derive(Clone, Debug)]
pub struct ReplicaLog {
    /// For each period.
    pub routed: Vec<u32>,
    /// For each period in which it was live.
    pub peak_unfinished: Vec<Option<u32>>,
    /// The routings that an even spread would have given it.
    pub even_share: f64,
}

/// A limit that only a run can find to be passed.
#[derive(Clone, Copy, Debug)]
pub enum Overrun {
    Clock,
    Entries,
    Work,
}

#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// By request.
    pub fates: Vec<Fate>,
    pub rules: Vec<Rules>,
    pub periods: Vec<PeriodLog>,
    current: usize,
    /// By tenant and number.
    pub replicas: Vec<Vec<ReplicaLog>>,
    pub preemptions: u64,
    /// By tenant, of the requests that finished: their tokens after the first, and how long those
    /// took.
    pub decoded: Vec<(u64, u128)>,
    /// How many of the roster's changes ran.
    pub changes: usize,
    pub peak_entries: u64,
    peak_heap_bytes: u64,
    pub cap_reached_micros: Option<i64>,
    /// By tenant, and then by a key of the block.
    pub first_blocks: Vec<HashMap<u64, FirstBlock>>,
}

impl Outcome {
    pub(crate) fn new(sim: Simulation, rules: Vec<Rules>) -> Self {
        let start = sim.traffic.request(sim.shortcut.first_counted).micros as f64 / 1e6;
        let seconds = sim.duration_micros() as f64 / 1e6 - start;
        let periods = if seconds > 0.0 {
            sim.served().take(PERIODS).count()
        } else {
            1
        };
        let period = |number| PeriodLog {
            end_seconds: start + seconds * number as f64 / periods as f64,
            ..PeriodLog::default()
        };
        Self {
            fates: vec![Fate::default(); sim.traffic.count()],
            rules,
            periods: (1..=periods).map(period).collect(),
            replicas: vec![Vec::new(); sim.traffic.tenants().len()],
            first_blocks: vec![HashMap::new(); sim.traffic.tenants().len()],
            decoded: vec![(0, 0); sim.traffic.tenants().len()],
            ..Self::default()
        }
    }

    pub(crate) fn period(&mut self) -> &mut PeriodLog {
        &mut self.periods[self.current]
    }

    /// The last microsecond inside the open period, if that ends before `arrival`.
    pub(crate) fn period_ending_before(&self, arrival: i64) -> Option<i64> {
        let end = self.periods[self.current].end_seconds;
        (end < arrival as f64 / 1e6 && self.current + 1 < self.periods.len())
            .then(|| ((end * 1e6).ceil() as i64 - 1).min(arrival))
    }

    /// Forgets the routings so far, which all fell in the first period.
    pub(crate) fn start_counting(&mut self, first_request: usize) {
        let period = self.period();
        (period.first_request, period.codes, period.gone_hints) =
            (first_request, Default::default(), 0);
        for log in self.replicas.iter_mut().flatten() {
            (log.routed[0], log.peak_unfinished[0], log.even_share) = (0, None, 0.0);
        }
    }

    pub(crate) fn next_period(&mut self, first_request: usize) {
        self.current += 1;
        self.period().first_request = first_request;
    }

    /// The numbers of the requests that arrived in a period.
    pub fn requests_in(&self, period: usize) -> std::ops::Range<usize> {
        let next = self.periods.get(period + 1);
        self.periods[period].first_request..next.map_or(self.fates.len(), |next| next.first_request)
    }

    /// Replicas are first heard of in order of number.
    pub(crate) fn note_load(&mut self, (tenant, replica): Pod, unfinished: usize) {
        let (logs, periods) = (&mut self.replicas[tenant], self.periods.len());
        if replica == logs.len() {
            logs.push(ReplicaLog {
                routed: vec![0; periods],
                peak_unfinished: vec![None; periods],
                even_share: 0.0,
            });
        }
        let peak = &mut logs[replica].peak_unfinished[self.current];
        *peak = (*peak).max(Some(unfinished as u32));
    }

    pub(crate) fn note_routing(&mut self, request: usize, tenant: usize, routing: &Routing) {
        let chosen = routing.endpoints[routing.place];
        self.fates[request] = Fate {
            replica: chosen.replica as u32,
            code: routing.code,
            missed: routing.missed,
            ..Fate::default()
        };
        self.note_load((tenant, chosen.replica), chosen.unfinished + 1);
        let logs = &mut self.replicas[tenant];
        logs[chosen.replica].routed[self.current] += 1;
        for endpoint in &routing.endpoints {
            logs[endpoint.replica].even_share += 1.0 / routing.endpoints.len() as f64;
        }
        if let Some(code) = routing.code {
            self.period().codes[code as usize] += 1;
        }
        self.period().gone_hints += u64::from(routing.names_a_gone_pod);
    }

    pub(crate) fn note_index(&mut self, index: IndexTotals, micros: i64, max_entries: u64) {
        self.period().index = index;
        self.peak_entries = self.peak_entries.max(index.entries);
        let heap_bytes = IDLE_HEAP + 500 * index.prefixes + 50 * (index.entries - index.prefixes);
        self.peak_heap_bytes = self.peak_heap_bytes.max(heap_bytes);
        if index.evictions.cap > 0 || (index.entries > 0 && index.entries == max_entries) {
            self.cap_reached_micros.get_or_insert(micros);
        }
    }

    /// Takes the index's figures from blocks that were so many times too large to the real ones.
    pub fn magnify(&mut self, factor: u64, max_entries: u64) {
        let most = if max_entries == 0 {
            u64::MAX
        } else {
            max_entries
        };
        let magnified = |entries: u64| (entries * factor).min(most);
        self.peak_entries = magnified(self.peak_entries);
        self.peak_heap_bytes += self.peak_heap_bytes.saturating_sub(IDLE_HEAP) * (factor - 1);
        for PeriodLog { index, .. } in &mut self.periods {
            (index.entries, index.prefixes) = (magnified(index.entries), magnified(index.prefixes));
            index.evictions.ttl *= factor;
            index.evictions.cap *= factor;
            index.evictions.quota *= factor;
        }
    }

    pub fn index(&self) -> IndexTotals {
        self.periods[self.current].index
    }

    pub fn gone_hints(&self) -> u64 {
        self.periods.iter().map(|period| period.gone_hints).sum()
    }

    pub fn heap_mib(&self) -> u64 {
        self.peak_heap_bytes.div_ceil(MIB)
    }
}
