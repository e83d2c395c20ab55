//! Everything that a text declares, read and checked.

use std::sync::Arc;

use cpol_server::Eviction;
use cpol_syntax::diagnostic::{Code, Layer, Problem, Problems, Severity};
use cpol_syntax::document::paste;
use cpol_syntax::door::{FileKind, name_strangers};
use cpol_syntax::shape::dotted;
use cpol_syntax::source::{Sources, Span};
use cpol_syntax::words::quoted;
use hashbrown::HashSet;

use crate::kind::Kind;
use crate::manifest::{self, Object};
use crate::parsed::Parsed;
use crate::policy::Field;
use crate::replay::Replay;
use crate::scenario::{self, Action, Scenario, Tokenizers};
use crate::shapes::manifest::{KIND, METADATA, NAMESPACE};
use crate::shapes::scenario::DELETE;
use crate::store::{PolicyRef, Store};

/// The files that can be a part of a text. The last two are no text by themselves.
const PARTS: [FileKind; 6] = [
    FileKind::Manifest,
    FileKind::ClusterObjects,
    FileKind::OtherObjects,
    FileKind::Empty,
    FileKind::ModelConfig,
    FileKind::EngineScrape,
];

#[derive(Default)]
pub struct Program {
    /// The admitted objects, in file order.
    pub objects: Vec<Arc<Object>>,
    /// The same objects, once all are applied.
    pub store: Store,
    pub scenario: Option<Scenario>,
    pub replay: Option<Replay>,
}

impl Program {
    pub fn read(sources: &Sources, layer: Layer) -> (Self, Problems) {
        Self::read_with(sources, layer, false, None)
    }

    /// With `has_manifest`, the objects of the first file stand in for those of the same kind in
    /// the others. With no `tokenizers`, a Scenario's requests are left unread.
    pub fn read_with(
        sources: &Sources,
        layer: Layer,
        has_manifest: bool,
        tokenizers: Option<Tokenizers>,
    ) -> (Self, Problems) {
        let mut problems = Problems::new(layer);
        let mut parsed = Parsed::read(sources, &mut problems);
        if has_manifest {
            parsed.prefer_first_file(sources, &mut problems);
        }
        (
            Self::of(&parsed, sources, tokenizers, &mut problems),
            problems,
        )
    }

    pub fn of(
        parsed: &Parsed,
        sources: &Sources,
        tokenizers: Option<Tokenizers>,
        problems: &mut Problems,
    ) -> Self {
        let mut program = Self::default();
        for (kind, root) in parsed.objects() {
            let root = &root;
            match kind {
                _ if problems.is_full() => break,
                Kind::Scenario if program.scenario.is_none() => {
                    program.scenario = Some(scenario::read(root, tokenizers, problems));
                }
                Kind::Replay if program.replay.is_none() => {
                    program.replay = Some(Replay::read(root, problems));
                }
                Kind::Scenario | Kind::Replay => {
                    let (message, place) = (format!("there is already a {kind}"), root.get(&KIND));
                    let help =
                        "Give one at a time. `cpol test` takes many files and runs each by itself.";
                    problems.error(place.as_ref().unwrap_or(root).problem(
                        Code::RepeatedKind,
                        message,
                        help,
                    ));
                }
                _ => {
                    let object = manifest::admit(root, kind, problems).map(Arc::new);
                    program
                        .objects
                        .extend(object.filter(|object| program.store.admit(object, problems)));
                }
            }
        }
        let is_empty = parsed.objects().next().is_none();
        if is_empty && problems.errors() == 0 {
            problems.error(nothing_usable(sources));
        }
        if let Some(replay) = &mut program.replay {
            replay.settle_tenant(&program.store);
        }
        program.admit_steps(problems);
        if problems.errors() == 0 {
            program.warn_of_unused_policies(problems);
            program.note_mixed_eviction(problems);
        }
        problems
            .errors_mut()
            .for_each(|error| paste::name_the_cause(error, sources));
        name_strangers(sources, &PARTS[..if is_empty { 4 } else { 6 }], problems);
        program
    }

    /// The policy in force in `store` for the tenant, or else one to create, under a name that no
    /// step deletes. `None` for a tenant that cannot be a namespace.
    pub fn governing_policy(&self, store: &Store, tenant: &str) -> Option<PolicyRef> {
        manifest::is_namespace(tenant).then(|| {
            if let Some(object) = store.policies_in(tenant).next() {
                return object.reference();
            }
            let name = (self.scenario.as_ref())
                .map_or(scenario::USUAL_NAME, |scenario| scenario.spare_name(tenant));
            PolicyRef {
                namespace: tenant.to_owned(),
                name: name.to_owned(),
                step: None,
                exists: false,
            }
        })
    }

