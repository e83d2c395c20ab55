//! Adds up what became of the requests.

use std::collections::BTreeMap;

use cpol_server::lookup::ReasonCode;
use cpol_sim::{Fate, Outcome, PeriodLog, Traffic};

use crate::Plan;
use crate::report::{Summary, TenantSummary, Ttft};

fn ttft(mut micros: Vec<u64>) -> Ttft {
    micros.sort_unstable();
    let at = |percent: usize| {
        micros
            .get((percent * micros.len()).div_ceil(100).saturating_sub(1))
            .copied()
            .unwrap_or(0)
    };
    let sum: u128 = micros.iter().copied().map(u128::from).sum();
    Ttft {
        mean: (sum / micros.len().max(1) as u128) as u64,
        p50: at(50),
        p90: at(90),
        p99: at(99),
        max: at(100),
    }
}

pub(super) fn reason_codes(periods: &[PeriodLog]) -> BTreeMap<String, u64> {
    let count = |code: &ReasonCode| {
        (
            code.to_string(),
            periods
                .iter()
                .map(|period| period.codes[*code as usize])
                .sum(),
        )
    };
    ReasonCode::ALL
        .iter()
        .map(count)
        .filter(|(_, count)| *count > 0)
        .collect()
}

pub(super) fn lost_at<'a>(fates: impl Iterator<Item = &'a Fate>) -> BTreeMap<String, u64> {
    let mut counts = BTreeMap::new();
    for (_, loss) in fates.filter_map(|fate| fate.missed) {
        *counts.entry(loss.as_str().to_owned()).or_default() += 1;
    }
    counts
}

impl Plan {
    pub(crate) fn totals(
        &self,
        outcome: &Outcome,
        requests: impl Iterator<Item = usize>,
    ) -> TenantSummary {
        let (mut totals, mut times) = (TenantSummary::default(), Vec::new());
        for request in requests {
            let fate = &outcome.fates[request];
            totals.requests += 1;
            totals.input_tokens += u64::from(self.schedule.request(request).input_tokens);
            totals.reused_tokens += u64::from(fate.reused_tokens);
            totals.loaded_tokens += u64::from(fate.loaded_tokens);
            times.push(fate.ttft_micros);
        }
        TenantSummary {
            ttft_micros: ttft(times),
            ..totals
        }
    }

    /// Over every tenant.
    pub(crate) fn grand_totals(&self, outcome: &Outcome) -> TenantSummary {
        self.totals(outcome, self.sim().served().map(|(at, _)| at))
    }

    /// If there are several tenants, each one that has requests served, with their numbers.
    pub(super) fn served_by_tenant(&self) -> Option<Vec<(&String, Vec<usize>)>> {
        (self.schedule.tenants.len() > 1).then(|| {
            let mut all: Vec<_> = self
                .schedule
                .tenants
                .iter()
                .map(|name| (name, Vec::new()))
                .collect();
            for (at, request) in self.sim().served() {
                all[request.tenant].1.push(at);
            }
            all.retain(|(_, requests)| !requests.is_empty());
            all
        })
    }

    pub(super) fn routings_by_replica(&self, outcome: &Outcome) -> BTreeMap<String, u64> {
        let mut routings = BTreeMap::new();
        for (log, name) in outcome
            .replicas
            .iter()
            .flat_map(|logs| logs.iter().zip(&self.roster.names))
            .filter(|(log, _)| log.peak_unfinished.iter().any(Option::is_some))
        {
            *routings.entry(name.clone()).or_default() +=
                log.routed.iter().copied().map(u64::from).sum::<u64>();
        }
        routings
    }

    pub fn summary(&self, outcome: &Outcome) -> Summary {
        let totals = self.grand_totals(outcome);
        let of_tenant = |(name, requests): (&String, Vec<usize>)| {
            (name.clone(), self.totals(outcome, requests.into_iter()))
        };
        Summary {
            requests: totals.requests,
            refused: Some(
                (self.schedule.count() - self.shortcut.first_counted) as u64 - totals.requests,
            ),
            input_tokens: totals.input_tokens,
            reused_tokens: totals.reused_tokens,
            loaded_tokens: Some(totals.loaded_tokens),
            ttft_micros: Some(totals.ttft_micros),
            preemptions: Some(outcome.preemptions),
            reason_codes: reason_codes(&outcome.periods),
            requests_by_replica: self.routings_by_replica(outcome),
            peak_entries: outcome.peak_entries,
            index: outcome.index(),
            tenants: self
                .served_by_tenant()
                .map(|all| all.into_iter().map(of_tenant).collect()),
        }
    }
}
