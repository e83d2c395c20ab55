//! Work that a run is sure to meet, so that too much of it is refused before any is done.

use cpol_base::cost::work;
use cpol_input::scenario::{Action, Form, HeldItem, ReportStep, Scenario, Shorthand};
use cpol_server::Server;
use cpol_server::hash::WireHash;
use cpol_server::message::{EventType, PROBE_TENANT};
use hashbrown::{HashMap, HashSet};

/// Below this [`Scenario::work`], nothing that is foreseen here comes near the limit.
const WORTH_A_LOOK: u64 = 1_000_000;

/// `server` has the scenario's objects in force, and has run nothing.
pub(crate) fn least_work(scenario: &Scenario, server: &Server<WireHash>) -> u64 {
    if scenario.work < WORTH_A_LOOK {
        return 0;
    }
    tied_evictions(scenario, server) + searches_of_adapters(scenario)
}

/// The prompts of a report that are sure to be stored, each with its adapter.
fn stored_prompts(report: &ReportStep) -> impl Iterator<Item = (&str, &Shorthand)> {
    let is_heard = &*report.keys.tenant != PROBE_TENANT && !report.keys.scheme.is_empty();
    let items: &[HeldItem] = if is_heard { &report.prefixes } else { &[] };
    items.iter().filter_map(|item| {
        let adapter = match &*item.adapter {
            "" => &*report.keys.adapter,
            own => own,
        };
        Some((adapter, item.payload.shorthand.as_ref()?))
    })
}

/// What one partition is sent at one instant.
#[derive(Default)]
struct Cohort<'a> {
    /// At least so many.
    prefixes: u64,
    /// The first segment of each prompt.
    openings: HashSet<&'a str>,
}

/// What the opening reports bring at one instant, beyond what the cap or a quota has room for.
fn tied_evictions(scenario: &Scenario, server: &Server<WireHash>) -> u64 {
    let opening = scenario.steps.iter().map_while(|step| match &step.action {
        Action::Report(report) => Some(&**report),
        _ => None,
    });
    let cap = Some(scenario.settings.max_entries).filter(|cap| *cap > 0);
    let (mut scopes, mut total) = (HashMap::<_, HashMap<&str, Cohort>>::new(), 0);
    for report in scenario.setup.iter().chain(opening) {
        let (keys, at) = (&report.keys, report.at.unwrap_or(scenario.start));
        let Some(room) = cap
            .into_iter()
            .chain(server.index.quota(&keys.tenant))
            .min()
        else {
            continue;
        };
        let scope = (at.0, [&*keys.tenant, &*keys.model, &*keys.scheme]);
        let cohorts = scopes.entry(scope).or_default();
        for (adapter, shorthand) in stored_prompts(report).filter(|(_, it)| it.form == Form::Chain)
        {
            let Cohort { prefixes, openings } = cohorts.entry(adapter).or_default();
            let blocks = shorthand.block_count();
            // Prompts that open with different segments have no hash in common.
            let is_new = (shorthand.prompt.0.first())
                .is_some_and(|first| first.real.is_none() && openings.insert(&first.name));
            let evicted = if is_new {
                *prefixes += blocks;
                prefixes.saturating_sub(room).min(blocks)
            } else if report.prefixes.len() == 1 {
                blocks.saturating_sub(room)
            } else {
                0
            };
            if blocks >= work::MANY_ENTRIES {
                total += evicted * work::TIED_EVICTION;
            } else if room >= work::MANY_ENTRIES {
                total += evicted * work::RECENT_TIED_EVICTION;
            }
        }
    }
    total
}

/// A `PREFIX_EVICTED` that names no adapter looks in every partition of its model.
fn searches_of_adapters(scenario: &Scenario) -> u64 {
    let mut models = HashMap::<_, HashSet<(&str, &str)>>::new();
    let (mut replicas, mut total) = (HashSet::<&str>::new(), 0);
    let setup = scenario.setup.iter().map(|report| (Some(report), None));
    let steps = scenario.steps.iter().map(|step| match &step.action {
        Action::Report(report) => (Some(&**report), None),
        Action::Event(event) => (None, Some(event)),
        _ => (None, None),
    });
    for (report, event) in setup.chain(steps) {
        if let Some(report) = report {
            let keys = &report.keys;
            replicas.insert(&report.replica);
            let partitions = stored_prompts(report).map(|(adapter, _)| (&*keys.scheme, adapter));
            (models.entry((&*keys.tenant, &*keys.model)).or_default()).extend(partitions);
        }
        if let Some(event) = event
            && event.kind == EventType::PrefixEvicted
            && event.keys.adapter.is_empty()
            && event.payload.is_some()
            && replicas.contains(&*event.replica)
            && let Some(partitions) = models.get(&(&*event.keys.tenant, &*event.keys.model))
        {
            total += partitions.len() as u64 * work::probe_among(partitions.len() as u64);
        }
    }
    total
}
