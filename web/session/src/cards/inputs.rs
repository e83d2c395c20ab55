//! The values that govern a run, each under a name for people, so that two texts can be told apart.

use cpol_input::kind::{Kind, KindExt};
use cpol_input::manifest::{Object, Spec};
use cpol_input::policy::{Field, PolicySpec};
use cpol_input::program::Program;
use cpol_input::scenario::{Action, Step};
use cpol_input::shapes::manifest::{KIND, MAX_INDEX_ENTRIES, QUOTA};
use cpol_input::shapes::replay::TENANT_ID;
use cpol_syntax::shape::dotted;
use cpol_syntax::words::counted;
use hashbrown::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use crate::reading::Reading;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Input {
    /// A field.
    name: String,
    /// Whose it is, as a phrase: `in serving`.
    owner: String,
    value: String,
    /// What it is where it is not listed.
    absent: String,
}

/// Only those that differ from their defaults.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Inputs(Vec<Input>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    pub name: String,
    pub owner: String,
    pub old: String,
    pub new: String,
}

/// Whether the step applies or deletes an object.
pub(super) fn is_governing(step: &Step) -> bool {
    matches!(step.action, Action::Apply(_) | Action::Delete { .. })
}

impl Inputs {
    /// The objects in force at the start, and the steps that change them.
    pub(crate) fn for_scenario(program: &Program) -> Self {
        let mut inputs = Self::of_store(program);
        // Steps are told apart by how many others come first, which adding one of these leaves
        // alone.
        let mut others = 0;
        for step in program.scenario.iter().flat_map(|scenario| &scenario.steps) {
            let when = || match others {
                0 => "by a step at the start".to_owned(),
                _ => format!("by a step after {}", counted(others, "other")),
            };
            match &step.action {
                Action::Apply(object) => {
                    let name = format!("{} {}/{}", object.kind(), object.namespace, object.name);
                    inputs.add(&name, &when(), "applied", "not applied");
                    inputs.add_object(
                        object,
                        &format!("applied to {} {}", object.governed_tenant(), when()),
                    );
                }
                Action::Delete {
                    kind,
                    namespace,
                    name,
                } => inputs.add(
                    &format!("{kind} {namespace}/{name}"),
                    &format!("deleted {}", when()),
                    "yes",
                    "no",
                ),
                _ => others += 1,
            }
        }
        inputs
    }

    /// The objects in force, and the Replay.
    pub(crate) fn for_replay(reading: &Reading) -> Self {
        const OWNER: &str = "in the Replay";
        let mut inputs = Self::of_store(&reading.program);
        inputs.add(TENANT_ID.name, OWNER, &reading.replay_tenant(), "");
        if let Some(root) = reading.parsed.first(Kind::Replay) {
            root.walk(&mut |node| {
                let is_empty_list = node.is_list() && node.count() == 0;
                let is_header = node
                    .parent()
                    .is_some_and(|parent| parent.parent().is_none())
                    && node.is_scalar();
                let is_given = is_header
                    && (node.path() == TENANT_ID.name
                        || node.path() == KIND.name
                        || node.text() == Kind::Replay.api_version());
                if (node.is_scalar() && !node.is_null() && !is_given) || is_empty_list {
                    inputs.add(
                        &node.path(),
                        OWNER,
                        if is_empty_list { "[]" } else { node.text() },
                        "its default",
                    );
                }
            });
        }
        inputs
    }

    /// The same for a text that has been replayed.
    pub fn of_replayed(text: &str) -> Self {
        Self::for_replay(&Reading::of(text))
    }

    /// The phrase for the values that are in force for a tenant.
    pub fn owner(tenant: &str) -> String {
        format!("in {tenant}")
    }

    fn of_store(program: &Program) -> Self {
        let (mut inputs, mut seen) = (Self::default(), HashSet::new());
        let objects = program.store.policies().chain(program.store.quotas());
        // The first for a tenant is the one in force.
        for object in
            objects.filter(|object| seen.insert((object.kind(), object.governed_tenant())))
        {
            inputs.add_object(object, &Self::owner(object.governed_tenant()));
        }
        inputs
    }

    fn add_object(&mut self, object: &Object, owner: &str) {
        let shown = |spec: &PolicySpec, field| {
            spec.resolved(field)
                .0
                .map_or("unset".to_owned(), |value| value.to_string())
        };
        match &object.spec {
            Spec::Policy(spec) => {
                for field in Field::ALL {
                    self.add(
                        field.as_str(),
                        owner,
                        &shown(spec, *field),
                        &shown(&PolicySpec::default(), *field),
                    );
                }
            }
            Spec::Tenant(spec) => {
                let quota = spec
                    .max_index_entries
                    .map_or("unset".to_owned(), |most| most.to_string());
                self.add(
                    &dotted(&[&QUOTA, &MAX_INDEX_ENTRIES]),
                    owner,
                    &quota,
                    "unset",
                );
            }
        }
    }

    fn add(&mut self, name: &str, owner: &str, value: &str, absent: &str) {
        if value != absent {
            let [name, owner, value, absent] = [name, owner, value, absent].map(str::to_owned);
            self.0.push(Input {
                name,
                owner,
                value,
                absent,
            });
        }
    }

    /// From these to `new`.
    pub fn differences(&self, new: &Self) -> Vec<Difference> {
        let [old_values, new_values] = [self, new].map(|inputs| {
            inputs
                .0
                .iter()
                .map(|input| ((&input.name, &input.owner), &input.value))
                .collect::<HashMap<_, _>>()
        });
        let mut seen = HashSet::new();
        let differences = new.0.iter().chain(&self.0).filter_map(
            |Input {
                 name,
                 owner,
                 absent,
                 ..
             }| {
                let [old, new] = [&old_values, &new_values]
                    .map(|values| values.get(&(name, owner)).copied().unwrap_or(absent));
                (old != new && seen.insert((name, owner))).then(|| Difference {
                    name: name.clone(),
                    owner: owner.clone(),
                    old: old.clone(),
                    new: new.clone(),
                })
            },
        );
        differences.collect()
    }
}
