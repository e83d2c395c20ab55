//! One CachePolicy out of a text, fit for `kubectl apply`.

use cpol_input::kind::Kind;
use cpol_input::manifest::admit;
use cpol_input::parsed::Parsed;
use cpol_input::policy::{Field, FieldExt, ValueSource};
use cpol_input::shapes::manifest as key;
use cpol_input::store::PolicyRef;
use cpol_syntax::diagnostic::{Findings, Layer};
use cpol_syntax::document::Node;
use cpol_syntax::source::Sources;
use cpol_syntax::write::{block, map, to_value};

use crate::edit::{Edit, empty_policy, find_policy};

const REFUSED: &str = "Fix the policy's errors first; the cluster would refuse it.";

/// With its labels, its annotations and, where it is a document of its own, its comments. Faults in
/// other documents do not matter. A value that the server would clamp is clamped.
pub fn manifest(text: &str, policy: &PolicyRef) -> Result<String, String> {
    let mut findings = Findings::new(Layer::Resolution);
    let parsed = Parsed::read(&Sources::text(text), &mut findings);
    let Some(root) = find_policy(&parsed, policy) else {
        return if policy.exists {
            Err(REFUSED.to_owned())
        } else {
            Ok(block(&empty_policy(policy), 0))
        };
    };
    let object = admit(
        &root.as_root(),
        Kind::CachePolicy,
        &mut Findings::new(Layer::Resolution),
    );
    let spec = object
        .as_ref()
        .and_then(|object| object.policy())
        .ok_or(REFUSED)?;
    let mut manifest = own_document(text, &root).unwrap_or_else(|| rewritten(&root, policy));
    let mut alone = policy.clone();
    alone.step = None;
    for field in Field::ALL {
        if let (Some(value), ValueSource::Clamped) = spec.resolved(*field) {
            manifest = Edit::Policy(alone.clone(), *field, value.to_string()).apply(&manifest)?;
        }
    }
    Ok(manifest)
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
    (is_alone && !is_export).then(|| format!("{}\n", text[start..end].trim_matches('\n')))
}

/// Without what the cluster sets.
fn rewritten(root: &Node, policy: &PolicyRef) -> String {
    let mut manifest = empty_policy(policy);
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
fn kubernetes_value(node: &Node) -> serde_yaml::Value {
    if let Some(field) = node.key().and_then(|key| Field::find(key.text())) {
        (&field.value_of(node.text())).into()
    } else {
        let written = node.entries().filter(|entry| !entry.value.is_null());
        map(written.map(|entry| (entry.key, kubernetes_value(&entry.value))))
    }
}
