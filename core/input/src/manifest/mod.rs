//! Admission: what `kubectl apply` would make of one object.

mod harm;
mod metadata;
mod object;
mod warnings;

use cpol_server::message::PROBE_TENANT;
use cpol_syntax::diagnostic::{Code, Problem, Problems};
use cpol_syntax::document::{Node, Scalar};
use cpol_syntax::shape::{self, Dialect, Type};
pub use harm::{SEE_THE_GUIDE, warn_of_harm};
pub use metadata::is_namespace;
pub use object::{Object, Spec, TenantSpec};

use crate::kind::{Kind, KindExt};
use crate::policy::{Field, FieldExt, PolicySpec};
use crate::shapes::manifest::{STATUS, TENANT_ID, TENANT_SPEC};

/// Judges a CachePolicy or CacheTenant by itself. The rules that span objects are in
/// [`crate::store::Store`].
pub fn admit(root: &Node, kind: Kind, problems: &mut Problems) -> Option<Object> {
    if let Some(error) = lost_indentation(root, kind) {
        problems.error(error);
        return None;
    }
    let errors_before = problems.errors();
    shape::check(
        root,
        Type::Object(kind.shape()),
        Dialect::Kubernetes,
        problems,
    );
    metadata::check(root, problems);
    if let Some(status) = root.get(&STATUS) {
        refuse_non_finite(&status, problems);
    }
    let spec = match kind {
        Kind::CacheTenant => Spec::Tenant(admit_tenant(root, problems)),
        _ => Spec::Policy(admit_policy(root, problems)),
    };
    (problems.errors() == errors_before).then(|| {
        let object = Object::new(root, spec);
        warnings::warn_of_surprises(root, &object, problems);
        object
    })
}

fn admit_policy(root: &Node, problems: &mut Problems) -> PolicySpec {
    let spec = PolicySpec::read(root);
    if let Some((conflict, blamed)) = spec.conflict().zip(root.at(&Field::RequireChain.path())) {
        problems.error(blamed.problem(conflict.code, conflict.message, conflict.help));
    }
    spec
}

fn admit_tenant(root: &Node, problems: &mut Problems) -> TenantSpec {
    if let Some(id) = root.at(&[&TENANT_SPEC, &TENANT_ID]).filter(Node::is_scalar) {
        let help = "Use the `tenantId` that the gateway sends.";
        match id.text() {
            "" => {
                problems.error(id.problem(
                    Code::InvalidValue,
                    "`tenantID` must not be empty",
                    help,
                ));
            }
            PROBE_TENANT => problems.error(id.problem(
                Code::InvalidValue,
                "this tenant is reserved for the server's probe",
                help,
            )),
            _ => {}
        }
    }
    TenantSpec::read(root)
}

/// kubectl turns the whole object into JSON, even the parts that the cluster then ignores.
fn refuse_non_finite(node: &Node, problems: &mut Problems) {
    node.walk(&mut |node| {
        if matches!(node.scalar(), Some(Scalar::Float(value)) if !value.is_finite()) {
            problems.error(node.problem(
                Code::InvalidValue,
                "kubectl cannot send this number",
                "Put it in quotes.",
            ));
        }
    });
}

/// An empty `metadata:` or `spec:` whose fields stand beside it: one fault, not one for each field.
fn lost_indentation(root: &Node, kind: Kind) -> Option<Problem> {
    kind.shape().properties.iter().find_map(|section| {
        let Type::Object(shape) = section.kind else {
            return None;
        };
        root.written(section.name).filter(Node::is_null)?;
        // No-break spaces look like indentation, but are part of the key.
        let stray = root.find(&|key| shape.property(key.trim_start()).is_some())?;
        let message = format!(
            "{} is flush left: this manifest has lost its indentation",
            stray.name()
        );
        let help = "Indent the fields under `metadata:` and `spec:` by two spaces. Copying from \
             a web page can drop them.";
        Some(stray.key_problem(Code::LostIndentation, message, help))
    })
}
