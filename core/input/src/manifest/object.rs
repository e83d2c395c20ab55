//! An admitted object.

use cpol_syntax::diagnostic::{Code, Problem};
use cpol_syntax::document::{Node, Scalar};
use cpol_syntax::shape::{Property, dotted};
use cpol_syntax::source::Span;

use crate::kind::Kind;
use crate::policy::PolicySpec;
use crate::shapes::manifest::{
    CRYPTO, MAX_INDEX_ENTRIES, METADATA, NAME, NAMESPACE, QUOTA, TENANT_ID, TENANT_SPEC,
};

#[derive(Clone, Debug, PartialEq)]
pub struct TenantSpec {
    pub tenant_id: String,
    pub max_index_entries: Option<i64>,
    pub has_quota: bool,
    pub has_crypto: bool,
}

impl TenantSpec {
    pub(super) fn read(root: &Node) -> Self {
        let most = root.text_at(&[&TENANT_SPEC, &QUOTA, &MAX_INDEX_ENTRIES]);
        Self {
            tenant_id: root.text_at(&[&TENANT_SPEC, &TENANT_ID]).to_owned(),
            max_index_entries: match Scalar::resolve(most) {
                Scalar::Int(number) => Some(number),
                _ => None,
            },
            has_quota: root.at(&[&TENANT_SPEC, &QUOTA]).is_some(),
            has_crypto: root.at(&[&TENANT_SPEC, &CRYPTO]).is_some(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
#[expect(
    clippy::large_enum_variant,
    reason = "an object is always behind an `Arc`"
)]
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
        let unique = root.at(&Self::unique_path(&spec)).map(|node| node.span());
        Self {
            namespace: Self::namespace_of(root).to_owned(),
            name: root.text_at(&[&METADATA, &NAME]).to_owned(),
            spec,
            step: None,
            span: unique.unwrap_or_default(),
        }
    }

    pub fn namespace_of<'a>(root: &Node<'a>) -> &'a str {
        Self::namespace_in(root, &[&METADATA, &NAMESPACE])
    }

    /// As written at `path`, or else as given for the whole text, or else `default`.
    pub fn namespace_in<'a>(node: &Node<'a>, path: &[&Property]) -> &'a str {
        match (node.text_at(path), &*node.tree().namespace) {
            ("", "") => "default",
            ("", namespace) | (namespace, _) => namespace,
        }
    }

    fn unique_path(spec: &Spec) -> [&'static Property; 2] {
        match spec {
            Spec::Policy(_) => [&METADATA, &NAME],
            Spec::Tenant(_) => [&TENANT_SPEC, &TENANT_ID],
        }
    }

    pub fn kind(&self) -> Kind {
        match self.spec {
            Spec::Policy(_) => Kind::CachePolicy,
            Spec::Tenant(_) => Kind::CacheTenant,
        }
    }

    pub fn policy(&self) -> Option<&PolicySpec> {
        if let Spec::Policy(spec) = &self.spec {
            Some(spec)
        } else {
            None
        }
    }

    pub fn tenant(&self) -> Option<&TenantSpec> {
        if let Spec::Tenant(spec) = &self.spec {
            Some(spec)
        } else {
            None
        }
    }

    /// The `tenantId` of the lookups that it bears on.
    pub fn governed_tenant(&self) -> &str {
        self.tenant()
            .map_or(&self.namespace, |spec| &spec.tenant_id)
    }

    pub fn problem(
        &self,
        code: Code,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Problem {
        Problem::new(code, self.span, message, help)
            .with_path(dotted(&Self::unique_path(&self.spec)))
    }
}
