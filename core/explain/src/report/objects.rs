//! Objects as the cluster stores them and as the server resolves them.

use std::collections::BTreeMap;

use cpol_base::results;
use cpol_input::kind::Kind;
use cpol_input::manifest::{Object, Spec, TenantSpec};
use cpol_input::policy::{Field, FieldExt, PolicySpec, ValueSource};
use cpol_input::shapes::manifest as key;
use cpol_input::store::Store;
use cpol_syntax::Value;
use serde::{Deserialize, Serialize};

/// A value in a stored `spec`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(untagged)]
pub enum Stored {
    /// A scalar.
    Value(Value),
    /// A map, by key.
    Map(BTreeMap<String, Stored>),
}

results! {
    /// An admitted object, with the cluster's defaults filled in.
    pub struct StoredObject {
        /// A CachePolicy or a CacheTenant.
        pub kind: Kind,
        /// `default` if none was written.
        pub namespace: String,
        /// Its `metadata.name`.
        pub name: String,
        /// Its `spec`.
        pub spec: Stored,
    }

    /// The policy in force in a namespace.
    pub struct ResolvedPolicy {
        /// It governs the lookups with this `tenantId`.
        pub namespace: String,
        /// Its `metadata.name`.
        pub name: String,
        /// One for each field.
        pub values: Vec<ResolvedValue>,
        /// The other policies in the namespace, which have no effect.
        pub shadowed: Vec<String>,
    }

    /// What the server enforces for one field.
    pub struct ResolvedValue {
        /// Which one.
        pub field: Field,
        /// Absent for an unset field that has no default.
        pub value: Option<Value>,
        /// Where the value comes from.
        pub source: ValueSource,
    }

    /// The quota in force for a tenant.
    pub struct ResolvedQuota {
        /// Whose it is.
        pub tenant_id: String,
        /// In prefixes.
        #[cfg_attr(feature = "typescript", ts(type = "number | bigint"))]
        pub max_index_entries: Value,
        /// Of the CacheTenant that gives it.
        pub namespace: String,
        /// Of that CacheTenant.
        pub name: String,
        /// The other CacheTenants with a quota for it, as `namespace/name`.
        pub shadowed: Vec<String>,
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
            let fields = Field::ALL
                .iter()
                .filter(move |field| field.is_strategy() == is_strategy);
            fields.map(|field| (field.key(), spec.stored(*field).map(Self::Value)))
        };
        let strategy = spec.stored(Field::RequireChain).map(|_| map(fields(true)));
        map(fields(false).chain([(key::STRATEGY.name, strategy)]))
    }

    fn tenant(spec: &TenantSpec) -> Self {
        let text = |text: &str| Some(Self::Value(Value::Text(text.to_owned())));
        let quota = [(
            key::MAX_INDEX_ENTRIES.name,
            spec.max_index_entries
                .map(|most| Self::Value(Value::Int(most))),
        )];
        let entries = [
            (key::TENANT_ID.name, text(&spec.tenant_id)),
            (key::ISOLATION_MODE.name, text("Fairness")),
            (
                key::QUOTA.name,
                spec.has_quota.then(|| map(quota.into_iter())),
            ),
            (
                key::CRYPTO.name,
                spec.has_crypto.then(|| Self::Map(BTreeMap::new())),
            ),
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
        Self {
            kind: object.kind(),
            namespace: object.namespace.clone(),
            name: object.name.clone(),
            spec,
        }
    }
}

impl ResolvedValue {
    pub(crate) fn all(spec: &PolicySpec) -> Vec<Self> {
        let resolve = |field: &Field| {
            let (value, source) = spec.resolved(*field);
            Self {
                field: *field,
                value,
                source,
            }
        };
        Field::ALL.iter().map(resolve).collect()
    }
}

impl ResolvedPolicy {
    pub(crate) fn all(store: &Store) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::new();
        for object in store.policies() {
            match all
                .last_mut()
                .filter(|last| last.namespace == object.namespace)
            {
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
        for (object, spec) in store
            .quotas()
            .filter_map(|object| Some((object, object.tenant()?)))
        {
            match all
                .last_mut()
                .filter(|last| last.tenant_id == spec.tenant_id)
            {
                Some(winner) => winner
                    .shadowed
                    .push(format!("{}/{}", object.namespace, object.name)),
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
