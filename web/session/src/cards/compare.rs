//! What has changed since the baseline was pinned.

use cpol_explain::report::Diff;
use cpol_input::scenario::Scenario;

use crate::analysis::{Analysis, Reading};

const MOST_CHANGES: usize = 50;

/// `None` if no baseline is pinned.
pub(crate) fn compare(analysis: &Analysis, scenario: &Scenario) -> Option<Diff> {
    let mut baseline = Reading::of(analysis.query.baseline.as_ref()?);
    baseline.program.scenario = None;
    let mut diff = cpol_explain::compare(&baseline.program, analysis.program(), scenario, None);
    diff.lookups.truncate(MOST_CHANGES);
    diff.lookups
        .iter_mut()
        .for_each(|change| change.replicas.truncate(MOST_CHANGES));
    Some(diff)
}
