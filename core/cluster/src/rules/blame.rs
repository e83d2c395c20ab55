//! Gives each fall to the finding that accounts for it, or else makes it one.

use std::cmp::Reverse;

use cpol_syntax::words::{counted, quoted};

use super::falls;
use super::found::Found;
use super::scene::Scene;
use crate::cluster::Cluster;
use crate::history::Server;
use crate::history::tally::Tally;
use crate::reconstruct::Effect;
use crate::report::FindingCode as Code;

const MOST_FALLS: usize = 10;

/// The costliest first.
pub(super) fn scenes<'a>(
    cluster: &'a Cluster,
    server: &'a Server,
    lookups: &'a Tally,
) -> Vec<Scene<'a>> {
    let mut all: Vec<_> = server
        .lookups
        .keys()
        .flat_map(|model| falls::of(server, model))
        .collect();
    all.sort_by_key(|it| (it.is_daily, Reverse(it.lost_matches())));
    all.into_iter()
        .take(MOST_FALLS)
        .map(|fall| Scene::new(cluster, server, lookups, fall))
        .collect()
}

pub(super) fn account_for<'a>(cluster: &'a Cluster, scene: &Scene, all: &mut Vec<Found<'a>>) {
    for cause in scene.causes() {
        if cause == Code::TtlCliff {
            return all.push(ttl_cliff(cluster, scene));
        }
        if let Some(found) = all.iter_mut().find(|it| it.effect.code() == cause) {
            // A costlier fall may have been given to it.
            if found.context.changes.is_empty() {
                let exact = found
                    .context
                    .at
                    .take()
                    .filter(|_| cause == Code::ServerRestarted);
                found.message = format!("{} {}", scene.sentence(cause), found.message);
                found.context = scene.context(cause);
                found.context.at = exact.or(found.context.at.take());
            }
            return;
        }
    }
    all.extend((!scene.fall.is_daily).then(|| hit_rate_fell(cluster, scene)));
}

fn ttl_cliff<'a>(cluster: &'a Cluster, scene: &Scene) -> Found<'a> {
    let tenant = cluster.main_tenant();
    let evicted = scene.server.ttl_evictions.over(&scene.fall.after.steps);
    let is_set = cluster.store.policies_in(tenant).next().is_some();
    Found {
        effect: Effect::Expiry,
        tenant,
        message: format!(
            "{} The TTL evicted {} meanwhile.",
            scene.sentence(Code::TtlCliff),
            counted(evicted, "entry")
        ),
        evidence: scene.evidence(),
        help: format!(
            "Reuse does not renew an entry, so a shared first block expires while it is hottest. \
             What lasts is to have reused blocks reported: on a vLLM after 0.25.1, the gateway \
             sends `vllm_xargs: {{kv_cache_report_mode: full}}`. A longer `evictionTTL`, which {} \
             {} for {}, only postpones the cliff, unless the pods restart sooner.",
            if is_set { "is" } else { "by default is" },
            cluster.store.rules_of(tenant).policy.ttl,
            quoted(tenant)
        ),
        caveat: "Which blocks expired, or whose: lookups have no tenant label. A change of \
                 prompts or of policy at the same time would look alike.",
        context: scene.context(Code::TtlCliff),
    }
}

fn hit_rate_fell<'a>(cluster: &'a Cluster, scene: &Scene) -> Found<'a> {
    let (lost_reuse, mut context) = (scene.pods_lost_reuse(), scene.context(Code::HitRateFell));
    let is_evicting = [&scene.server.ttl_evictions, &scene.server.cap_evictions]
        .iter()
        .any(|it| scene.each_lookup(it)[1].part > 0);
    let candidates = [
        (
            lost_reuse != Some(false),
            "The prompts changed, or who sends them. Run `cpol prompts` on the gateway's log from \
             either side of the fall, and look for a new breaker.",
        ),
        (
            true,
            "The policy changed. `kubectl get cachepolicies -A -o yaml --show-managed-fields` has \
             the time of each change.",
        ),
        (
            true,
            "Pods were replaced, or their KV events stopped. Add a /snapshot, which has each \
             replica's entries and last update.",
        ),
        (
            is_evicting || scene.server.has_only_lookups,
            "A hot first block was evicted, unnoticed among the others. `cpol replay` on the log \
             names that block's fate.",
        ),
    ];
    context.candidates = candidates
        .iter()
        .filter(|it| it.0)
        .map(|it| it.1.to_owned())
        .collect();
    let advice = match lost_reuse {
        _ if scene.fall.is_from_totals() => {
            "Get a history from Prometheus that starts earlier, to see when it fell and what else \
             changed then."
        }
        None => {
            "Add vLLM's `prefix_cache_hits` and `prefix_cache_queries`, which tell whether the \
             pods lost reuse or only the index did."
        }
        Some(true) => "The pods lost reuse too, so look at the prompts first.",
        Some(false) => {
            "The pods kept their reuse, so the prompts are as they were: look at the index."
        }
    };
    Found {
        effect: Effect::OtherPrompts,
        tenant: cluster.main_tenant(),
        message: scene.sentence(Code::HitRateFell),
        evidence: scene.evidence(),
        help: format!("These files name no cause, so change nothing yet. {advice}"),
        caveat: "Which of the candidates it was.",
        context,
    }
}
