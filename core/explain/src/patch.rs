//! A change of policy, for asking "what if?" without editing the text.

use std::sync::Arc;

use cpol_input::manifest::{Object, Spec};
use cpol_input::policy::{PolicySpec, Setting};
use cpol_input::store::PolicyRef;
use cpol_syntax::source::Span;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Patch {
    pub policy: PolicyRef,
    pub settings: Vec<Setting>,
}

impl Patch {
    /// `None` if it is not the object that this changes.
    pub(crate) fn changed(&self, object: &Object) -> Option<Arc<Object>> {
        let spec = object
            .policy()
            .filter(|_| self.policy == object.reference())?;
        Some(Arc::new(Object {
            spec: Spec::Policy(spec.with(&self.settings)),
            ..object.clone()
        }))
    }

    /// The policy, if it does not exist yet.
    pub(crate) fn added(&self) -> Option<Arc<Object>> {
        let PolicyRef {
            namespace,
            name,
            exists,
            ..
        } = self.policy.clone();
        let spec = Spec::Policy(PolicySpec::default().with(&self.settings));
        (!exists).then(|| {
            Arc::new(Object {
                namespace,
                name,
                spec,
                step: None,
                span: Span::default(),
            })
        })
    }
}
