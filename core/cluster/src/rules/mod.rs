//! Which evidence makes which finding.

mod blame;
mod falls;
mod found;
mod index;
mod scene;
mod traffic;

use found::Found;
pub(crate) use found::percent;

use crate::cluster::{Cluster, Listing};
use crate::history::Server;
use crate::report::Finding;

/// Of one server. A gateway may send any name.
const MOST_MODELS: usize = 100;
/// Of each code. Each has its case made and run.
const MOST_OF_SERVERS: usize = 40;

fn of_server<'a>(cluster: &'a Cluster, server: &'a Server) -> Vec<Found<'a>> {
    let lookups = server.answers(None, |_| true);
    let scenes = blame::scenes(cluster, server, &lookups);
    let restart = scenes
        .iter()
        .find_map(scene::Scene::restart)
        .or(server.restarts.last());
    let models = server.models().into_iter().take(MOST_MODELS);
    let mut all: Vec<_> = models
        .filter_map(|it| traffic::without_hints(cluster, server, it))
        .collect();
    all.extend(index::at_cap(cluster, Some(server)));
    all.extend(index::at_quota(cluster, Some(server)));
    all.extend(traffic::wrong_keys(cluster, server));
    all.extend(traffic::timeouts(cluster, server));
    all.extend(restart.map(|it| traffic::restarted(cluster, server, it)));
    for scene in &scenes {
        blame::account_for(cluster, scene, &mut all);
    }
    all
}

/// The worst first, each with the step in which it began.
pub(crate) fn findings(cluster: &Cluster) -> Vec<(Finding, Option<usize>)> {
    let mut all: Vec<_> = cluster
        .servers
        .iter()
        .flat_map(|it| of_server(cluster, it))
        .collect();
    let mut counts = std::collections::BTreeMap::new();
    all.retain(|it| {
        *counts
            .entry(it.effect.code())
            .and_modify(|it| *it += 1)
            .or_insert(1)
            <= MOST_OF_SERVERS
    });
    if cluster.servers.is_empty() {
        all.extend(index::at_cap(cluster, None));
        all.extend(index::at_quota(cluster, None));
    }
    all.extend(index::starved_replicas(cluster));
    all.extend(index::dead_replicas(cluster));
    all.extend(index::unused_policies(cluster));
    all.sort_by_key(|it| it.effect.code());
    let made = |it: Found| {
        let step = it.context.step;
        (it.reconstructed(cluster), step)
    };
    all.into_iter().map(made).collect()
}

/// So that no findings is not taken for a clean bill of health where there was nothing to judge.
pub(crate) fn gaps(cluster: &Cluster) -> Vec<String> {
    let listing = cluster.index.as_ref().map(|index| index.listing);
    let servers = || cluster.servers.iter();
    let is_idle = |it: &Server| it.answers(None, |_| true).over(&it.judged()) == 0;
    let gaps = [
        (
            cluster.servers.is_empty(),
            "Lookups, evictions and restarts: add a history from Prometheus, or two scrapes of \
             /metrics some minutes apart.",
        ),
        (
            servers().map(|it| it.points.len()).max() == Some(1),
            "A fall or a restart: add a history from Prometheus, or a later scrape. One has only \
             totals since the server started.",
        ),
        (
            servers().any(|it| it.is_cut_short),
            "The end of the history: a counter stops early though the server did not restart, so \
             a file is cut off or filtered.",
        ),
        (
            servers().any(|it| it.has_only_lookups),
            "Evictions and entries: the files have only lookups. Add the server's other series.",
        ),
        (
            !cluster.servers.is_empty() && servers().all(is_idle),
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
