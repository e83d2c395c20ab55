//! Manifests and Scenarios, with the estimate or with a tokenizer that the caller hands in.

use cpol_input::scenario::Tokenizers;
use cpol_syntax::diagnostic::no_errors;

use crate::report::{Checked, Diff, Evaluation, Kind, Tested};
use crate::{Source, Tokenizer};

/// Judges the objects as a cluster would, and checks a Scenario or Replay without running it.
/// Several sources count as one text.
pub fn check(sources: &[Source]) -> Checked {
    let mut checked = Tokenizer::estimate().lend(|it| cpol_explain::check(sources, it));
    let has_replay = |it: &Source| it.text().contains(Kind::Replay.as_str());
    if checked.ok && sources.iter().any(has_replay) {
        checked.diagnostics.extend(cpol_hardware::check(sources));
        checked.diagnostics.sort_by_key(|it| it.severity);
        checked.ok = no_errors(&checked.diagnostics);
    }
    checked
}

/// Runs the Scenario and explains each lookup. A failed `expect` is a warning. Its requests, if it
/// has any, are read by the estimate.
pub fn evaluate(sources: &[Source]) -> Evaluation {
    Tokenizer::estimate().evaluate(sources)
}

/// Runs one file's `expect`s. With `manifest`, its objects stand in for the file's own.
pub fn test(source: &Source, manifest: Option<&Source>) -> Tested {
    Tokenizer::estimate().test(source, manifest)
}

/// Runs `scenario` under the objects of `old` and of `new`, in place of its own.
pub fn diff(old: &Source, new: &Source, scenario: &Source) -> Diff {
    Tokenizer::estimate().diff(old, new, scenario)
}

/// These use it for a Scenario's requests, whichever tokenizer that names.
impl Tokenizer {
    /// As [`evaluate`].
    pub fn evaluate(&self, sources: &[Source]) -> Evaluation {
        self.lend(|it| cpol_explain::evaluate(sources, it))
    }

    /// As [`test()`].
    pub fn test(&self, source: &Source, manifest: Option<&Source>) -> Tested {
        self.lend(|it| cpol_explain::test(source, manifest, it))
    }

    /// As [`diff`].
    pub fn diff(&self, old: &Source, new: &Source, scenario: &Source) -> Diff {
        self.lend(|it| cpol_explain::diff(old, new, scenario, it))
    }

    /// For cpol's own crates, and no part of the stable interface.
    #[doc(hidden)]
    pub fn lend<R>(&self, work: impl FnOnce(Tokenizers) -> R) -> R {
        let find = |_: &str| Ok(Some(self.0.clone()));
        work(Tokenizers::new(&find, &cpol_tokenizer::with_template))
    }
}
