//! An admitted object.

use super::{Field, Kind, Value};
use crate::diagnostic::{Code, Finding};
use crate::document::{Node, Scalar, Span};

/// The fields as written.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PolicySpec {
    written: [Option<Value>; Field::ALL.len()],
    has_strategy: bool,
}

impl PolicySpec {
    pub(crate) fn read(spec: &Node) -> Self {
        let written = std::array::from_fn(|at| {
            let field = Field::ALL[at];
            spec.at(field.as_str()).map(|node| field.value_of(node.text()))
        });
        Self { written, has_strategy: spec.get("strategy").is_some() }
    }

    pub fn written(&self, field: Field) -> Option<&Value> {
        self.written[field as usize].as_ref()
    }

    pub fn set(&mut self, field: Field, value: Value) {
        self.written[field as usize] = Some(value);
        self.has_strategy |= field.is_strategy();
    }

    /// As written, or else the server's default.
    pub fn value(&self, field: Field) -> Option<Value> {
        self.written(field).cloned().or_else(|| field.default_value())
    }

    pub fn flag(&self, field: Field) -> bool {
        self.value(field) == Some(Value::Bool(true))
    }

    /// As the cluster stores it. The TTL's default is the server's, not the cluster's.
    pub fn stored(&self, field: Field) -> Option<Value> {
        let is_defaulted = field != Field::EvictionTtl && (self.has_strategy || !field.is_strategy());
        if is_defaulted { self.value(field) } else { self.written(field).cloned() }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct TenantSpec {
    pub tenant_id: String,
    pub max_index_entries: Option<i64>,
    pub has_quota: bool,
    pub has_crypto: bool,
}

impl TenantSpec {
    pub(super) fn read(spec: &Node) -> Self {
        Self {
            tenant_id: spec.text_at("tenantID").to_owned(),
            max_index_entries: match Scalar::resolve(spec.text_at("quota.maxIndexEntries")) {
                Scalar::Int(number) => Some(number),
                _ => None,
            },
            has_quota: spec.get("quota").is_some(),
            has_crypto: spec.get("crypto").is_some(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Spec {
    Policy(PolicySpec),
    Tenant(TenantSpec),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    pub namespace: String,
    pub name: String,
    pub spec: Spec,
    /// The step that applies it, if one does.
    pub step: Option<usize>,
    /// The value that makes it unique: a policy's name, a tenant's `tenantID`.
    pub span: Span,
}

impl Object {
    pub(super) fn new(root: &Node, spec: Spec) -> Self {
        let unique = root.at(Self::unique_path(&spec)).map(|node| node.span());
        Self {
            namespace: Self::namespace_of(root).to_owned(),
            name: root.text_at("metadata.name").to_owned(),
            spec,
            step: None,
            span: unique.unwrap_or_default(),
        }
    }

    pub fn namespace_of<'a>(root: &Node<'a>) -> &'a str {
        Some(root.text_at("metadata.namespace")).filter(|written| !written.is_empty()).unwrap_or("default")
    }

    fn unique_path(spec: &Spec) -> &'static str {
        match spec {
            Spec::Policy(_) => "metadata.name",
            Spec::Tenant(_) => "spec.tenantID",
        }
    }

    pub fn kind(&self) -> Kind {
        match self.spec {
            Spec::Policy(_) => Kind::CachePolicy,
            Spec::Tenant(_) => Kind::CacheTenant,
        }
    }

    pub fn policy(&self) -> Option<&PolicySpec> {
        if let Spec::Policy(spec) = &self.spec { Some(spec) } else { None }
    }

    pub fn tenant(&self) -> Option<&TenantSpec> {
        if let Spec::Tenant(spec) = &self.spec { Some(spec) } else { None }
    }

    pub fn finding(&self, code: Code, message: impl Into<String>, help: impl Into<String>) -> Finding {
        Finding {
            path: Self::unique_path(&self.spec).to_owned(),
            ..Finding::new(code, self.span, message, help)
        }
    }
}
