//! What a Scenario tests of the manifest that it is run against.

use std::collections::BTreeSet;

use cpol_syntax::diagnostic::{Code, Diagnostic, Layer, Severity};
use cpol_syntax::shape::dotted;
use cpol_syntax::source::{Source, Sources};
use cpol_syntax::words::{one_of, quoted};

use crate::program::Program;
use crate::scenario::Action;
use crate::shapes::manifest::{METADATA, NAMESPACE};

const MOST_NAMED: usize = 5;

#[derive(Default)]
pub struct Coverage {
    /// The tenants of all lookups.
    pub asked: BTreeSet<String>,
    /// Those with a lookup under one of the manifest's policies, or quotas if it has no policy.
    pub governed: BTreeSet<String>,
}

impl Coverage {
    pub fn of(manifest: &Source, scenario: &Source) -> Self {
        let sources = Sources::new([manifest, scenario]);
        let (program, _) = Program::read_with(&sources, Layer::Resolution, true, None);
        let has_policy = program.store.policies().next().is_some();
        let (mut store, mut coverage) = (program.store, Self::default());
        for step in program.scenario.iter().flat_map(|it| &it.steps) {
            match &step.action {
                Action::Apply(object) => drop(store.apply(object)),
                Action::Delete {
                    kind,
                    namespace,
                    name,
                } => drop(store.delete(*kind, namespace, name)),
                Action::Lookup(lookup) => {
                    let tenant = &*lookup.keys.tenant;
                    let in_force = if has_policy {
                        store.policies_in(tenant).next()
                    } else {
                        store.quotas_of(tenant).next()
                    };
                    if in_force.is_some_and(|object| object.step.is_none()) {
                        coverage.governed.insert(tenant.to_owned());
                    }
                    coverage.asked.insert(tenant.to_owned());
                }
                _ => {}
            }
        }
        coverage
    }

    pub fn add(&mut self, other: &Self) {
        self.asked.extend(other.asked.iter().cloned());
        self.governed.extend(other.governed.iter().cloned());
    }

    /// An error if there were lookups, and the manifest governed none.
    pub fn refusal(&self, manifest: &Source) -> Option<Diagnostic> {
        if self.asked.is_empty() || !self.governed.is_empty() {
            return None;
        }
        let sources = Sources::new([manifest]);
        let (program, _) = Program::read(&sources, Layer::Resolution);
        let object = (program.store.policies().next()).or(program.objects.first())?;
        let tenant = object.governed_tenant();
        let why = if self.asked.contains(tenant) {
            "it has no quota, or a step replaces it before any lookup".to_owned()
        } else {
            format!("none has the tenantId {}", quoted(tenant))
        };
        let message = format!("this manifest governs no lookup in any file: {why}");
        let help = format!(
            "So nothing of it was tested. A policy applies only where `tenantId` equals its \
             namespace, and the lookups have {}. `--namespace` stands in for an absent one.",
            one_of(self.asked.iter().take(MOST_NAMED).map(String::as_str))
        );
        let mut problem = object.problem(Code::UnusedPolicy, message, help);
        if object.policy().is_some() {
            problem.path = dotted(&[&METADATA, &NAMESPACE]);
        }
        Some(problem.locate(Severity::Error, &sources))
    }

    /// The lines and columns at which `unused-policy` would blame the policies that were used.
    pub fn places_of_used(&self, manifest: &Source) -> BTreeSet<(u32, u32)> {
        let sources = Sources::new([manifest]);
        let (program, _) = Program::read(&sources, Layer::Resolution);
        let policies = program.store.policies();
        let used = policies.filter(|policy| self.governed.contains(&policy.namespace));
        used.map(|policy| sources.place(policy.span.start))
            .map(|place| (place.line, place.column))
            .collect()
    }
}
