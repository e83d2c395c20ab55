//! Findings from what the index holds.

use std::collections::BTreeSet;

use cpol_base::clock::Duration;
use cpol_input::manifest::Object;
use cpol_server::Settings;
use cpol_syntax::words::{counted, grouped, nearest, quoted};

use super::found::{Context, Found, listed, percent};
use crate::cluster::{Cluster, Listing, Pod, Tenant};
use crate::history::Server;
use crate::history::tally::{Tally, sum};
use crate::reconstruct::Effect;

const LONGEST_SILENCE: Duration = Duration::seconds(120);

/// How many there were, when in words, and since when.
fn evictions(
    server: Option<&Server>,
    pick: impl Fn(&Server) -> Option<&Tally>,
) -> (u64, String, Context) {
    let Some((server, tally)) = server.and_then(|it| Some((it, pick(it)?))) else {
        return Default::default();
    };
    let steps = server.judged();
    let first = tally
        .within(&(0..steps.end))
        .next()
        .map(|it| it.0)
        .filter(|it| *it > 0);
    (
        tally.over(&steps),
        server.during(&(first.unwrap_or(steps.start)..steps.end)),
        Context::from(server, first),
    )
}

/// The most that the cap counted in any export, and whether that is exact. Only a snapshot has the
/// count; every prefix has at least one entry.
fn entries(cluster: &Cluster, server: Option<&Server>) -> (u64, bool) {
    let points = server
        .iter()
        .flat_map(|it| it.prefixes.within(&it.judged()));
    let scraped = points.map(|it| it.1).max().unwrap_or(0);
    // A listing does not say which server it is of.
    if !cluster.is_first(server) {
        return (scraped, false);
    }
    let snapshot = (cluster.index.as_ref()).filter(|index| index.listing == Listing::Snapshot);
    let exact = snapshot.map(|index| {
        let pods = index.tenants.values().flat_map(|tenant| &tenant.pods);
        sum(pods.filter_map(|pod| pod.entries)).max(index.prefixes)
    });
    let of_backends = sum(cluster.backends.values().map(|backend| backend.entries));
    let least = cluster.most_listed_prefixes.max(scraped).max(of_backends);
    match exact {
        Some(exact) if exact >= least => (exact, true),
        _ => (least, false),
    }
}

pub(super) fn at_cap<'a>(cluster: &'a Cluster, server: Option<&Server>) -> Option<Found<'a>> {
    let cap = Settings::default().max_entries;
    let (evicted, when, context) = evictions(server, |it| Some(&it.cap_evictions));
    let (entries, is_exact) = entries(cluster, server);
    let (mut signs, mut evidence) = (Vec::new(), vec![("cap", cap)]);
    if evicted > 0 {
        signs.push(format!(
            "the cap evicted {} {}",
            counted(evicted, "entry"),
            when
        ));
        evidence.push(("capEvictions", evicted));
    }
    if entries >= cap - cap / 20 {
        let (least, share) = (
            if is_exact { "" } else { "at least " },
            percent(entries, cap),
        );
        signs.push(format!("it holds {least}{} ({share})", grouped(entries)));
    }
    if entries > 0 {
        evidence.push((
            if is_exact {
                "entries"
            } else {
                "entriesAtLeast"
            },
            entries,
        ));
    }
    (!signs.is_empty()).then(|| Found {
        effect: Effect::Cap,
        tenant: cluster.main_tenant(),
        message: format!(
            "The index is at or near its cap of {}: {}.",
            counted(cap, "entry"),
            signs.join(", and ")
        ),
        evidence,
        help: "The cap is a constant of the server, and a longer TTL does nothing past it. \
            `eviction: LFU` only postpones the loss, until entries that were used once fill the \
            index. Have reused blocks reported with `kv_cache_report_mode: full`, give a large \
            tenant a quota, or keep fewer entries with larger blocks or the `EventsOnly` mode."
            .to_owned(),
        caveat: "Whose entries go: all tenants share the cap, and its evictions have no tenant \
                 label. A server that was rebuilt may have another cap.",
        context,
    })
}

pub(super) fn at_quota<'a>(cluster: &'a Cluster, server: Option<&'a Server>) -> Vec<Found<'a>> {
    let mut tenants: BTreeSet<&str> = cluster
        .store
        .quotas()
        .map(|it| it.governed_tenant())
        .collect();
    tenants.extend(
        server
            .iter()
            .flat_map(|it| it.quota_evictions.keys())
            .map(String::as_str),
    );
    let of_tenant = |tenant: &'a str| {
        let (evicted, when, context) = evictions(server, |it| it.quota_evictions.get(tenant));
        let quota = cluster.store.rules_of(tenant).quota;
        let listed = cluster.tenants().and_then(|all| all.get(tenant)?.prefixes);
        let held = listed
            .max(cluster.tenant_prefixes.get(tenant).copied())
            .filter(|_| cluster.is_first(server));
        let (mut signs, mut evidence) = (Vec::new(), Vec::new());
        if let Some((held, _)) = held.zip(quota).filter(|(held, quota)| held >= quota) {
            signs.push(format!("it holds {}", counted(held, "prefix")));
        }
        if evicted > 0 {
            signs.push(format!(
                "the quota evicted {} {}",
                counted(evicted, "prefix"),
                when
            ));
            evidence.push(("quotaEvictions", evicted));
        }
        evidence.extend(quota.map(|quota| ("quota", quota)));
        evidence.extend(held.map(|held| ("prefixes", held)));
        let size = quota.map_or(String::new(), |quota| format!(" of {}", grouped(quota)));
        let message = format!(
            "{} is at its quota{size}: {}.",
            quoted(tenant),
            signs.join(", and ")
        );
        (!signs.is_empty()).then(|| Found {
            effect: Effect::Quota,
            tenant,
            message,
            evidence,
            help: "A quota evicts the oldest prefixes, however hot, and a chain cannot match \
                   without its first block. Raise `quota.maxIndexEntries` in the CacheTenant, \
                   whose status says `WithinBudget` even now."
                .to_owned(),
            caveat: "How large a quota the tenant needs. A replay of its traffic can tell.",
            context,
        })
    };
    tenants.into_iter().filter_map(of_tenant).collect()
}

