//! A cluster's exports, turned into findings.
//!
//! - Files are told apart by content. One that is broken stops the diagnosis, so that no finding
//!   rests on half of the evidence.
//! - Scrapes are judged by what happened between them, and a lone one by its totals.
//! - No export lists hashes, so a finding's case is made up around the user's policy and pods. It
//!   is run before it is handed over, and says so if the effect does not show.

mod cluster;
mod interval;
mod read;
mod reconstruct;
pub mod report;
mod rules;

use cpol_syntax::diagnostic::no_errors;
use cpol_syntax::source::Source;

use crate::report::Diagnosis;

/// Says what is wrong with a cluster, from its `/metrics` scrapes in the order that they were
/// taken, its CacheIndex or `/snapshot`, and its manifests.
pub fn diagnose(sources: &[Source]) -> Diagnosis {
    let (cluster, diagnostics) = read::read(sources);
    let mut diagnosis = Diagnosis {
        ok: no_errors(&diagnostics),
        diagnostics,
        findings: Vec::new(),
        exports: cluster.exports.clone(),
        gaps: Vec::new(),
        replicas: None,
        replays: Vec::new(),
    };
    if diagnosis.ok {
        diagnosis.findings = rules::findings(&cluster);
        diagnosis.gaps = rules::gaps(&cluster);
        diagnosis.replicas = reconstruct::replica_table(&cluster);
        diagnosis.replays = reconstruct::replays(&cluster);
    }
    diagnosis
}
