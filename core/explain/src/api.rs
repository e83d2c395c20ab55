//! The entry points for manifests and scenarios.

use cpol_input::program::Program;
use cpol_input::scenario::{Scenario, Tokenizers};
use cpol_input::store::Store;
use cpol_server::index::IndexTotals;
use cpol_syntax::diagnostic::{Diagnostic, Layer, no_errors};
use cpol_syntax::source::{Source, Sources};

use crate::expect::judge_all;
use crate::report::{
    Checked, Evaluation, Lookup, Resolved, ResolvedPolicy, ResolvedQuota, StoredObject, Tested,
};
use crate::whole::explain_all;

fn stored_objects(program: &Program) -> Vec<StoredObject> {
    program
        .objects
        .iter()
        .map(|object| StoredObject::of(object))
        .collect()
}

/// Judges the objects as a cluster would, and checks a Scenario or Replay without running it.
/// Several sources count as one text.
pub fn check(sources: &[Source], tokenizers: Tokenizers) -> Checked {
    let (program, diagnostics) = cpol_input::review::review(sources, tokenizers);
    Checked {
        ok: no_errors(&diagnostics),
        diagnostics,
        objects: stored_objects(&program),
    }
}

/// Says what the server enforces for each namespace and tenant.
pub fn resolve(sources: &[Source]) -> Resolved {
    let sources = Sources::new(sources);
    let (program, problems) = Program::read(&sources, Layer::Resolution);
    let ok = problems.errors() == 0;
    let store = if ok { program.store } else { Store::default() };
    Resolved {
        ok,
        diagnostics: problems.locate(&sources),
        policies: ResolvedPolicy::all(&store),
        quotas: ResolvedQuota::all(&store),
    }
}

/// Runs the Scenario and explains each lookup. A failed `expect` is a warning.
pub fn evaluate(sources: &[Source], tokenizers: Tokenizers) -> Evaluation {
    let sources = Sources::new(sources);
    let (program, mut problems) =
        Program::read_with(&sources, Layer::Resolution, false, Some(tokenizers));
    let (mut lookups, mut index) = (Vec::new(), IndexTotals::default());
    if let Some(scenario) = program.scenario.as_ref().filter(|_| problems.errors() == 0) {
        match explain_all(&program, scenario, &mut problems) {
            Ok(explained) => (lookups, index) = explained,
            Err(refusal) => problems.error(refusal),
        }
    }
    evaluation(&program, problems.locate(&sources), lookups, index)
}

/// What [`evaluate`] returns, for a caller that has run the scenario itself.
pub fn evaluation(
    program: &Program,
    diagnostics: Vec<Diagnostic>,
    lookups: Vec<Lookup>,
    index: IndexTotals,
) -> Evaluation {
    let (ok, nothing) = (no_errors(&diagnostics), Store::default());
    let store = if ok { &program.store } else { &nothing };
    let scenario = program.scenario.as_ref();
    Evaluation {
        missing_tokenizer: scenario
            .and_then(Scenario::missing_tokenizer)
            .map(str::to_owned),
        ok,
        diagnostics,
        objects: stored_objects(program),
        policies: ResolvedPolicy::all(store),
        quotas: ResolvedQuota::all(store),
        lookups,
        index,
    }
}

/// Runs one file's `expect`s. With `manifest`, its objects stand in for the file's own.
pub fn test(source: &Source, manifest: Option<&Source>, tokenizers: Tokenizers) -> Tested {
    let sources = Sources::new(manifest.into_iter().chain([source]));
    let (program, mut problems) = Program::read_with(
        &sources,
        Layer::Resolution,
        manifest.is_some(),
        Some(tokenizers),
    );
    let (mut expected, mut failed) = (0, 0);
    if let Some(scenario) = program.scenario.as_ref().filter(|_| problems.errors() == 0) {
        match judge_all(&program, scenario, &mut problems) {
            Ok(failures) => {
                expected = scenario.lookups().map(|(_, step)| step.expect.len()).sum();
                failed = failures;
            }
            Err(refusal) => problems.error(refusal),
        }
    }
    let diagnostics = problems.locate(&sources);
    Tested {
        ok: no_errors(&diagnostics),
        diagnostics,
        passed: expected - failed,
        failed,
    }
}
