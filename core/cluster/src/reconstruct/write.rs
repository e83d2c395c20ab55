//! The parts of a case, as YAML.

use cpol_base::clock::Duration;
use cpol_input::kind::{Kind, KindExt};
use cpol_input::manifest::Object;
use cpol_input::policy::{Field, FieldExt};
use cpol_input::shapes::{manifest, scenario as key};
use cpol_syntax::write::{block, map, outline};
use serde_yaml::Value as Yaml;

use crate::cluster::{Cluster, Pod};

pub(super) fn document<'a>(kind: Kind, fields: impl IntoIterator<Item = (&'a str, Yaml)>) -> Yaml {
    let header = [
        (manifest::API_VERSION.name, kind.api_version().into()),
        (manifest::KIND.name, kind.as_str().into()),
    ];
    map(header.into_iter().chain(fields))
}

fn object(kind: Kind, namespace: &str, name: &str, spec: Yaml) -> String {
    let metadata = map([
        (manifest::NAME.name, name.into()),
        (manifest::NAMESPACE.name, namespace.into()),
    ]);
    let fields = [
        (manifest::METADATA.name, metadata),
        (manifest::POLICY_SPEC.name, spec),
    ];
    block(&document(kind, fields), 0) + "---\n"
}

/// With the fields that it writes, and without what the cluster adds.
pub(super) fn policy(policy: &Object) -> String {
    let mut spec = map([]);
    for field in Field::ALL {
        if let Some(setting) = policy.policy().and_then(|spec| spec.written(*field)) {
            let path = field.path();
            let place = path[1..]
                .iter()
                .fold(&mut spec, |it, key| &mut it[key.name]);
            *place = (&setting.value()).into();
        }
    }
    object(Kind::CachePolicy, &policy.namespace, &policy.name, spec)
}

pub(super) fn requiring_chains(tenant: &str) -> String {
    let path = Field::RequireChain.path();
    let spec = path[1..]
        .iter()
        .rev()
        .fold(true.into(), |inner, key| map([(key.name, inner)]));
    object(Kind::CachePolicy, tenant, "deduced", spec)
}

/// Empty for a tenant that has none.
pub(super) fn policy_of(cluster: &Cluster, tenant: &str) -> String {
    let in_force = cluster.store.policies_in(tenant).next();
    in_force.map(|it| policy(it)).unwrap_or_default()
}

/// Under the name of the tenant's own CacheTenant, if that is known.
pub(super) fn quota(cluster: &Cluster, tenant: &str, prefixes: u64) -> String {
    let own = cluster.store.quotas_of(tenant).next();
    let (namespace, name) = own.map_or(("default", "quota"), |it| (&it.namespace, &it.name));
    let most = map([(manifest::MAX_INDEX_ENTRIES.name, prefixes.into())]);
    let spec = map([
        (manifest::TENANT_ID.name, tenant.into()),
        (manifest::QUOTA.name, most),
    ]);
    object(Kind::CacheTenant, namespace, name, spec)
}

/// All that governs a tenant.
pub(super) fn objects_of(cluster: &Cluster, tenant: &str) -> String {
    let prefixes = cluster.store.rules_of(tenant).quota;
    policy_of(cluster, tenant)
        + &prefixes
            .map(|it| quota(cluster, tenant, it))
            .unwrap_or_default()
}

pub(super) fn scenario<'a>(
    (title, description): (&str, &str),
    (tenant, model): (&str, &str),
    fields: impl IntoIterator<Item = (&'a str, Yaml)>,
) -> String {
    let defaults = map([
        (key::TENANT.name, tenant.into()),
        (key::MODEL.name, model.into()),
        (key::SCHEME.name, "vllm".into()),
    ]);
    let header = [
        (key::TITLE.name, title.into()),
        (key::DESCRIPTION.name, description.into()),
        (key::DEFAULTS.name, defaults),
    ];
    outline(&document(Kind::Scenario, header.into_iter().chain(fields)))
}

pub(super) fn prompt(segments: &[&str]) -> Yaml {
    map([(key::PROMPT.name, segments.iter().copied().collect())])
}

pub(super) fn duration(duration: Duration) -> Yaml {
    duration.to_string().into()
}

/// With the digits that the export has, which widening would spoil.
fn rate(rate: f32) -> Yaml {
    rate.to_string().parse::<f64>().unwrap_or_default().into()
}

pub(super) fn replica(pod: &Pod, tenant: Option<&str>, hold: Option<Yaml>) -> Yaml {
    let mut fields = vec![(key::ID.name, pod.id.as_str().into())];
    fields.extend(tenant.map(|tenant| (key::TENANT.name, tenant.into())));
    if let Some(load) = pod.load {
        fields.push((key::PRESSURE.name, rate(load.pressure)));
        fields.push((key::HIT_RATE.name, rate(load.hit_rate)));
        let age = Duration::seconds(pod.lag.0 / Duration::SECOND.0);
        fields.extend((age > Duration::ZERO).then(|| (key::STATS_AGE.name, duration(age))));
    }
    fields.extend(hold.map(|hold| (key::HOLDS.name, vec![hold].into())));
    map(fields)
}
