//! What is measured of one run, added up: small enough to keep by the hundred and to send between
//! workers.

use std::collections::BTreeMap;

use cpol_server::lookup::ReasonCode;
use cpol_sim::Outcome;
use cpol_syntax::diagnostic::Diagnostic;
use serde::{Deserialize, Serialize};

use super::load::labels;
use crate::Plan;
use crate::report::{Cliff, Condition, Milestone, Sizing, Summary, TenantSummary};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Digest {
    pub summary: Summary,
    /// Of the Replay's tenant.
    pub own: TenantSummary,
    /// Its figures on the way there, which end with those.
    pub course: Vec<Milestone>,
    pub cliff: Option<Cliff>,
    pub causes: Causes,
    pub imbalance: f64,
    pub idle: Vec<String>,
    pub overloaded: Vec<String>,
    pub gone_hints: u64,
    pub sizing: Sizing,
    /// As if round-robin overloaded no replica.
    pub(super) warnings: Vec<Diagnostic>,
}

/// What lies behind the totals of the Replay's tenant.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Causes {
    /// Requests whose answer was `PREFIX_MATCH`.
    pub matches: u64,
    pub affinity_hints: u64,
    /// As [`crate::report::Analysis::best_replica_lost_at`].
    pub lost_at: BTreeMap<String, u64>,
    /// From arrival to admission.
    pub mean_wait_micros: u64,
    /// The share of the routings that the busiest replica got.
    pub busiest_share: f64,
    /// The median, over replicas and periods, of the most unfinished requests.
    pub usual_peak: u32,
}

impl Plan {
    pub(crate) fn digest(&self, outcome: &Outcome) -> Digest {
        let own = self.own_tenant();
        let requests = self.sim().served().filter(|(_, it)| Some(it.tenant) == own);
        let requests: Vec<usize> = requests.map(|(at, _)| at).collect();
        let loads = self.replica_loads(outcome);
        Digest {
            summary: self.summary(outcome),
            own: self.totals(outcome, requests.iter().copied()),
            course: self.course(outcome),
            cliff: self.cliff(outcome),
            causes: own.map_or_else(Causes::default, |own| causes(outcome, own, &requests)),
            imbalance: self.imbalance(outcome),
            idle: labels(&loads, Condition::Idle),
            overloaded: labels(&loads, Condition::Overloaded),
            gone_hints: outcome.gone_hints(),
            sizing: self.sizing(outcome),
            warnings: self.own_warnings(outcome, &loads),
        }
    }
}

fn causes(outcome: &Outcome, tenant: usize, requests: &[usize]) -> Causes {
    let fates = || requests.iter().map(|at| &outcome.fates[*at]);
    let answered = |code| fates().filter(|fate| fate.code == Some(code)).count() as u64;
    let waited: u128 = fates().map(|fate| u128::from(fate.wait_micros)).sum();
    let logs = &outcome.replicas[tenant];
    let routings = || logs.iter().map(|log| log.routed.iter().sum::<u32>());
    let peaks = logs.iter().flat_map(|log| &log.peak_unfinished).flatten();
    let mut peaks: Vec<u32> = peaks.copied().collect();
    peaks.sort_unstable();
    Causes {
        matches: answered(ReasonCode::PrefixMatch),
        affinity_hints: answered(ReasonCode::AffinityHint),
        lost_at: super::totals::lost_at(fates()),
        mean_wait_micros: (waited / requests.len().max(1) as u128) as u64,
        busiest_share: f64::from(routings().max().unwrap_or(0))
            / f64::from(routings().sum::<u32>().max(1)),
        usual_peak: peaks.get(peaks.len() / 2).copied().unwrap_or(0),
    }
}
