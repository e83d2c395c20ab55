//! A CachePolicy, written whole.

use cpol_input::kind::{Kind, KindExt};
use cpol_input::policy::{Field, FieldExt, PolicySpec};
use cpol_input::shapes::manifest as key;
use cpol_input::store::PolicyRef;
use cpol_syntax::write::map;
use serde_yaml::Value as Yaml;

/// The written fields, clamped as the server clamps them, so that admission takes the result.
pub(crate) fn policy_value(policy: &PolicyRef, spec: &PolicySpec) -> Yaml {
    let fields = |is_strategy| {
        let fields = Field::ALL
            .iter()
            .filter(move |field| field.is_strategy() == is_strategy);
        fields.filter_map(|field| {
            Some((
                field.key(),
                Yaml::from(&spec.written(*field).and(spec.resolved(*field).0)?),
            ))
        })
    };
    let strategy = fields(true)
        .next()
        .map(|_| (key::STRATEGY.name, map(fields(true))));
    map([
        (
            key::API_VERSION.name,
            Kind::CachePolicy.api_version().into(),
        ),
        (key::KIND.name, Kind::CachePolicy.as_str().into()),
        (
            key::METADATA.name,
            map([
                (key::NAME.name, policy.name.as_str().into()),
                (key::NAMESPACE.name, policy.namespace.as_str().into()),
            ]),
        ),
        (key::POLICY_SPEC.name, map(fields(false).chain(strategy))),
    ])
}
