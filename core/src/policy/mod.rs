//! Resolution: the objects flattened to what the server enforces.

mod store;

pub use store::Store;

use crate::clock::Duration;
use crate::manifest::{Field, PolicySpec, Value};
use crate::named::named_enum;

named_enum! {
    /// Where a resolved value comes from.
    #[non_exhaustive]
    ValueSource {
        Written = "written",
        Default = "default",
        /// Written as a negative number, which the server takes as 0.
        Clamped = "clamped",
    }
}

/// The value that the server enforces. `None` is an unset field that has no default.
pub fn resolve_field(spec: &PolicySpec, field: Field) -> (Option<Value>, ValueSource) {
    match spec.written(field) {
        Some(value) if field.property().backstop.is_some() && value.to_string().starts_with('-') => {
            (Some(field.value_of("0")), ValueSource::Clamped)
        }
        Some(value) => (Some(value.clone()), ValueSource::Written),
        None => (field.default_value(), ValueSource::Default),
    }
}

/// A policy in the types that a lookup compares. For each number, 0 means off.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Policy {
    pub minimum_prefix_tokens: i32,
    pub minimum_matched_tokens: i32,
    pub routing_floor_score: f32,
    pub ttl: Duration,
    pub is_lfu: bool,
    pub timeout: Duration,
    pub affinity: bool,
    pub chain_matching: bool,
    pub require_chain: bool,
    pub tenant_hot: bool,
}

impl Policy {
    pub fn resolve(spec: &PolicySpec) -> Self {
        let text = |field| resolve_field(spec, field).0.map(|value| value.to_string()).unwrap_or_default();
        let int = |field| text(field).parse::<i32>().unwrap_or(0);
        Self {
            minimum_prefix_tokens: int(Field::MinimumPrefixTokens),
            minimum_matched_tokens: int(Field::MinimumMatchedTokens),
            routing_floor_score: text(Field::RoutingFloorScore).parse().unwrap_or(0.0),
            ttl: Duration::parse(&text(Field::EvictionTtl)).unwrap_or_default(),
            is_lfu: text(Field::Eviction) == "LFU",
            timeout: Duration::millis(int(Field::LookupTimeoutMs).into()),
            affinity: text(Field::AffinityRouting) == "Enabled",
            chain_matching: spec.flag(Field::EnableChainMatching),
            require_chain: spec.flag(Field::RequireChain),
            tenant_hot: spec.flag(Field::EnableTenantHot),
        }
    }
}

impl Default for Policy {
    fn default() -> Self {
        Self::resolve(&PolicySpec::default())
    }
}
