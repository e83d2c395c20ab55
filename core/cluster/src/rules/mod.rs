//! Which evidence makes which finding.

mod found;
mod index;
mod traffic;

use crate::cluster::{Cluster, Listing};
use crate::report::Finding;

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
