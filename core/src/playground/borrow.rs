//! A policy that is pasted alone is tried on the last scenario, moved to its namespace.

use serde::{Deserialize, Serialize};
use serde_yaml::Value as Yaml;

use super::edit::find_kind;
use super::write::to_value;
use crate::diagnostic::{Findings, Layer};
use crate::document::{self, Sources};
use crate::manifest::Kind;
use crate::program::{Program, recognise_all};
use crate::report::results;

results! {
    pub struct Borrowed {
        pub title: String,
        pub namespace: String,
        /// To be added to the user's text. It starts with a separator.
        pub suffix: String,
    }
}

pub(super) fn borrow(donor: &str, namespace: &str) -> Option<Borrowed> {
    let (sources, mut findings) = (Sources::text(donor), Findings::new(Layer::Resolution));
    let tree = document::read(&sources, &mut findings);
    let found = recognise_all(&tree, &sources, &mut findings);
    let scenario = Program::from_found(&found, &sources, &mut findings).scenario?;
    let (_, first) = scenario.lookups().next()?;
    let mut value = to_value(&find_kind(&found, Kind::Scenario)?);
    // What the scenario says and expects is about its own policy, and its steps must not replace this one.
    value.as_mapping_mut()?.retain(|key, _| key != "title" && key != "description");
    let steps = value.get_mut("steps")?.as_sequence_mut()?;
    steps.retain(|step| step.get("apply").is_none() && step.get("delete").is_none());
    for step in steps.iter_mut().filter_map(Yaml::as_mapping_mut) {
        step.retain(|key, _| key != "expect");
    }
    move_tenant(&mut value, &super::write::typed(&first.keys.tenant), namespace);
    Some(Borrowed {
        title: scenario.title.clone(),
        namespace: namespace.to_owned(),
        suffix: format!("\n---\n{}", serde_yaml::to_string(&value).ok()?),
    })
}

fn move_tenant(value: &mut Yaml, from: &Yaml, to: &str) {
    match value {
        Yaml::Sequence(items) => items.iter_mut().for_each(|item| move_tenant(item, from, to)),
        Yaml::Mapping(entries) => {
            for (key, value) in entries {
                match key.as_str() {
                    Some("tenantId" | "tenant_id") if value == from => *value = to.into(),
                    _ => move_tenant(value, from, to),
                }
            }
        }
        _ => {}
    }
}
