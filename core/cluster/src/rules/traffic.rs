//! Findings from what scrapes count. Of several intervals, each names its worst.

use cpol_base::clock::Duration;
use cpol_server::lookup::ReasonCode;
use cpol_syntax::words::{counted, grouped, quoted};

use super::found::{Found, percent};
use crate::cluster::Cluster;
use crate::interval::{Counts, Interval};
use crate::reconstruct::Effect;

const UNKNOWN: &str = "UNKNOWN_";

fn share(part: u64, counts: &Counts) -> f64 {
    part as f64 / counts.total().max(1) as f64
}

fn matches(counts: &Counts) -> u64 {
    counts.answered(ReasonCode::PrefixMatch)
}

/// In whole numbers, so that exactly half is not over half.
fn has_halved(before: &Counts, now: &Counts) -> bool {
    let product = |a: u64, b: u64| u128::from(a) * u128::from(b);
    product(matches(now), before.total()).saturating_mul(2) < product(matches(before), now.total())
}

pub(super) fn ttl_cliff(cluster: &Cluster) -> Option<Found<'_>> {
    let mut cliffs = Vec::new();
    for (at, interval) in cluster.intervals.iter().enumerate() {
        let now = &interval.counts;
        if interval.restart.is_none() && now.ttl_evictions > 0 {
            // A long, cold start can hide a fall from the interval before.
            let previous = cluster.intervals[..at].last().map(|it| &it.counts);
            let before = interval
                .before
                .iter()
                .chain(previous)
                .find(|it| has_halved(it, now));
            cliffs.extend(before.map(|before| (before, interval)));
        }
    }
    let loss = |(before, interval): &(&Counts, &Interval)| {
        share(matches(before), before) - share(matches(&interval.counts), &interval.counts)
    };
    let (before, interval) = cliffs
        .into_iter()
        .max_by(|a, b| loss(a).total_cmp(&loss(b)))?;
    let (now, tenant) = (&interval.counts, cluster.main_tenant());
    Some(Found {
        effect: Effect::Expiry,
        tenant,
        message: format!(
            "PREFIX_MATCH fell from {} to {} of lookups {}, while the TTL evicted {}.",
            percent(matches(before), before.total()),
            percent(matches(now), now.total()),
            interval.when,
            counted(now.ttl_evictions, "entry")
        ),
        evidence: vec![
            ("lookupsBefore", before.total()),
            ("prefixMatchesBefore", matches(before)),
            ("lookups", now.total()),
            ("prefixMatches", matches(now)),
            ("ttlEvictions", now.ttl_evictions),
        ],
        help: format!(
            "Reuse does not renew an entry, so a shared first block expires while it is hottest. \
             What lasts is to have reused blocks reported: on a vLLM after 0.25.1, the gateway \
             sends `vllm_xargs: {{kv_cache_report_mode: full}}`. A longer `evictionTTL`, which {} \
             for {}, only postpones the cliff, unless the pods restart sooner.",
            match cluster.store.policies_in(tenant).next() {
                Some(_) => format!("is {}", cluster.store.rules_of(tenant).policy.ttl),
                None => format!(
                    "by default is {}",
                    cluster.store.rules_of(tenant).policy.ttl
                ),
            },
            quoted(tenant)
        ),
        caveat: "Which blocks expired, or whose: lookups have no tenant label. A change of \
                 prompts or of policy at the same time would look alike.",
    })
}

/// The interval in which most of the lookups have such a code, if over 1% do.
fn over_one_percent<'a>(cluster: &'a Cluster, prefix: &str) -> Option<(&'a Interval, u64)> {
    let counted = cluster
        .intervals
        .iter()
        .map(|it| (it, it.counts.starting(prefix)));
    counted
        .filter(|(it, count)| u128::from(*count) * 100 > it.counts.total().into())
        .max_by(|a, b| share(a.1, &a.0.counts).total_cmp(&share(b.1, &b.0.counts)))
}

fn of_lookups(count: u64, interval: &Interval) -> String {
    let total = interval.counts.total();
    let (share, total) = (percent(count, total), counted(total, "lookup"));
    format!("{} of {total} ({share}) {}", grouped(count), interval.when)
}

