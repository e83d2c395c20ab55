//! What changes when a scenario runs under another policy.

use cpol_base::clock::Duration;
use cpol_base::cost::Cost;
use cpol_input::program::Program;
use cpol_input::scenario::{LookupStep, Scenario, Tokenizers};
use cpol_input::store::Store;
use cpol_syntax::diagnostic::{Code, Diagnostic, Layer, Problem, Severity, no_errors};
use cpol_syntax::source::{Source, Sources, Span};

use crate::record::Record;
use crate::report::{
    Diff, Fate, FieldChange, LookupChange, ReplicaChange, ResolvedValue, Response,
};
use crate::{Runner, inquiry, weight};

/// Runs `scenario` under the objects of `old` and of `new`, in place of its own.
pub fn diff(old: &Source, new: &Source, scenario: &Source, tokenizers: Tokenizers) -> Diff {
    let read = |manifest| {
        let sources = Sources::new([manifest, scenario]);
        let (program, mut problems) =
            Program::read_with(&sources, Layer::Resolution, true, Some(tokenizers));
        if program.scenario.is_none() && problems.errors() == 0 {
            let start = manifest.text().len() + 1;
            let (message, help) = (
                "this file has no Scenario",
                "Name a file with lookups to compare.",
            );
            problems.error(Problem::new(
                Code::NothingUsable,
                Span::new(start, start),
                message,
                help,
            ));
        }
        (program, problems.locate(&sources))
    };
    let new_sources = Sources::new([new, scenario]);
    let ((old, mut diagnostics), (new, mut more)) = (read(old), read(new));
    more.retain(|diagnostic| !diagnostics.contains(diagnostic));
    diagnostics.extend(more);
    let compared = (new.scenario.as_ref().filter(|_| no_errors(&diagnostics)))
        .map(|scenario| compare_within_limits(&old, &new, scenario, None));
    match compared {
        Some(Ok(diff)) => Diff {
            diagnostics,
            ..diff
        },
        Some(Err(refusal)) => {
            diagnostics.insert(0, refusal.locate(Severity::Error, &new_sources));
            refused(diagnostics)
        }
        None => refused(diagnostics),
    }
}

fn refused(diagnostics: Vec<Diagnostic>) -> Diff {
    Diff {
        ok: false,
        diagnostics,
        fields: Vec::new(),
        compared: 0,
        lookups: Vec::new(),
    }
}

/// `old` runs its own scenario if it has one, which may differ from `scenario` only in the steps
/// that apply and delete objects. `delay` sends the lookup at one step that much later. Past a
/// limit, it is not `ok`, and has the error without its place.
pub fn compare(
    old: &Program,
    new: &Program,
    scenario: &Scenario,
    delay: Option<(usize, Duration)>,
) -> Diff {
    compare_within_limits(old, new, scenario, delay)
        .unwrap_or_else(|refusal| refused(vec![refusal.locate(Severity::Error, &Sources::new([]))]))
}

fn compare_within_limits(
    old: &Program,
    new: &Program,
    scenario: &Scenario,
    delay: Option<(usize, Duration)>,
) -> Result<Diff, Problem> {
    let old_scenario = old.scenario.as_ref().unwrap_or(scenario);
    let mut old_run = Runner::paired(old_scenario, &old.objects);
    let mut new_run = Runner::paired(scenario, &new.objects);
    let (mut lookups, mut compared) = (Vec::new(), 0);
    while let Some((_, (step, lookup))) = old_run.next_lookup().zip(new_run.next_lookup()) {
        let [(old, old_fates), (new, new_fates)] = [&mut old_run, &mut new_run].map(|runner| {
            let delayed = delay
                .filter(|(at, _)| *at == step)
                .map(|(_, later)| outcome(&mut runner.after(later), lookup));
            let on_time = outcome(runner, lookup);
            delayed.unwrap_or(on_time)
        });
        let index = &new_run.server.index;
        let fates = index
            .replicas()
            .zip(old_fates.into_iter().zip(new_fates))
            .filter(|(_, (old, new))| old != new);
        let replicas: Vec<_> = fates
            .map(|(id, (old, new))| ReplicaChange {
                replica_id: index.replica_name(id).to_owned(),
                old,
                new,
            })
            .collect();
        if old != new || !replicas.is_empty() {
            let change = lookups.push_mut(LookupChange {
                lookup: compared,
                step,
                old,
                new,
                replicas,
            });
            let half = Cost::bytes(weight::of_change(change) / 2);
            old_run.spend(half);
            new_run.spend(half);
        }
        compared += 1;
    }
    if let Some(refusal) = new_run.refusal().or(old_run.refusal()) {
        return Err(refusal.clone());
    }
    Ok(Diff {
        ok: true,
        diagnostics: Vec::new(),
        fields: field_changes(&old.store, &new.store),
        compared,
        lookups,
    })
}

fn outcome(runner: &mut Runner, lookup: &LookupStep) -> (Response, Vec<Fate>) {
    let mut record = Record::new(&runner.server.index);
    let answer = runner.lookup(lookup, &mut record);
    let fates = record.candidates.iter().map(|&replica| {
        let dropped_at = record.dropped_at(replica);
        Fate {
            dropped_at,
            score: record.scores[replica.index()]
                .filter(|_| dropped_at.is_none())
                .map_or(0.0, |scored| scored.score),
        }
    });
    (
        inquiry::response(&runner.server, &lookup.keys.adapter, &answer),
        fates.collect(),
    )
}

fn field_changes(old: &Store, new: &Store) -> Vec<FieldChange> {
    let mut namespaces: Vec<&str> = old
        .policies()
        .chain(new.policies())
        .map(|object| &*object.namespace)
        .collect();
    namespaces.sort_unstable();
    namespaces.dedup();
    let changes = namespaces.into_iter().flat_map(|namespace| {
        let values = |store: &Store| ResolvedValue::all(&store.spec_in(namespace));
        let changed = values(old)
            .into_iter()
            .zip(values(new))
            .filter(|(old, new)| old.value != new.value);
        changed.map(move |(old, new)| FieldChange {
            namespace: namespace.to_owned(),
            field: new.field,
            old: old.value,
            new: new.value,
        })
    });
    changes.collect()
}
