//! Turns a run and its baselines into results.

mod cliff;
pub(crate) mod digest;
mod load;
mod measured;
mod totals;
pub(crate) mod verdict;
mod warnings;
pub(crate) mod words;

use std::cmp::Reverse;

use cpol_sim::{Baseline, Outcome, Traffic};

use self::verdict::Stretch;
use crate::Plan;
use crate::report::{
    Analysis, BaselineTotals, Cliff, EventMark, Period, Sizing, Summary, TenantAnalysis,
};

/// One trace under the policy, and under each baseline.
pub(crate) struct Runs {
    pub routed: Outcome,
    /// Round-robin is the first.
    pub baselines: Vec<(Baseline, Outcome)>,
}

impl Runs {
    pub(crate) fn round_robin(&self) -> &Outcome {
        &self.baselines[0].1
    }
}

impl Plan {
    pub(crate) fn analysis(&self, runs: &Runs) -> Analysis {
        let (outcome, baseline) = (&runs.routed, runs.round_robin());
        let summaries: Vec<_> = (runs.baselines.iter())
            .map(|(it, run)| (*it, self.summary(run)))
            .collect();
        let baselines: Vec<_> = (summaries.iter())
            .map(|(it, all)| BaselineTotals::new(*it, all.totals()))
            .collect();
        let (routed, round_robin) = (self.grand_totals(outcome), baselines[0].totals);
        let replicas = self.replica_loads(outcome);
        let mark = |change| EventMark {
            label: self.describe_change(change),
            at_seconds: change.micros as f64 / 1e6,
        };
        let cliff = self.cliff(outcome);
        let tenants = self.tenants(&self.summary(outcome), &summaries, cliff.as_ref());
        let own = tenants.iter().find(|it| it.tenant == self.setup.tenant);
        Analysis {
            verdict: own.map_or_else(
                || self.verdict(None, &routed, &baselines, Stretch::Trace(cliff.as_ref())),
                |own| own.verdict.clone(),
            ),
            cliff,
            tenant: own.map(|own| own.tenant.clone()),
            assumptions: self.assumptions(),
            fleet: Some(self.setup.resolved.clone()),
            time_caveat: Some(self.time_caveat()),
            // What was measured was other traffic.
            measured: self
                .scale()
                .map_or_else(|| self.comparisons(runs), |_| Vec::new()),
            baselines,
            traces: self.trace_facts(),
            round_robin_reused_tokens: round_robin.reused_tokens,
            round_robin_loaded_tokens: round_robin.loaded_tokens,
            round_robin_ttft_micros: Some(round_robin.ttft_micros),
            ideal_reused_tokens: self.ideal_tokens(0..self.schedule.count()),
            imbalance: self.imbalance(outcome),
            best_replica_lost_at: totals::lost_at(outcome.fates.iter()),
            gone_hints: outcome.gone_hints(),
            timeline: (0..outcome.periods.len())
                .map(|at| self.period(at, outcome, baseline))
                .collect(),
            balance: words::balance(&replicas),
            replicas,
            events: self.roster.changes[..outcome.changes]
                .iter()
                .map(mark)
                .collect(),
            tenants,
            sizing: self.sizing(outcome),
        }
    }

    fn imbalance(&self, outcome: &Outcome) -> f64 {
        let routings = self.routings_by_replica(outcome);
        let busiest = routings.values().copied().max().unwrap_or(0);
        (busiest * routings.len() as u64) as f64 / routings.values().sum::<u64>().max(1) as f64
    }

    fn sizing(&self, outcome: &Outcome) -> Sizing {
        Sizing {
            heap_mib: outcome.heap_mib(),
            pod_mib: pod_mib(outcome.peak_entries),
            max_entries: self.setup.settings.max_entries,
            cap_reached_seconds: outcome.cap_reached_micros.map(|micros| micros as f64 / 1e6),
        }
    }

    fn ideal_tokens(&self, requests: impl Iterator<Item = usize>) -> u64 {
        requests
            .map(|at| u64::from(self.ideal_blocks()[at]))
            .sum::<u64>()
            * self.block_size() as u64
    }

    fn period(&self, at: usize, outcome: &Outcome, baseline: &Outcome) -> Period {
        let requests = || {
            outcome
                .requests_in(at)
                .filter(|at| self.sim().is_served(*at))
        };
        let (routed, round_robin) = (
            self.totals(outcome, requests()),
            self.totals(baseline, requests()),
        );
        let (log, has_times) = (&outcome.periods[at], routed.requests > 0);
        let mut evictions = log.index.evictions;
        if let Some(before) = outcome.periods[..at].last() {
            evictions.ttl -= before.index.evictions.ttl;
            evictions.cap -= before.index.evictions.cap;
            evictions.quota -= before.index.evictions.quota;
        }
        let missed = |at: &usize| outcome.fates[*at].missed.map(|(blocks, _)| blocks);
        Period {
            end_seconds: log.end_seconds,
            requests: routed.requests,
            input_tokens: routed.input_tokens,
            reused_tokens: routed.reused_tokens,
            loaded_tokens: routed.loaded_tokens,
            round_robin_reused_tokens: round_robin.reused_tokens,
            ideal_reused_tokens: self.ideal_tokens(requests()),
            mean_ttft_micros: has_times.then_some(routed.ttft_micros.mean),
            round_robin_mean_ttft_micros: has_times.then_some(round_robin.ttft_micros.mean),
            reason_codes: totals::reason_codes(std::slice::from_ref(log)),
            gone_hints: log.gone_hints,
            entries: log.index.entries,
            evictions,
            telling_request: requests().min_by_key(|at| Reverse(missed(at))),
            slowest_request: requests()
                .min_by_key(|at| Reverse(outcome.fates[*at].ttft_micros))
                .filter(|_| has_times),
        }
    }

    /// `cliff` is that of the Replay's own.
    pub(crate) fn tenants(
        &self,
        routed: &Summary,
        baselines: &[(Baseline, Summary)],
        cliff: Option<&Cliff>,
    ) -> Vec<TenantAnalysis> {
        let of_tenant = |(name, requests): (&String, Vec<usize>)| {
            let of = |summary: &Summary| summary.tenants.as_ref()?.get(name).copied();
            let its =
                |(baseline, summary): &(_, _)| Some(BaselineTotals::new(*baseline, of(summary)?));
            let (routed, baselines) = (
                of(routed)?,
                baselines.iter().filter_map(its).collect::<Vec<_>>(),
            );
            Some(TenantAnalysis {
                tenant: name.clone(),
                verdict: self.verdict(
                    Some(name),
                    &routed,
                    &baselines,
                    Stretch::Trace(cliff.filter(|_| *name == self.setup.tenant)),
                ),
                routed,
                round_robin: baselines.first()?.totals,
                baselines,
                ideal_reused_tokens: self.ideal_tokens(requests.into_iter()),
            })
        };
        let all = self.served_by_tenant().into_iter().flatten();
        all.filter_map(of_tenant).collect()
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
