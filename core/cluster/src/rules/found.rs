//! What a rule gives, and the words that rules share.

use std::collections::BTreeMap;

use cpol_syntax::words::{quoted, trim_zeros};

use crate::cluster::Cluster;
use crate::history::Server;
use crate::reconstruct;
use crate::reconstruct::Effect;
use crate::report::Finding;

pub(super) const MOST_NAMED: usize = 4;

/// A finding before its case is made.
pub(super) struct Found<'a> {
    pub effect: Effect<'a>,
    /// Whose policy and pods the case has.
    pub tenant: &'a str,
    pub message: String,
    pub evidence: Vec<(&'static str, u64)>,
    pub help: String,
    pub caveat: &'static str,
    pub context: Context,
}

/// Where and when, as far as that is known.
#[derive(Default)]
pub(crate) struct Context {
    pub server: Option<String>,
    pub model: Option<String>,
    /// The one in which it began.
    pub step: Option<usize>,
    pub at: Option<String>,
    pub changes: Vec<String>,
    pub candidates: Vec<String>,
}

impl Context {
    pub(super) fn from(server: &Server, step: Option<usize>) -> Self {
        Self {
            server: server.name.clone(),
            step,
            at: step.and_then(|it| server.at(it)),
            ..Self::default()
        }
    }
}

impl Found<'_> {
    pub(super) fn reconstructed(self, cluster: &Cluster) -> Finding {
        let (tenant, replicas) = match &self.effect {
            Effect::Quota => (Some(self.tenant), &[][..]),
            Effect::Starved(pods) | Effect::Dead(pods) => (Some(self.tenant), &pods[..]),
            Effect::Ungoverned(policy) => (Some(&*policy.namespace), &[][..]),
            _ => (None, &[][..]),
        };
        let evidence = self
            .evidence
            .iter()
            .map(|(name, count)| ((*name).to_owned(), *count));
        Finding {
            code: self.effect.code(),
            at: self.context.at,
            server: self.context.server,
            model: self.context.model,
            changes: self.context.changes,
            candidates: self.context.candidates,
            message: self.message,
            evidence: evidence.collect::<BTreeMap<_, _>>(),
            help: self.help,
            caveat: self.caveat.to_owned(),
            tenant: tenant.map(str::to_owned),
            replicas: replicas.iter().map(|pod| pod.id.clone()).collect(),
            reconstruction: reconstruct::reconstruction(cluster, self.tenant, &self.effect),
        }
    }
}

pub(crate) fn percent(part: u64, whole: u64) -> String {
    let share = 100.0 * part as f64 / whole.max(1) as f64;
    let decimals = if share < 10.0 { 2 } else { 1 };
    format!("{}%", trim_zeros(&format!("{share:.decimals$}")))
}

/// `` `a`, `b` and 3 more ``
pub(super) fn listed<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    let more = names.len().saturating_sub(MOST_NAMED);
    let mut names: Vec<String> = names.take(MOST_NAMED).map(quoted).collect();
    names.extend((more > 0).then(|| format!("{more} more")));
    let last = names.pop().unwrap_or_default();
    if names.is_empty() {
        last
    } else {
        format!("{} and {last}", names.join(", "))
    }
}
