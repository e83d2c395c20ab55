//! A cluster's exports, turned into findings.
//!
//! - Files are told apart by content. One that is broken stops the diagnosis, so that no finding
//!   rests on half of the evidence.
//! - Series are sorted into servers, and judged by their growth; a lone point by its totals.
//! - A fall is found first, and a cause is blamed only with its evidence at that moment.
//! - No export lists hashes, so a finding's case is made up around the user's policy and pods. It
//!   is run before it is handed over, and says so if the effect does not show.

mod cluster;
mod history;
pub mod note;
mod overview;
mod read;
mod reconstruct;
pub mod report;
mod rules;

use cpol_syntax::diagnostic::no_errors;
use cpol_syntax::source::Source;

use crate::report::Diagnosis;

/// Says what is wrong with a cluster, from Prometheus' history of it or its scrapes, oldest first,
/// its CacheIndex or `/snapshot`, and its manifests.
pub fn diagnose(sources: &[Source]) -> Diagnosis {
    let (cluster, diagnostics) = read::read(sources);
    let mut diagnosis = Diagnosis {
        ok: no_errors(&diagnostics),
        diagnostics,
        findings: Vec::new(),
        histories: Vec::new(),
        exports: cluster.exports.clone(),
        gaps: Vec::new(),
        replicas: None,
        replays: Vec::new(),
    };
    if diagnosis.ok {
        let findings = rules::findings(&cluster);
        diagnosis.histories = overview::histories(&cluster, &findings);
        diagnosis.findings = findings.into_iter().map(|it| it.0).collect();
        diagnosis.gaps = rules::gaps(&cluster);
        diagnosis.replicas = reconstruct::replica_table(&cluster);
        diagnosis.replays = reconstruct::replays(&cluster);
    }
    diagnosis
}
