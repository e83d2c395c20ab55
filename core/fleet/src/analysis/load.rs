//! Each replica's load, and which were idle or overloaded.

use cpol_sim::{Outcome, ReplicaLog};

use crate::Plan;
use crate::report::{Condition, ReplicaLoad};

pub(super) const LONG_WAIT_SECONDS: u64 = 10;
/// With fewer routings due to it, a replica may get none by chance.
const LEAST_SHARE_TO_JUDGE: f64 = 2.0;

#[derive(Clone, Copy, Default)]
struct Waits {
    count: u64,
    long: u64,
    micros: u128,
}

impl Plan {
    pub(super) fn replica_loads(&self, outcome: &Outcome) -> Vec<ReplicaLoad> {
        let mut waits: Vec<Vec<Waits>> = outcome
            .replicas
            .iter()
            .map(|logs| vec![Waits::default(); logs.len()])
            .collect();
        for (at, request) in self.sim().served() {
            let fate = &outcome.fates[at];
            let waits = &mut waits[request.tenant][fate.replica as usize];
            waits.count += 1;
            waits.long += u64::from(fate.wait_micros > LONG_WAIT_SECONDS * 1_000_000);
            waits.micros += u128::from(fate.wait_micros);
        }
        let mut loads = Vec::new();
        for (tenant, logs) in outcome.replicas.iter().enumerate() {
            for (replica, log) in logs.iter().enumerate() {
                let (waits, requests) = (
                    waits[tenant][replica],
                    log.routed.iter().copied().map(u64::from).sum(),
                );
                loads.push(ReplicaLoad {
                    tenant: self.schedule.tenants[tenant].clone(),
                    replica_id: self.roster.names[replica].clone(),
                    label: self.label((tenant, replica)),
                    condition: self.condition(log, requests, waits),
                    requests,
                    mean_wait_micros: waits
                        .micros
                        .checked_div(waits.count.into())
                        .map(|mean| mean as u64),
                    routed: log.routed.clone(),
                    peak_unfinished: log.peak_unfinished.clone(),
                });
            }
        }
        loads
    }

    fn condition(&self, log: &ReplicaLog, requests: u64, waits: Waits) -> Condition {
        let peak = log
            .peak_unfinished
            .iter()
            .flatten()
            .copied()
            .max()
            .unwrap_or(0);
        let is_saturated = u64::from(peak) >= self.setup.fleet.max_concurrency;
        if is_saturated || (waits.long > 0 && 10 * waits.long >= waits.count) {
            Condition::Overloaded
        } else if log.even_share >= LEAST_SHARE_TO_JUDGE
            && (requests as f64) < log.even_share / 10.0
        {
            Condition::Idle
        } else {
            Condition::Normal
        }
    }
}

pub(super) fn labels(loads: &[ReplicaLoad], condition: Condition) -> Vec<String> {
    let such = loads.iter().filter(|load| load.condition == condition);
    such.map(|load| load.label.clone()).collect()
}
