//! A policy that is pasted alone is tried on the last scenario, moved to its namespace.

use cpol_input::edit::kubernetes_value;
use cpol_input::kind::{Kind, KindExt};
use cpol_input::shapes::manifest::{
    API_VERSION, KIND, METADATA, NAME, NAMESPACE, POLICY_SPEC, TENANT_ID,
};
use cpol_input::shapes::scenario as key;
use cpol_syntax::shape::is_snake_case_of;
use cpol_syntax::write::{map, to_value, typed};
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

/// The donor's Scenario, with those of its objects and steps that `own` does not replace.
pub(super) fn borrow(
    donor: &str,
    own: &Reading,
    namespace: &str,
    write: Writer,
) -> Option<Borrowed> {
    let donor = Reading::of(donor);
    let scenario = donor.program.scenario.as_ref()?;
    let is_at_home = donor.governs(namespace)
        && scenario
            .lookups()
            .any(|(_, it)| *it.keys.tenant == *namespace);
    let from = if is_at_home {
        namespace
    } else {
        donor.first_tenant()?
    };
    let mut documents = moved(&donor, from, namespace);
    let mut value = documents.pop()?;
    documents.retain(|object| !is_replaced(object, own));
    // What the scenario says and expects is about its own policy.
    value
        .as_mapping_mut()?
        .retain(|name, _| name != key::TITLE.name && name != key::DESCRIPTION.name);
    let steps = value.get_mut(key::STEPS.name)?.as_sequence_mut()?;
    steps.retain(|step| {
        let object = step.get(key::APPLY.name).or(step.get(key::DELETE.name));
        !object.is_some_and(|object| is_replaced(object, own))
    });
    for step in steps.iter_mut().filter_map(Yaml::as_mapping_mut) {
        step.retain(|name, _| name != key::EXPECT.name);
    }
    documents.push(value);
    Some(Borrowed {
        title: scenario.title.clone(),
        namespace: namespace.to_owned(),
        suffix: written(&documents, write),
    })
}

pub(crate) fn written(documents: &[Yaml], write: Writer) -> String {
    let mut text = "\n".to_owned();
    for document in documents {
        text.extend(["---\n", &write(document)]);
    }
    text
}

/// Its objects and then its Scenario, in which the two tenants have traded names.
pub(crate) fn moved(reading: &Reading, from: &str, to: &str) -> Vec<Yaml> {
    let objects = reading.parsed.objects().filter_map(|(kind, root)| {
        let spec = root.get(&POLICY_SPEC);
        let spec = match kind {
            Kind::CachePolicy => spec.as_ref().map(kubernetes_value),
            Kind::CacheTenant => spec.as_ref().map(to_value),
            _ => return None,
        };
        let names = [&NAME, &NAMESPACE].map(|it| (it.name, root.text_at(&[&METADATA, it])));
        let names = names.into_iter().filter(|(_, name)| !name.is_empty());
        Some(map([
            (API_VERSION.name, kind.api_version().into()),
            (KIND.name, kind.as_str().into()),
            (
                METADATA.name,
                map(names.map(|(key, name)| (key, name.into()))),
            ),
            (POLICY_SPEC.name, spec.unwrap_or_else(|| map([]))),
        ]))
    });
    let scenario = reading.parsed.first(Kind::Scenario);
    let mut all: Vec<Yaml> = objects.chain(scenario.as_ref().map(to_value)).collect();
    for document in &mut all {
        trade(document, from, to);
    }
    all
}

fn is(value: &Yaml, name: &str) -> bool {
    value.as_str() == Some(name) || *value == typed(name)
}

/// Whether `own` has an object for what this object, or this deletion, governs.
fn is_replaced(object: &Yaml, own: &Reading) -> bool {
    let names = object.get(METADATA.name).unwrap_or(object);
    own.program.objects.iter().any(|ours| {
        let is_there = is(&names[NAMESPACE.name], &ours.namespace);
        let is_for_the_same = match ours.policy() {
            Some(_) => is_there,
            None => {
                is(
                    &object[POLICY_SPEC.name][TENANT_ID.name],
                    ours.governed_tenant(),
                ) || (is_there && is(&names[NAME.name], &ours.name))
            }
        };
        is(&object[KIND.name], ours.kind().as_str()) && is_for_the_same
    })
}

fn trade(value: &mut Yaml, one: &str, other: &str) {
    for item in value.as_sequence_mut().into_iter().flatten() {
        trade(item, one, other);
    }
    for (name, value) in value.as_mapping_mut().into_iter().flatten() {
        let name = name.as_str().unwrap_or_default();
        if let Some(names) = value.as_mapping_mut()
            && [METADATA.name, key::DELETE.name].contains(&name)
            && !names.contains_key(NAMESPACE.name)
        {
            names.insert(NAMESPACE.name.into(), "default".into());
        }
        let is_tenant = [key::TENANT.name, TENANT_ID.name, NAMESPACE.name].contains(&name)
            || is_snake_case_of(name, key::TENANT.name);
        if is_tenant && is(value, one) {
            *value = other.into();
        } else if is_tenant && is(value, other) {
            *value = one.into();
        } else if name != key::SEGMENTS.name {
            trade(value, one, other);
        }
    }
}