pub(super) fn wrong_keys(cluster: &Cluster) -> Option<Found<'_>> {
    let (interval, count) = over_one_percent(cluster, UNKNOWN)?;
    let counts = &interval.counts;
    let unknown = counts
        .lookups
        .iter()
        .filter(|((code, _), _)| code.starts_with(UNKNOWN));
    let ((name, model), _) = unknown.max_by_key(|(_, count)| **count)?;
    let code = ReasonCode::from_name(name).unwrap_or(ReasonCode::UnknownTenant);
    let help = match code {
        ReasonCode::UnknownModel => {
            "Make the gateway's `modelId` the CacheBackend's `spec.observation.modelID`, to \
             the letter."
        }
        ReasonCode::UnknownHashScheme => {
            "Make the gateway's `hashScheme` the one that the engines report, such as `vllm`."
        }
        _ => "Make the gateway's `tenantId` the namespace of the engines' pods.",
    };
    Some(Found {
        effect: Effect::WrongKey { code, model },
        tenant: cluster.main_tenant(),
        message: format!(
            "{} asked for a key that the index does not have, most often {} with the model {}.",
            of_lookups(count, interval),
            quoted(name),
            quoted(model)
        ),
        evidence: vec![
            ("lookups", counts.total()),
            ("unknown", count),
            ("unknownTenant", counts.answered(ReasonCode::UnknownTenant)),
            ("unknownModel", counts.answered(ReasonCode::UnknownModel)),
            (
                "unknownHashScheme",
                counts.answered(ReasonCode::UnknownHashScheme),
            ),
        ],
        help: help.to_owned(),
        caveat: "Which tenant or scheme was sent: lookups are labelled by model alone. A right \
                 key gets these answers too, once all its entries have gone.",
    })
}

pub(super) fn timeouts(cluster: &Cluster) -> Option<Found<'_>> {
    let (interval, count) = over_one_percent(cluster, ReasonCode::Timeout.as_str())?;
    let budgets = cluster.store.policies().map(|object| {
        let tenant = object.governed_tenant();
        (cluster.store.rules_of(tenant).policy.timeout, tenant)
    });
    let tightest = budgets
        .filter(|(budget, _)| *budget > Duration::ZERO)
        .filter(|(_, tenant)| {
            cluster
                .tenants()
                .is_none_or(|all| all.contains_key(*tenant))
        })
        .min();
    let help = match tightest {
        Some((budget, tenant)) => format!(
            "Raise or remove `lookupTimeoutMs`, which allows {budget} for {}. If they go on, \
             lengthen the gateway's deadline.",
            quoted(tenant)
        ),
        None => "No policy here sets a `lookupTimeoutMs` for a tenant in use. Lengthen the \
                 gateway's deadline, and check that the server is not short of CPU."
            .to_owned(),
    };
    Some(Found {
        effect: Effect::Timeout,
        tenant: tightest.map_or(cluster.main_tenant(), |(_, tenant)| tenant),
        message: format!(
            "{} timed out, and got no hint.",
            of_lookups(count, interval)
        ),
        evidence: vec![("lookups", interval.counts.total()), ("timeouts", count)],
        help,
        caveat: "Whether the policy's budget or the caller's deadline ran out, or for which \
         tenant.",
    })
}

pub(super) fn server_restarted(cluster: &Cluster) -> Option<Found<'_>> {
    let restarts = || (cluster.intervals.iter()).filter_map(|it| Some((it, it.restart.as_ref()?)));
    let (interval, restart) = restarts().next_back()?;
    let mut evidence = vec![
        ("restarts", restarts().count() as u64),
        ("fallenCounters", restart.fallen_counters),
        (
            "lookupsBefore",
            interval.before.as_ref().map_or(0, Counts::total),
        ),
        ("lookups", interval.counts.total()),
    ];
    let mut signs = Vec::new();
    if restart.fallen_counters > 0 {
        signs.push(format!(
            "{} fell",
            counted(restart.fallen_counters, "counter")
        ));
    }
    if let Some((before, now)) = restart.start_times {
        evidence.extend([
            ("startTimeBefore", before as u64),
            ("startTime", now as u64),
        ]);
        let moved = Duration::seconds((now - before).abs().ceil().min(9e9) as i64);
        signs.push(format!("its start time moved by {moved}"));
    }
    Some(Found {
        effect: Effect::Restart,
        tenant: cluster.main_tenant(),
        message: format!(
            "The server restarted {}, and lost its index: {}.",
            interval.when,
            signs.join(", and ")
        ),
        evidence,
        help: "Engines do not report again what they have cached, so a hot first block stays \
               missing until it is computed anew. Reset the engines' prefix caches one at a time, \
               and look in the server pod's events for the cause, such as its memory limit."
            .to_owned(),
        caveat: "Why or how often it restarted, or what happened from the earlier scrape until \
                 then. Scrapes in the wrong order, or of two server pods, look alike.",
    })
}
