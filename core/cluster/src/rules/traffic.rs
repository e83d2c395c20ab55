//! Findings from a server's answers and restarts. Each names its worst stretch.

use cpol_base::clock::Duration;
use cpol_server::lookup::ReasonCode;
use cpol_syntax::words::{counted, grouped, quoted};

use super::falls::is_brief;
use super::found::{Context, Found, percent};
use crate::cluster::Cluster;
use crate::history::change::{Stretch, joined, stretches};
use crate::history::{Restart, Server, in_rfc3339, in_words};
use crate::reconstruct::Effect;

/// Fewer lookups than this may all miss by chance.
const TELLING_LOOKUPS: u64 = 20;

pub(super) fn is_unknown(code: &str) -> bool {
    code.starts_with("UNKNOWN_")
}

pub(super) fn is_unhinted(code: &str) -> bool {
    [ReasonCode::NoHint, ReasonCode::PolicyRequiresChain]
        .iter()
        .any(|it| it.as_str() == code)
}

/// The stretches in which over so many lookups in a hundred have such a code.
fn over(
    percent: u128,
    server: &Server,
    model: Option<&str>,
    is_wanted: impl Fn(&str) -> bool,
) -> Vec<Stretch> {
    let (part, all) = (
        server.answers(model, is_wanted),
        server.answers(model, |_| true),
    );
    let is_over = |it: &Stretch| u128::from(it.part) * 100 > u128::from(it.whole) * percent;
    let (stretches, _) = stretches(&part, &all, &server.judged());
    let mut found = joined(stretches, |a, b| is_over(a) && is_over(b));
    found.retain(is_over);
    found
}

fn of_lookups(server: &Server, it: &Stretch) -> String {
    let (share, all) = (percent(it.part, it.whole), counted(it.whole, "lookup"));
    format!(
        "{} of {all} ({share}) {}",
        grouped(it.part),
        server.during(&it.steps)
    )
}

/// It has a time only if lookups came before it.
fn beginning(server: &Server, model: Option<&str>, it: &Stretch) -> Context {
    let earlier = server.answers(model, |_| true).over(&(1..it.steps.start));
    Context {
        model: model.map(str::to_owned),
        ..Context::from(server, (earlier > 0).then_some(it.steps.start))
    }
}

pub(super) fn without_hints<'a>(
    cluster: &'a Cluster,
    server: &Server,
    model: &str,
) -> Option<Found<'a>> {
    let all = over(90, server, Some(model), is_unhinted).into_iter();
    // An index is empty for a moment after every restart.
    let lasts = |it: &Stretch| !is_brief(server, &it.steps) || it.steps.end == server.points.len();
    let it = all
        .filter(|it| lasts(it) && it.whole >= TELLING_LOOKUPS)
        .max_by_key(|it| it.part)?;
    let listed = cluster.index.as_ref().map(|_| cluster.most_listed_prefixes);
    let prefixes = server
        .prefixes_after(&it.steps)
        .or(listed)
        .or((!server.has_only_lookups).then_some(0));
    let refused = server
        .answers(Some(model), |it| {
            it == ReasonCode::PolicyRequiresChain.as_str()
        })
        .over(&it.steps);
    let (effect, sign, help, caveat) = if prefixes == Some(0) {
        (
            Effect::Empty,
            "the index has no entries".to_owned(),
            "No engine reports its cache to this server. A default install injects no KV-event \
             subscriber: turn that on, and restart the engines' pods. `inferencecache doctor` \
             checks the wiring.",
            "Whether the subscriber is absent, or cannot reach the engine or the server.",
        )
    } else if refused > it.part / 2 {
        (
            Effect::Unhinted(ReasonCode::PolicyRequiresChain),
            format!("{} are POLICY_REQUIRES_CHAIN", grouped(refused)),
            "The policy has `strategy.requireChain`, and the gateway sends no chain. Have it send \
             `blockHashes` and `blockTokenCounts`, or take that field out.",
            "Which tenant sent them: lookups are labelled by model alone.",
        )
    } else {
        (
            Effect::Unhinted(ReasonCode::NoHint),
            prefixes.map_or(
                "these files do not say whether the index has entries".to_owned(),
                |it| format!("yet the index has {}", counted(it, "prefix")),
            ),
            "Paste one of the gateway's lookups in a Scenario, to see which stage stops it. With \
             `affinityRouting: Disabled` every miss is NO_HINT: check the block size, the hash \
             scheme and the policy's floors.",
            "Whether the lookups miss, are too short for the policy, or lack a key or a prefix.",
        )
    };
    let mut evidence = vec![
        ("lookups", it.whole),
        ("withoutHint", it.part),
        ("requiresChain", refused),
    ];
    evidence.extend(prefixes.map(|it| ("prefixes", it)));
    Some(Found {
        effect,
        tenant: cluster.main_tenant(),
        message: format!("{} got no hint, and {sign}.", of_lookups(server, &it)),
        evidence,
        help: help.to_owned(),
        caveat,
        context: beginning(server, Some(model), &it),
    })
}

