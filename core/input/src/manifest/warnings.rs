//! What is admitted, but will not do what its author thinks.

use cpol_base::clock::Duration;
use cpol_syntax::diagnostic::{Code, Problems};
use cpol_syntax::document::Node;
use cpol_syntax::shape::Property;

use super::{Object, Spec};
use crate::policy::{Field, FieldExt, PolicySpec, Setting};
use crate::shapes::manifest::{
    MAX_INDEX_ENTRIES, METADATA, QUOTA, RESOURCE_VERSION, STATUS, TENANT_SPEC, UID,
};

pub(super) fn warn_of_surprises(root: &Node, object: &Object, problems: &mut Problems) {
    let is_export = [&UID, &RESOURCE_VERSION]
        .iter()
        .any(|set| root.at(&[&METADATA, set]).is_some());
    if let Some(status) = root
        .get(&STATUS)
        .filter(|status| !is_export && (status.is_scalar() || status.count() > 0))
    {
        let message = "`status` is reserved for the cluster, and what is written here is ignored";
        problems.warn(status.key_problem(
            Code::StatusIgnored,
            message,
            "Remove it; settings belong under `spec`.",
        ));
    }
    let mut warn = |path: &[&Property], code, message: &str, help: &str| {
        if let Some(node) = root.at(path) {
            problems.warn(node.problem(code, message, help));
        }
    };
    match &object.spec {
        Spec::Policy(spec) => policy_surprises(spec, &mut |field, code, message, help| {
            warn(&field.path(), code, message, help);
        }),
        Spec::Tenant(spec) if spec.max_index_entries == Some(0) => warn(
            &[&TENANT_SPEC, &QUOTA, &MAX_INDEX_ENTRIES],
            Code::ZeroQuota,
            "a quota of 0 is not unlimited: every prefix of this tenant is evicted as it is \
             reported",
            "Remove the field for no quota.",
        ),
        Spec::Tenant(_) => {}
    }
}

/// `warn` speaks only of a field that is written.
fn policy_surprises(spec: &PolicySpec, warn: &mut dyn FnMut(Field, Code, &str, &str)) {
    let policy = spec.resolve();
    if spec.written(Field::LookupTimeoutMs) == Some(&Setting::LookupTimeoutMs(0)) {
        let message = "`lookupTimeoutMs: 0` means unbounded, not instant";
        warn(
            Field::LookupTimeoutMs,
            Code::UnboundedTimeout,
            message,
            "Remove the field, or give a budget of 1 or more.",
        );
    }
    if policy.require_chain && policy.tenant_hot {
        let message = "`enableTenantHot` has no effect beside `requireChain`: TENANT_HOT never \
             answers a chain";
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
    if policy.routing_floor_score > 0.1 && policy.routing_floor_score < 1.0 {
        let message = "`routingFloorScore` is in tokens, not a share or a margin, so this \
             filters hardly more than the default";
        let help = "Scores are matched tokens times factors up to about 1. To ask for a real \
             match, try a value such as \"100\".";
        warn(
            Field::RoutingFloorScore,
            Code::FloorIsNoMargin,
            message,
            help,
        );
    }
    if policy.ttl < Duration::SECOND {
        let message = "entries expire in under a second, so almost nothing will match";
        warn(
            Field::EvictionTtl,
            Code::ShortTtl,
            message,
            "`ms` is milliseconds; minutes are `m`.",
        );
    }
}