/// Each tenant that has such pods, with them.
fn pods_that(
    cluster: &Cluster,
    is_wanted: fn(&Pod) -> bool,
) -> impl Iterator<Item = (&str, &Tenant, Vec<&Pod>)> {
    let tenants = cluster.tenants().into_iter().flatten();
    tenants.filter_map(move |(id, tenant)| {
        let pods: Vec<&Pod> = tenant.pods.iter().filter(|pod| is_wanted(pod)).collect();
        (!pods.is_empty()).then_some((&**id, tenant, pods))
    })
}

fn names_have(pods: &[&Pod], tenant: &str) -> String {
    let verb = if pods.len() == 1 { "has" } else { "have" };
    format!(
        "In {}, {} {verb}",
        quoted(tenant),
        listed(pods.iter().map(|pod| &*pod.id))
    )
}

pub(super) fn starved_replicas(cluster: &Cluster) -> impl Iterator<Item = Found<'_>> {
    let is_empty = |pod: &Pod| pod.load.is_some() && pod.entries == Some(0);
    pods_that(cluster, is_empty).filter_map(|(id, tenant, pods)| {
        let others = sum(tenant.pods.iter().filter_map(|pod| pod.entries));
        (others > 0).then(|| Found {
            message: format!(
                "{} stats and no entries, while the rest of the fleet holds {}.",
                names_have(&pods, id),
                grouped(others)
            ),
            evidence: vec![
                ("starvedReplicas", pods.len() as u64),
                ("replicas", tenant.pods.len() as u64),
                ("othersEntries", others),
            ],
            effect: Effect::Starved(pods),
            tenant: id,
            help: "The server offers only replicas that have entries, so one that has none gets \
                   no traffic to earn any. Have the gateway warm new pods, or set \
                   `affinityRouting: Disabled` so that it spreads the misses itself."
                .to_owned(),
            caveat: "Whether the pod gets no requests, has only just started, or serves them \
                     and sends no KV events. `inferencecache doctor` checks the wiring.",
            context: Context::default(),
        })
    })
}

pub(super) fn dead_replicas(cluster: &Cluster) -> impl Iterator<Item = Found<'_>> {
    let is_silent =
        |pod: &Pod| pod.load.is_some() && pod.entries > Some(0) && pod.lag > LONGEST_SILENCE;
    pods_that(cluster, is_silent).map(|(id, _, pods)| {
        let entries = sum(pods.iter().filter_map(|pod| pod.entries));
        let lag = pods.iter().map(|pod| pod.lag).max().unwrap_or_default();
        let seconds = lag
            .0
            .cast_unsigned()
            .div_ceil(Duration::SECOND.0.cast_unsigned());
        Found {
            message: format!(
                "{} {} on offer, but sent no stats for {}{} while others did.",
                names_have(&pods, id),
                counted(entries, "entry"),
                if pods.len() == 1 { "" } else { "up to " },
                Duration::seconds(seconds.min(9_000_000_000) as i64)
            ),
            evidence: vec![
                ("deadReplicas", pods.len() as u64),
                ("entries", entries),
                ("secondsBehind", seconds),
            ],
            effect: Effect::Dead(pods),
            tenant: id,
            help: format!(
                "A pod that is deleted clears nothing, so it is offered until its entries are {} \
                 old. Have the gateway pass over pods that are not ready, or shorten \
                 `evictionTTL`.",
                cluster.store.rules_of(id).policy.ttl
            ),
            caveat: "Whether the pod is gone, or only its stats have stopped. `kubectl get \
             pod` can tell.",
            context: Context::default(),
        }
    })
}

pub(super) fn unused_policies(cluster: &Cluster) -> Vec<Found<'_>> {
    let Some(tenants) = cluster.tenants() else {
        return Vec::new();
    };
    let store = &cluster.store;
    let is_in_force = |it: &Object| {
        store
            .policies_in(&it.namespace)
            .next()
            .is_some_and(|first| first.name == it.name)
    };
    let unused = store
        .policies()
        .filter(|it| !tenants.contains_key(&it.namespace) && is_in_force(it));
    let names = || tenants.keys().map(String::as_str);
    let main = if tenants.is_empty() {
        "another-tenant"
    } else {
        cluster.main_tenant()
    };
    let found = unused.map(|policy| {
        let meant = nearest(&policy.namespace, names());
        let has = if tenants.is_empty() {
            "the index is empty".to_owned()
        } else {
            format!("the index has only {}", listed(names()))
        };
        let advice = meant.map_or(
            "Move it to the namespace that the gateway sends".to_owned(),
            |it| format!("If it is meant for {}, move it there", quoted(it)),
        );
        Found {
            effect: Effect::Ungoverned(policy),
            tenant: meant.unwrap_or(main),
            message: format!(
                "The CachePolicy `{}/{}` governs none of the index's tenants: {has}.",
                policy.namespace, policy.name
            ),
            evidence: vec![("tenants", tenants.len() as u64), ("prefixes", 0)],
            help: format!("A policy applies only where `tenantId` equals its namespace. {advice}."),
            caveat: "Whether that tenant is only idle: one whose entries and stats have all \
                     expired is not listed.",
            context: Context::default(),
        }
    });
    found.collect()
}
