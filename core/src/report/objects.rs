//! Objects as the cluster stores them and as the server resolves them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Field, Kind, Value, ValueSource, results};
use crate::manifest::{Object, PolicySpec, Spec, TenantSpec};
use crate::policy::{Store, resolve_field};

/// A value in a stored `spec`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Stored {
    Value(Value),
    Map(BTreeMap<String, Stored>),
}

results! {
    pub struct StoredObject {
        pub kind: Kind,
        pub namespace: String,
        pub name: String,
        pub spec: Stored,
    }

    pub struct ResolvedPolicy {
        /// It governs the lookups with this `tenantId`.
        pub namespace: String,
        pub name: String,
        pub values: Vec<ResolvedValue>,
        /// The other policies in the namespace, which have no effect.
        pub shadowed: Vec<String>,
    }

    pub struct ResolvedValue {
        pub field: Field,
        /// `None` for an unset field that has no default.
        pub value: Option<Value>,
        pub source: ValueSource,
    }

    pub struct ResolvedQuota {
        pub tenant_id: String,
        pub max_index_entries: Value,
        pub namespace: String,
        pub name: String,
        /// As `namespace/name`.
        pub shadowed: Vec<String>,
    }

    /// The CachePolicy that governs a tenant, or the one to create if there is none.
    #[derive(Eq, Hash)]
    pub struct PolicyRef {
        pub namespace: String,
        pub name: String,
        /// The position in `steps` of the `apply` that put it in force, from 0.
        pub step: Option<usize>,
        pub exists: bool,
    }
}

fn map<'a>(entries: impl Iterator<Item = (&'a str, Option<Stored>)>) -> Stored {
    let mut map = BTreeMap::new();
    map.extend(entries.filter_map(|(key, value)| Some((key.to_owned(), value?))));
    Stored::Map(map)
}

impl Stored {
    pub(crate) fn policy(spec: &PolicySpec) -> Self {
        let fields = |is_strategy| {
            let fields = Field::ALL.iter().filter(move |field| field.is_strategy() == is_strategy);
            fields.map(|field| (field.key(), spec.stored(*field).map(Self::Value)))
        };
        let strategy = spec.stored(Field::RequireChain).map(|_| map(fields(true)));
        map(fields(false).chain([("strategy", strategy)]))
    }

    fn tenant(spec: &TenantSpec) -> Self {
        let text = |text: &str| Some(Self::Value(Value::Text(text.to_owned())));
        let quota = [("maxIndexEntries", spec.max_index_entries.map(|most| Self::Value(Value::Int(most))))];
        let entries = [
            ("tenantID", text(&spec.tenant_id)),
            ("isolationMode", text("Fairness")),
            ("quota", spec.has_quota.then(|| map(quota.into_iter()))),
            ("crypto", spec.has_crypto.then(|| Self::Map(BTreeMap::new()))),
        ];
        map(entries.into_iter())
    }
}

impl StoredObject {
    pub(crate) fn of(object: &Object) -> Self {
        let spec = match &object.spec {
            Spec::Policy(spec) => Stored::policy(spec),
            Spec::Tenant(spec) => Stored::tenant(spec),
        };
        Self { kind: object.kind(), namespace: object.namespace.clone(), name: object.name.clone(), spec }
    }
}

impl ResolvedValue {
    pub(crate) fn all(spec: &PolicySpec) -> Vec<Self> {
        let resolve = |field: &Field| {
            let (value, source) = resolve_field(spec, *field);
            Self { field: *field, value, source }
        };
        Field::ALL.iter().map(resolve).collect()
    }
}

impl ResolvedPolicy {
    pub(crate) fn all(store: &Store) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::new();
        for object in store.policies() {
            match all.last_mut().filter(|last| last.namespace == object.namespace) {
                Some(winner) => winner.shadowed.push(object.name.clone()),
                None => all.extend(object.policy().map(|spec| Self {
                    namespace: object.namespace.clone(),
                    name: object.name.clone(),
                    values: ResolvedValue::all(spec),
                    shadowed: Vec::new(),
                })),
            }
        }
        all
    }
}

impl ResolvedQuota {
    pub(crate) fn all(store: &Store) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::new();
        for (object, spec) in store.quotas().filter_map(|object| Some((object, object.tenant()?))) {
            match all.last_mut().filter(|last| last.tenant_id == spec.tenant_id) {
                Some(winner) => winner.shadowed.push(format!("{}/{}", object.namespace, object.name)),
                None => all.push(Self {
                    tenant_id: spec.tenant_id.clone(),
                    max_index_entries: Value::Int(spec.max_index_entries.unwrap_or(0)),
                    namespace: object.namespace.clone(),
                    name: object.name.clone(),
                    shadowed: Vec::new(),
                }),
            }
        }
        all
    }
}

impl PolicyRef {
    pub(crate) fn of(object: &Object) -> Self {
        Self {
            namespace: object.namespace.clone(),
            name: object.name.clone(),
            step: object.step,
            exists: true,
        }
    }
}
