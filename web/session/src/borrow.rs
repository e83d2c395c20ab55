//! A policy that is pasted alone is tried on the last scenario, moved to its namespace.

use cpol_input::kind::Kind;
use cpol_input::shapes::scenario as key;
use cpol_syntax::shape::is_snake_case_of;
use cpol_syntax::write::{to_value, typed};
use serde::{Deserialize, Serialize};
use serde_yaml::Value as Yaml;

use crate::reading::Reading;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Borrowed {
    pub title: String,
    pub namespace: String,
    /// To be added to the user's text. It starts with a separator.
    pub suffix: String,
}

/// How a borrowed scenario is written. An argument, so that the embed links no YAML emitter.
pub(crate) type Writer = fn(&Yaml) -> String;

pub(super) fn borrow(donor: &str, namespace: &str, write: Writer) -> Option<Borrowed> {
    let Reading {
        parsed, program, ..
    } = Reading::of(donor);
    let scenario = program.scenario?;
    let (_, first) = scenario.lookups().next()?;
    let mut value = to_value(&parsed.first(Kind::Scenario)?);
    // What the scenario says and expects is about its own policy, and its steps must not replace
    // this one.
    value
        .as_mapping_mut()?
        .retain(|name, _| name != key::TITLE.name && name != key::DESCRIPTION.name);
    let steps = value.get_mut(key::STEPS.name)?.as_sequence_mut()?;
    steps
        .retain(|step| step.get(key::APPLY.name).is_none() && step.get(key::DELETE.name).is_none());
    for step in steps.iter_mut().filter_map(Yaml::as_mapping_mut) {
        step.retain(|name, _| name != key::EXPECT.name);
    }
    move_tenant(&mut value, &typed(&first.keys.tenant), namespace);
    Some(Borrowed {
        title: scenario.title.clone(),
        namespace: namespace.to_owned(),
        suffix: format!("\n---\n{}", write(&value)),
    })
}

fn move_tenant(value: &mut Yaml, from: &Yaml, to: &str) {
    match value {
        Yaml::Sequence(items) => items
            .iter_mut()
            .for_each(|item| move_tenant(item, from, to)),
        Yaml::Mapping(entries) => {
            for (name, value) in entries {
                let is_tenant = |name: &str| {
                    name == key::TENANT.name || is_snake_case_of(name, key::TENANT.name)
                };
                if name.as_str().is_some_and(is_tenant) && value == from {
                    *value = to.into();
                } else {
                    move_tenant(value, from, to);
                }
            }
        }
        _ => {}
    }
}
