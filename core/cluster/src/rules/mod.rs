//! Which evidence makes which finding.

mod index;
mod traffic;

use std::collections::BTreeMap;

use cpol_syntax::words::{quoted, trim_zeros};

use crate::cluster::{Cluster, Listing};
use crate::reconstruct::{self, Effect};
use crate::report::{Finding, FindingCode};

const MOST_NAMED: usize = 4;

/// The worst first.
pub(crate) fn findings(cluster: &Cluster) -> Vec<Finding> {
    let mut all = Vec::new();
    all.extend(traffic::ttl_cliff(cluster));
    all.extend(index::at_cap(cluster));
    all.extend(index::at_quota(cluster));
    all.extend(traffic::wrong_keys(cluster));
    all.extend(traffic::timeouts(cluster));
    all.extend(traffic::server_restarted(cluster));
    all.extend(index::starved_replicas(cluster));
    all.extend(index::dead_replicas(cluster));
    all.extend(index::unused_policies(cluster));
    all.into_iter()
        .map(|it| it.reconstructed(cluster))
        .collect()
}

/// So that no findings is not taken for a clean bill of health where there was nothing to judge.
pub(crate) fn gaps(cluster: &Cluster) -> Vec<String> {
    let listing = cluster.index.as_ref().map(|index| index.listing);
    let is_idle = cluster.intervals.iter().all(|it| it.counts.total() == 0);
    let gaps = [
        (
            cluster.scrapes == 0,
            "Lookups, evictions and restarts: add two scrapes of /metrics, some minutes apart.",
        ),
        (
            cluster.scrapes == 1,
            "A TTL cliff or a restart: add a later scrape. One has only totals since the \
             server started.",
        ),
        (
            cluster.scrapes > 0 && is_idle,
            "Answers: the scrapes count no lookup in the time that they cover. Check that the \
             gateway asks this server.",
        ),
        (
            listing != Some(Listing::Snapshot),
            "Starved and dead replicas: only a /snapshot has each replica's entries.",
        ),
        (
            cluster.tenants().is_none(),
            "Unused policies, and your pods' names and load: add the CacheIndex.",
        ),
        (
            cluster.store.policies().next().is_none(),
            "Your policy: add its manifest. Without one, the cases run under the defaults.",
        ),
    ];
    let open = gaps.into_iter().filter(|(is_open, _)| *is_open);
    open.map(|(_, gap)| gap.to_owned()).collect()
}

/// A finding before its case is made.
struct Found<'a> {
    effect: Effect<'a>,
    /// Whose policy and pods the case has.
    tenant: &'a str,
    message: String,
    evidence: Vec<(&'static str, u64)>,
    help: String,
    caveat: &'static str,
}

impl Found<'_> {
    fn reconstructed(self, cluster: &Cluster) -> Finding {
        let (code, tenant, replicas) = match &self.effect {
            Effect::Expiry => (FindingCode::TtlCliff, None, &[][..]),
            Effect::Cap => (FindingCode::AtCap, None, &[][..]),
            Effect::Quota => (FindingCode::AtQuota, Some(self.tenant), &[][..]),
            Effect::WrongKey { .. } => (FindingCode::WrongKeys, None, &[][..]),
            Effect::Timeout => (FindingCode::Timeouts, None, &[][..]),
            Effect::Restart => (FindingCode::ServerRestarted, None, &[][..]),
            Effect::Starved(pods) => (FindingCode::StarvedReplica, Some(self.tenant), &pods[..]),
            Effect::Dead(pods) => (FindingCode::DeadReplica, Some(self.tenant), &pods[..]),
            Effect::Ungoverned(policy) => {
                (FindingCode::PolicyUnused, Some(&*policy.namespace), &[][..])
            }
        };
        let evidence = self
            .evidence
            .iter()
            .map(|(name, count)| ((*name).to_owned(), *count));
        Finding {
            code,
            message: self.message,
            evidence: evidence.collect::<BTreeMap<_, _>>(),
            help: self.help,
            caveat: self.caveat.to_owned(),
            tenant: tenant.map(str::to_owned),
            replicas: replicas.iter().map(|pod| pod.id.clone()).collect(),
            reconstruction: reconstruct::reconstruction(cluster, self.tenant, &self.effect),
        }
    }
}

fn percent(part: u64, whole: u64) -> String {
    let share = 100.0 * part as f64 / whole.max(1) as f64;
    let decimals = if share < 10.0 { 2 } else { 1 };
    format!("{}%", trim_zeros(&format!("{share:.decimals$}")))
}

/// `` `a`, `b` and 3 more ``
fn listed<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    let more = names.len().saturating_sub(MOST_NAMED);
    let mut names: Vec<String> = names.take(MOST_NAMED).map(quoted).collect();
    names.extend((more > 0).then(|| format!("{more} more")));
    let last = names.pop().unwrap_or_default();
    if names.is_empty() {
        last
    } else {
        format!("{} and {last}", names.join(", "))
    }
}
