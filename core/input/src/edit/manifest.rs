//! One CachePolicy out of a text, fit for `kubectl apply`.

use crate::kind::Kind;
use crate::manifest::admit;
use crate::parsed::Parsed;
use crate::policy::{Field, FieldExt, PolicySpec, Setting, ValueSource};
use crate::shapes::manifest as key;
use crate::store::PolicyRef;
use cpol_syntax::diagnostic::{Layer, Problems};
use cpol_syntax::document::Node;
use cpol_syntax::source::Sources;
use cpol_syntax::write::{block, map, to_value};

use super::document::empty_policy;
use super::path::{Writing, find_policy, with_root, write_policy};
use super::target::Target;
use cpol_syntax::Value;

const REFUSED: &str = "Fix the policy's errors first; the cluster would refuse it.";

/// With its labels, its annotations and, where it is a document of its own, its comments. Faults in
/// other documents do not matter. A value that the server would clamp is clamped.
pub fn manifest(text: &str, policy: &PolicyRef) -> Result<String, String> {
    changed_manifest(text, policy, &[])
}

/// The same with some fields changed.
pub fn changed_manifest(
    text: &str,
    policy: &PolicyRef,
    changes: &[(Field, Value)],
) -> Result<String, String> {
    let mut alone = policy.clone();
    alone.step = None;
    let mut problems = Problems::new(Layer::Resolution);
    let parsed = Parsed::read(&Sources::text(text), &mut problems);
    let Some(root) = find_policy(&parsed, policy) else {
        return if policy.exists {
            Err(REFUSED.to_owned())
        } else {
            with_values(&block(&empty_policy(policy), 0), &alone, changes)
                .ok_or_else(|| REFUSED.to_owned())
        };
    };
    let object = admit(
        &root.as_root(),
        Kind::CachePolicy,
        &mut Problems::new(Layer::Resolution),
    );
    let spec = object
        .as_ref()
        .and_then(|object| object.policy())
        .ok_or(REFUSED)?;
    let clamped = |field: &Field| match spec.resolved(*field) {
        (Some(value), ValueSource::Clamped) => Some((*field, value)),
        _ => None,
    };
    let mut values: Vec<_> = Field::ALL.iter().filter_map(clamped).collect();
    values.extend_from_slice(changes);
    own_document(text, &root)
        .and_then(|own| with_values(&own, &alone, &values))
        .or_else(|| with_values(&rewritten(&root, policy), &alone, &values))
        .ok_or_else(|| REFUSED.to_owned())
}

/// `text` with these values in its policy. `None` if a syntax error or an anchor is in the way.
pub fn with_values(text: &str, policy: &PolicyRef, values: &[(Field, Value)]) -> Option<String> {
    let write = |text: String, (field, value): &(Field, Value)| {
        write_policy(&text, policy, *field, &Writing::Value(value.into()))
    };
    let edited = values.iter().try_fold(text.to_owned(), write)?;
    let (old, new) = (spec_in(text, policy)?, spec_in(&edited, policy)?);
    // Through an anchor, one field's value may be another's too.
    let is_as_meant = |field: &Field| match values.iter().rfind(|(it, _)| it == field) {
        Some((_, value)) => new.written(*field).map(Setting::value).as_ref() == Some(value),
        None => new.written(*field) == old.written(*field),
    };
    Field::ALL.iter().all(is_as_meant).then_some(edited)
}

fn spec_in(text: &str, policy: &PolicyRef) -> Option<PolicySpec> {
    with_root(text, Target::Policy(policy), |_, root| {
        Some(root.as_ref().map(PolicySpec::read).unwrap_or_default())
    })
}

/// The text between the separators around it, if that holds nothing else and is no export.
fn own_document(text: &str, root: &Node) -> Option<String> {
    let span = root.span().range();
    let separator = text[..span.start]
        .rfind("\n---")
        .map(|at| at + 1)
        .or(text.starts_with("---").then_some(0));
    let start = separator.map_or(Some(0), |at| {
        Some(at + text[at..span.start].find('\n')? + 1)
    })?;
    let end = text[span.end..]
        .find("\n---")
        .map_or(text.len(), |at| span.end + at);
    let is_remark = |line: &str| line.trim().is_empty() || line.trim_start().starts_with('#');
    let is_alone = text[start..span.start]
        .lines()
        .chain(text[span.end..end].lines())
        .all(is_remark);
    let is_export = [&key::UID, &key::RESOURCE_VERSION]
        .iter()
        .any(|set| root.at(&[&key::METADATA, set]).is_some());
    // Remarks above a file's first separator belong to no other document.
    let head = &text[..separator.unwrap_or(0)];
    let start = if head.contains('#') && head.lines().all(is_remark) {
        0
    } else {
        start
    };
    (is_alone && !is_export).then(|| format!("{}\n", text[start..end].trim_matches('\n')))
}

/// Without what the cluster sets.
fn rewritten(root: &Node, policy: &PolicyRef) -> String {
    let mut manifest = empty_policy(policy);
    if let Some(metadata) = manifest[key::METADATA.name].as_mapping_mut()
        && root.text_at(&[&key::METADATA, &key::NAMESPACE]).is_empty()
    {
        metadata.shift_remove(key::NAMESPACE.name);
    }
    for kept in [&key::LABELS, &key::ANNOTATIONS, &key::FINALIZERS] {
        if let Some(node) = root.at(&[&key::METADATA, kept]) {
            manifest[key::METADATA.name][kept.name] = to_value(&node);
        }
    }
    let annotations = manifest[key::METADATA.name].get_mut(key::ANNOTATIONS.name);
    if let Some(annotations) = annotations.and_then(|annotations| annotations.as_mapping_mut()) {
        annotations.shift_remove("kubectl.kubernetes.io/last-applied-configuration");
    }
    if let Some(spec) = root.get(&key::POLICY_SPEC) {
        manifest[key::POLICY_SPEC.name] = kubernetes_value(&spec);
    }
    block(&manifest, 0)
}

/// A policy's `spec` with each value in the type that kubectl would give it: `yes` is a boolean.
pub fn kubernetes_value(node: &Node) -> serde_yaml::Value {
    if let Some(field) = node.key().and_then(|key| Field::find(key.text())) {
        (&field.value_of(node.text())).into()
    } else {
        let written = node.entries().filter(|entry| !entry.value.is_null());
        map(written.map(|entry| (entry.key, kubernetes_value(&entry.value))))
    }
}