pub(super) fn wrong_keys<'a>(cluster: &'a Cluster, server: &'a Server) -> Option<Found<'a>> {
    let it = over(1, server, None, is_unknown)
        .into_iter()
        .max_by_key(|it| it.part)?;
    let answered = |code: ReasonCode| {
        server
            .answers(None, |it| it == code.as_str())
            .over(&it.steps)
    };
    let all = server
        .lookups
        .iter()
        .flat_map(|(model, codes)| codes.iter().map(move |it| (model, it)));
    let unknown = all.filter(|(_, (code, _))| is_unknown(code));
    let (model, (name, _)) = unknown.max_by_key(|(_, (_, tally))| tally.over(&it.steps))?;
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
            of_lookups(server, &it),
            quoted(name),
            quoted(model)
        ),
        evidence: vec![
            ("lookups", it.whole),
            ("unknown", it.part),
            ("unknownTenant", answered(ReasonCode::UnknownTenant)),
            ("unknownModel", answered(ReasonCode::UnknownModel)),
            ("unknownHashScheme", answered(ReasonCode::UnknownHashScheme)),
        ],
        help: help.to_owned(),
        caveat: "Which tenant or scheme was sent: lookups are labelled by model alone. A right \
                 key gets these answers too, once all its entries have gone.",
        context: beginning(server, None, &it),
    })
}

pub(super) fn timeouts<'a>(cluster: &'a Cluster, server: &Server) -> Option<Found<'a>> {
    let all = over(1, server, None, |it| it == ReasonCode::Timeout.as_str());
    let it = all.into_iter().max_by_key(|it| it.part)?;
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
        message: format!("{} timed out, and got no hint.", of_lookups(server, &it)),
        evidence: vec![("lookups", it.whole), ("timeouts", it.part)],
        help,
        caveat: "Whether the policy's budget or the caller's deadline ran out, or for which \
         tenant.",
        context: beginning(server, None, &it),
    })
}

pub(super) fn restarted<'a>(cluster: &'a Cluster, server: &Server, restart: &Restart) -> Found<'a> {
    let (lookups, step) = (server.answers(None, |_| true), restart.step);
    let mut evidence = vec![
        ("restarts", server.restarts.len() as u64),
        ("fallenCounters", restart.fallen_counters),
        ("lookupsBefore", lookups.over(&(0..step))),
        ("lookups", lookups.over(&(step..server.points.len()))),
    ];
    let mut signs = Vec::new();
    if restart.fallen_counters > 0 {
        signs.push(format!(
            "{} fell",
            counted(restart.fallen_counters, "counter")
        ));
    }
    let (mut context, mut when) = (Context::from(server, Some(step)), server.when(step));
    if let Some((before, now)) = restart.start_times {
        evidence.extend([("startTimeBefore", before), ("startTime", now)]);
        let moved = Duration::seconds(now.abs_diff(before).min(9_000_000_000) as i64);
        signs.push(format!("its start time moved by {moved}"));
        let moment = now.min(1 << 40) as i64 * 1000;
        if let Some(at) = in_rfc3339(moment).filter(|_| now > before) {
            (context.at, when) = (Some(at), format!("at {}", in_words(moment)));
        }
    }
    signs.extend(
        signs
            .is_empty()
            .then(|| "another pod took its place".to_owned()),
    );
    let often = match server.restarts.len() {
        1 => String::new(),
        count => format!(" These files have {count} restarts."),
    };
    Found {
        effect: Effect::Restart,
        tenant: cluster.main_tenant(),
        message: format!(
            "The server restarted {when}, and lost its index: {}.{often}",
            signs.join(", and ")
        ),
        context,
        evidence,
        help: "Engines do not report again what they have cached, so a hot first block stays \
               missing until it is computed anew. Reset the engines' prefix caches one at a time, \
               and look in the server pod's events for the cause, such as its memory limit."
            .to_owned(),
        caveat: "Why it restarted. Scrapes in the wrong order, or of two server pods, look alike.",
    }
}
