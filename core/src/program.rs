//! Everything that a text declares, read and checked.

use std::rc::Rc;

use hashbrown::HashSet;

use crate::diagnostic::{Code, Finding, Findings, Layer, Severity};
use crate::document::{self, Sources, Span, Tree, paste};
use crate::manifest::{self, Field, Kind, Object, Recognised};
use crate::policy::{Policy, Store};
use crate::replay::Setup;
use crate::scenario::{self, Action, Scenario};
use crate::words::quoted;

#[derive(Default)]
pub struct Program {
    /// The admitted objects, in file order.
    pub objects: Vec<Rc<Object>>,
    /// The same objects, once all are applied.
    pub store: Store,
    pub scenario: Option<Scenario>,
    pub replay: Option<Setup>,
}

impl Program {
    pub fn read(sources: &Sources, layer: Layer) -> (Self, Findings) {
        Self::read_with_manifest(sources, layer, false)
    }

    /// With `has_manifest`, the objects of the first file stand in for those of the same kind in the others.
    pub fn read_with_manifest(sources: &Sources, layer: Layer, has_manifest: bool) -> (Self, Findings) {
        let mut findings = Findings::new(layer);
        let tree = document::read(sources, &mut findings);
        let mut found = recognise_all(&tree, sources, &mut findings);
        if has_manifest {
            found = prefer_manifest(found, sources, &mut findings);
        }
        (Self::from_found(&found, sources, &mut findings), findings)
    }

    pub fn from_found(found: &[Recognised], sources: &Sources, findings: &mut Findings) -> Self {
        let mut program = Self::default();
        for Recognised { kind, root } in found {
            match kind {
                _ if findings.is_full() => break,
                Kind::Scenario if program.scenario.is_none() => {
                    program.scenario = Some(scenario::read(root, findings))
                }
                Kind::Replay if program.replay.is_none() => {
                    program.replay = Some(Setup::read(root, findings))
                }
                Kind::Scenario | Kind::Replay => {
                    let (message, place) = (format!("there is already a {kind}"), root.get("kind"));
                    let help = "Give one at a time. `cpol test` takes many files and runs each by itself.";
                    findings.error(place.as_ref().unwrap_or(root).finding(Code::RepeatedKind, message, help));
                }
                _ => {
                    let object = manifest::admit(root, *kind, findings).map(Rc::new);
                    program.objects.extend(object.filter(|object| program.store.admit(object, findings)));
                }
            }
        }
        if found.is_empty() && findings.errors() == 0 {
            let message = "there is no CachePolicy, CacheTenant, Scenario or Replay here";
            findings.error(Finding::new(
                Code::NothingUsable,
                Span::default(),
                message,
                "Paste a manifest, or start from an example.",
            ));
        }
        program.admit_steps(findings);
        if findings.errors() == 0 {
            program.warn_of_unused_policies(findings);
            program.note_mixed_eviction(findings);
        }
        findings.errors_mut().for_each(|error| paste::name_the_cause(error, sources));
        program
    }

    fn admit_steps(&self, findings: &mut Findings) {
        let mut store = self.store.clone();
        for step in self.scenario.iter().flat_map(|scenario| &scenario.steps) {
            match &step.action {
                Action::Apply(object) => drop(store.admit(object, findings)),
                Action::Delete { kind, namespace, name }
                    if store.delete(*kind, namespace, name).is_none() =>
                {
                    let message =
                        format!("there is no {kind} {} to delete", quoted(&format!("{namespace}/{name}")));
                    let finding =
                        Finding::new(Code::AbsentObject, step.span, message, "Check its namespace and name.");
                    findings.warn(Finding { path: "delete".to_owned(), ..finding });
                }
                _ => {}
            }
        }
    }

    pub fn warn_of_unused_policies(&self, findings: &mut Findings) {
        let lookups =
            self.scenario.iter().flat_map(Scenario::lookups).map(|(_, lookup)| &*lookup.keys.tenant);
        let tenants: Vec<&str> = lookups.chain(self.replay.iter().map(|replay| &*replay.tenant)).collect();
        let asked: HashSet<&str> = tenants.iter().copied().collect();
        let applied = self.scenario.iter().flat_map(Scenario::applied);
        for object in self.store.policies().chain(applied).filter(|object| object.policy().is_some()) {
            if let Some(tenant) = tenants.first().filter(|_| !asked.contains(&*object.namespace)) {
                let message =
                    format!("this policy governs no lookup: none has the tenantId `{}`", object.namespace);
                let help = format!(
                    "A policy applies only where `tenantId` equals its namespace. The first lookup's is {}.",
                    quoted(tenant)
                );
                findings.warn(Finding {
                    path: "metadata.namespace".to_owned(),
                    ..object.finding(Code::UnusedPolicy, message, help)
                });
            }
        }
    }

    fn note_mixed_eviction(&self, findings: &mut Findings) {
        let using = |is_lfu| {
            self.store
                .policies()
                .find(|object| object.policy().is_some_and(|spec| Policy::resolve(spec).is_lfu == is_lfu))
        };
        if let Some((lru, lfu)) =
            using(false).zip(using(true)).filter(|(lru, lfu)| lru.namespace != lfu.namespace)
        {
            let message = format!(
                "at the cap, `{}` (LRU) loses all its entries before `{}` (LFU) loses a used one",
                lru.namespace, lfu.namespace
            );
            let help = format!(
                "The cap is global. Give both the same `{}`, or bound the LFU tenant with a quota.",
                Field::Eviction
            );
            findings.add(Severity::Note, lru.finding(Code::MixedEviction, message, help));
        }
    }
}

pub fn recognise_all<'t>(tree: &'t Tree, sources: &Sources, findings: &mut Findings) -> Vec<Recognised<'t>> {
    let mut found = Vec::new();
    for (document, root) in tree.documents().filter(|(_, root)| !root.is_null()) {
        let before = found.len();
        manifest::recognise(&root, &mut found, findings);
        // Another kind's repeated keys are its own business, unless one of them hides a lost object.
        if found.len() > before || document.repeats.iter().any(|repeat| repeat.is_top_level) {
            manifest::warn_of_repeats(document, &root, sources, findings);
        }
    }
    found
}

fn prefer_manifest<'t>(
    mut found: Vec<Recognised<'t>>,
    sources: &Sources,
    findings: &mut Findings,
) -> Vec<Recognised<'t>> {
    let is_in_manifest = |object: &Recognised| sources.file_at(object.root.span().start) == 0;
    let has = |kind| found.iter().any(|object| object.kind == kind && is_in_manifest(object));
    let has_tenants = has(Kind::CacheTenant);
    if !has(Kind::CachePolicy) && !has_tenants && findings.errors() == 0 {
        let message = "this file has no CachePolicy to run the scenarios against";
        findings.error(Finding::new(
            Code::NothingUsable,
            Span::default(),
            message,
            "Name the file that holds your manifest.",
        ));
    }
    found.retain(|object| match object.kind {
        Kind::CachePolicy => is_in_manifest(object),
        Kind::CacheTenant => is_in_manifest(object) == has_tenants,
        Kind::Scenario | Kind::Replay => !is_in_manifest(object),
    });
    found
}