    /// Whose policy a replay of this text is about.
    pub fn replay_tenant(&self) -> String {
        self.replay.as_ref().map_or_else(
            || Replay::for_policies(&self.store).tenant,
            |replay| replay.tenant.clone(),
        )
    }

    fn admit_steps(&self, problems: &mut Problems) {
        let mut store = self.store.clone();
        for step in self.scenario.iter().flat_map(|scenario| &scenario.steps) {
            match &step.action {
                Action::Apply(object) => drop(store.admit(object, problems)),
                Action::Delete {
                    kind,
                    namespace,
                    name,
                } if store.delete(*kind, namespace, name).is_none() => {
                    let message = format!(
                        "there is no {kind} {} to delete",
                        quoted(&format!("{namespace}/{name}"))
                    );
                    let problem = Problem::new(
                        Code::AbsentObject,
                        step.span,
                        message,
                        "Check its namespace and name.",
                    );
                    problems.warn(problem.with_path(DELETE.name));
                }
                _ => {}
            }
        }
    }

    fn warn_of_unused_policies(&self, problems: &mut Problems) {
        // With neighbours, only the trace can say which tenants there are.
        if self.replay.is_none() || self.store.policies().nth(1).is_none() {
            let replayed = self.replay.as_ref().map(|replay| replay.tenant.clone());
            self.warn_of_policies_outside(replayed.as_slice(), problems);
        }
    }

    /// Of each policy that governs neither a lookup nor one of the `replayed` tenants.
    pub fn warn_of_policies_outside(&self, replayed: &[String], problems: &mut Problems) {
        let lookups = self
            .scenario
            .iter()
            .flat_map(Scenario::lookups)
            .map(|(_, lookup)| &*lookup.keys.tenant);
        let tenants: Vec<&str> = lookups.chain(replayed.iter().map(String::as_str)).collect();
        let asked: HashSet<&str> = tenants.iter().copied().collect();
        let applied = self.scenario.iter().flat_map(Scenario::applied);
        for object in self
            .store
            .policies()
            .chain(applied)
            .filter(|object| object.policy().is_some())
        {
            if let Some(tenant) = tenants
                .first()
                .filter(|_| !asked.contains(&*object.namespace))
            {
                let message = format!(
                    "this policy governs no lookup: none has the tenantId `{}`",
                    object.namespace
                );
                let help = format!(
                    "A policy applies only where `tenantId` equals its namespace. The first \
                     lookup's is {}.",
                    quoted(tenant)
                );
                let problem = object.problem(Code::UnusedPolicy, message, help);
                problems.warn(problem.with_path(dotted(&[&METADATA, &NAMESPACE])));
            }
        }
    }

    fn note_mixed_eviction(&self, problems: &mut Problems) {
        let using = |order| {
            self.store.policies().find(|object| {
                object
                    .policy()
                    .is_some_and(|spec| spec.resolve().eviction == order)
            })
        };
        if let Some((lru, lfu)) = using(Eviction::Lru)
            .zip(using(Eviction::Lfu))
            .filter(|(lru, lfu)| lru.namespace != lfu.namespace)
        {
            let message = format!(
                "at the cap, `{}` (LRU) loses all its entries before `{}` (LFU) loses a used one",
                lru.namespace, lfu.namespace
            );
            let help = format!(
                "The cap is global. Give both the same `{}`, or bound the LFU tenant with a quota.",
                Field::Eviction
            );
            problems.add(
                Severity::Note,
                lru.problem(Code::MixedEviction, message, help),
            );
        }
    }
}

fn nothing_usable(sources: &Sources) -> Problem {
    let message = "there is no CachePolicy, CacheTenant, Scenario or Replay here";
    let mut kinds = sources.texts().map(|(_, text)| FileKind::of(text));
    let (message, help) = match kinds
        .find(|kind| *kind == FileKind::ClusterObjects)
        .map(FileKind::words)
    {
        Some((what, help)) => (format!("{message}, but {what}"), help),
        None => (
            message.to_owned(),
            "Give a manifest, or start from an example.",
        ),
    };
    Problem::new(Code::NothingUsable, Span::default(), message, help)
}
