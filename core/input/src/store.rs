//! The objects in the cluster, and the rules that span them.

use std::collections::BTreeMap;
use std::sync::Arc;

use cpol_base::results;
use cpol_server::Rules;
use cpol_syntax::diagnostic::{Code, Layer, Problems};
use cpol_syntax::words::quoted;

use crate::kind::Kind;
use crate::manifest::Object;
use crate::policy::PolicySpec;

results! {
    /// The CachePolicy that governs a tenant, or the one to create if there is none.
    #[derive(Eq, Hash)]
    pub struct PolicyRef {
        /// It equals the `tenantId`.
        pub namespace: String,
        /// Its `metadata.name`.
        pub name: String,
        /// The position in `steps` of the `apply` that put it in force, from 0.
        pub step: Option<usize>,
        /// False for one to create.
        pub exists: bool,
    }
}

impl Object {
    pub fn reference(&self) -> PolicyRef {
        let Self {
            namespace,
            name,
            step,
            ..
        } = self;
        PolicyRef {
            namespace: namespace.clone(),
            name: name.clone(),
            step: *step,
            exists: true,
        }
    }
}

/// A group (a kind, or a `tenantID`), then namespace and name: the order in which the smallest
/// wins.
type Key = [String; 3];

fn key(group: &str, namespace: &str, name: &str) -> Key {
    [group, namespace, name].map(str::to_owned)
}

#[derive(Clone, Debug, Default)]
struct Sorted(BTreeMap<Key, Arc<Object>>);

impl Sorted {
    /// The objects of a group, in one namespace or in all.
    fn within<'a>(
        &'a self,
        group: &str,
        namespace: Option<&str>,
    ) -> impl Iterator<Item = &'a Arc<Object>> + use<'a> {
        let first = key(group, namespace.unwrap_or_default(), "");
        let compared = if namespace.is_some() { 2 } else { 1 };
        self.0
            .range(first.clone()..)
            .take_while(move |(key, _)| key[..compared] == first[..compared])
            .map(|(_, object)| object)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Store {
    by_kind: Sorted,
    by_tenant_id: Sorted,
    /// Those of `by_tenant_id` that carry a quota.
    quotas: Sorted,
}

impl Store {
    /// Adds the object, and returns the one that it replaces.
    pub fn apply(&mut self, object: &Arc<Object>) -> Option<Arc<Object>> {
        let Object {
            namespace, name, ..
        } = &**object;
        let replaced = self.delete(object.kind(), namespace, name);
        if let Some(tenant) = object.tenant() {
            self.by_tenant_id
                .0
                .insert(key(&tenant.tenant_id, namespace, name), object.clone());
            if tenant.max_index_entries.is_some() {
                self.quotas
                    .0
                    .insert(key(&tenant.tenant_id, namespace, name), object.clone());
            }
        }
        self.by_kind
            .0
            .insert(key(object.kind().as_str(), namespace, name), object.clone());
        replaced
    }

    pub fn delete(&mut self, kind: Kind, namespace: &str, name: &str) -> Option<Arc<Object>> {
        let object = self
            .by_kind
            .0
            .remove(&key(kind.as_str(), namespace, name))?;
        if let Some(tenant) = object.tenant() {
            self.by_tenant_id
                .0
                .remove(&key(&tenant.tenant_id, namespace, name));
            self.quotas
                .0
                .remove(&key(&tenant.tenant_id, namespace, name));
        }
        Some(object)
    }

    /// The policies of a namespace. The first is in force and shadows the others.
    pub fn policies_in(&self, namespace: &str) -> impl Iterator<Item = &Arc<Object>> + use<'_> {
        self.by_kind
            .within(Kind::CachePolicy.as_str(), Some(namespace))
    }

    /// What the policy in force in a namespace says, which is nothing if there is none.
    pub fn spec_in(&self, namespace: &str) -> PolicySpec {
        self.policies_in(namespace)
            .next()
            .and_then(|object| object.policy())
            .cloned()
            .unwrap_or_default()
    }

    /// What the server enforces for a tenant.
    pub fn rules_of(&self, tenant: &str) -> Rules {
        let quota = self
            .quotas_of(tenant)
            .next()
            .and_then(|object| object.tenant()?.max_index_entries);
        Rules {
            policy: self.spec_in(tenant).resolve(),
            quota: quota.map(i64::cast_unsigned),
        }
    }

    /// Every policy, by namespace and name.
    pub fn policies(&self) -> impl Iterator<Item = &Arc<Object>> {
        self.by_kind.within(Kind::CachePolicy.as_str(), None)
    }

    /// The CacheTenants that give this tenant a quota. The first is in force.
    pub fn quotas_of(&self, tenant: &str) -> impl Iterator<Item = &Arc<Object>> + use<'_> {
        self.quotas.within(tenant, None)
    }

    /// Every CacheTenant that carries a quota, by tenant, namespace and name.
    pub fn quotas(&self) -> impl Iterator<Item = &Arc<Object>> {
        self.quotas.0.values()
    }

    /// Applies the object unless it clashes with one that is already here. Says whether it did.
    pub fn admit(&mut self, object: &Arc<Object>, problems: &mut Problems) -> bool {
        let Object {
            namespace, name, ..
        } = &**object;
        let is_other = |other: &&Arc<Object>| (&other.namespace, &other.name) != (namespace, name);
        if let Some(tenant) = object.tenant() {
            let id = quoted(&tenant.tenant_id);
            if let Some(other) = self
                .by_tenant_id
                .within(&tenant.tenant_id, Some(namespace))
                .find(is_other)
            {
                let message = format!(
                    "the CacheTenant `{}` already has the tenantID {id} in `{namespace}`",
                    other.name
                );
                problems.error(object.problem(
                    Code::RepeatedTenantId,
                    message,
                    "Merge the two, or give one another tenantID.",
                ));
                return false;
            }
            if let Some(other) = self
                .quotas_of(&tenant.tenant_id)
                .find(is_other)
                .filter(|_| tenant.max_index_entries.is_some())
            {
                let (namespace, name) = (&other.namespace, &other.name).min((namespace, name));
                let message = format!(
                    "several CacheTenants give {id} a quota, and only that of \
                     `{namespace}/{name}` counts"
                );
                problems.warn(object.problem(
                    Code::ShadowedQuota,
                    message,
                    "Keep one quota for each tenant.",
                ));
            }
        } else if let Some(other) = self.policies_in(namespace).find(is_other)
            && !self
                .by_kind
                .0
                .contains_key(&key(Kind::CachePolicy.as_str(), namespace, name))
        {
            let message = format!(
                "the namespace `{namespace}` already has the CachePolicy `{}`",
                other.name
            );
            let help = format!(
                "Keep one policy in a namespace: merge this into `{}`, or give it that name to \
                 update it.",
                other.name
            );
            let backstop = format!(
                "the smallest name, `{}`, wins whole and shadows `{}`",
                name.min(&other.name),
                name.max(&other.name)
            );
            problems.slip(object.problem(Code::SecondPolicy, message, help), &backstop);
            if problems.layer == Layer::Admission {
                return false;
            }
        }
        if self.apply(object).is_some() && object.step.is_none() {
            let message = format!(
                "this replaces the earlier {} `{namespace}/{name}` whole",
                object.kind()
            );
            problems.warn(object.problem(Code::RepeatedObject, message, "Keep one of them."));
        }
        true
    }
}
