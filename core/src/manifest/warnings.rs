//! What is admitted, but will not do what its author thinks.

use super::{Field, Object, PolicySpec, Spec, Value};
use crate::clock::Duration;
use crate::diagnostic::{Code, Finding, Findings};
use crate::document::{Document, Node, Sources};
use crate::words::quoted;

pub(super) fn warn_of_surprises(root: &Node, object: &Object, findings: &mut Findings) {
    let is_export = root.at("metadata.uid").is_some() || root.at("metadata.resourceVersion").is_some();
    if let Some(status) =
        root.get("status").filter(|status| !is_export && (status.is_scalar() || status.count() > 0))
    {
        let message = "`status` is reserved for the cluster, and what is written here is ignored";
        findings.warn(status.key_finding(
            Code::StatusIgnored,
            message,
            "Remove it; settings belong under `spec`.",
        ));
    }
    let mut warn = |path: &str, code, message: &str, help: &str| {
        if let Some(node) = root.at(&format!("spec.{path}")) {
            findings.warn(node.finding(code, message, help));
        }
    };
    match &object.spec {
        Spec::Policy(spec) => policy_surprises(spec, &mut |field, code, message, help| {
            warn(field.as_str(), code, message, help)
        }),
        Spec::Tenant(spec) if spec.max_index_entries == Some(0) => warn(
            "quota.maxIndexEntries",
            Code::ZeroQuota,
            "a quota of 0 is not unlimited: every prefix of this tenant is evicted as it is reported",
            "Remove the field for no quota.",
        ),
        Spec::Tenant(_) => {}
    }
}

/// `warn` speaks only of a field that is written.
fn policy_surprises(spec: &PolicySpec, warn: &mut dyn FnMut(Field, Code, &str, &str)) {
    let text = |field| spec.written(field).map(Value::to_string).unwrap_or_default();
    if text(Field::LookupTimeoutMs) == "0" {
        let message = "`lookupTimeoutMs: 0` means unbounded, not instant";
        warn(
            Field::LookupTimeoutMs,
            Code::UnboundedTimeout,
            message,
            "Remove the field, or give a budget of 1 or more.",
        );
    }
    if spec.flag(Field::RequireChain) && spec.flag(Field::EnableTenantHot) {
        let message =
            "`enableTenantHot` has no effect beside `requireChain`: TENANT_HOT never answers a chain";
        let blamed = if spec.written(Field::EnableTenantHot).is_some() {
            Field::EnableTenantHot
        } else {
            Field::RequireChain
        };
        warn(
            blamed,
            Code::UnreachableTenantHot,
            message,
            "Write `enableTenantHot: false`, or drop `requireChain`.",
        );
    }
    if text(Field::RoutingFloorScore).parse::<f32>().is_ok_and(|floor| floor > 0.1 && floor < 1.0) {
        let message = "`routingFloorScore` is in tokens, not a share or a margin, so this filters hardly more than the default";
        let help = "Scores are matched tokens times factors up to about 1. To ask for a real match, try a value such as \"100\".";
        warn(Field::RoutingFloorScore, Code::FloorIsNoMargin, message, help);
    }
    if Duration::parse(&text(Field::EvictionTtl)).is_ok_and(|ttl| ttl < Duration::SECOND) {
        let message = "entries expire in under a second, so almost nothing will match";
        warn(Field::EvictionTtl, Code::ShortTtl, message, "`ms` is milliseconds; minutes are `m`.");
    }
}

/// kubectl accepts a repeated key and keeps the last, so a forgotten `---` silently loses an object.
pub fn warn_of_repeats(document: &Document, root: &Node, sources: &Sources, findings: &mut Findings) {
    let separator = document
        .repeats
        .iter()
        .find(|repeat| repeat.is_top_level && matches!(&*repeat.key, "apiVersion" | "kind"));
    if let Some(repeat) = separator {
        let message = "a second object starts here with no `---` before it, so it overwrites the first";
        findings.warn(Finding {
            path: repeat.key.clone(),
            ..Finding::new(Code::MissingSeparator, repeat.second, message, "Put a `---` line above.")
        });
    }
    for repeat in document.repeats.iter().filter(|repeat| separator.is_none() || !repeat.is_top_level) {
        let message = format!(
            "{} is repeated, and this one replaces the one on line {}",
            quoted(&repeat.key),
            sources.line_number(repeat.first.start)
        );
        let path = path_to(root, repeat.second.start).unwrap_or_default();
        findings.warn(Finding {
            path,
            ..Finding::new(Code::RepeatedKey, repeat.second, message, "Keep one of them.")
        });
    }
}

/// The path of the key at `offset`, starting at the innermost object around it.
fn path_to(node: &Node, offset: u32) -> Option<String> {
    let node = if node.get("metadata").is_some() { node.as_root() } else { node.clone() };
    let mut children = node.items().chain(node.entries().map(|entry| entry.value));
    children.find_map(|child| match child.key() {
        Some(key) if key.span().start == offset => Some(child.path()),
        _ if child.span().range().contains(&(offset as usize)) => path_to(&child, offset),
        _ => None,
    })
}
