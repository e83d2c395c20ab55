//! The fields of a CachePolicy.

use cpol_base::named_enum;
use cpol_server::lookup::Stage;
use cpol_syntax::Value;
use cpol_syntax::document::Scalar;
use cpol_syntax::shape::{Property, Type};

use crate::shapes::manifest as key;

named_enum! {
    /// A field of a CachePolicy, named by its path under `spec`.
    #[non_exhaustive]
    #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
    Field {
        MinimumPrefixTokens = "minimumPrefixTokens",
        MinimumMatchedTokens = "minimumMatchedTokens",
        RoutingFloorScore = "routingFloorScore",
        EvictionTtl = "evictionTTL",
        Eviction = "eviction",
        LookupTimeoutMs = "lookupTimeoutMs",
        AffinityRouting = "affinityRouting",
        EnableChainMatching = "strategy.enableChainMatching",
        RequireChain = "strategy.requireChain",
        EnableTenantHot = "strategy.enableTenantHot",
    }
}

/// What cpol's own crates know of a field. Inherent methods would be public in `cpol-core`.
pub trait FieldExt: Sized {
    /// Accepts `requireChain`, `strategy.requireChain` and `spec.strategy.requireChain`.
    fn find(name: &str) -> Option<Self>;
    fn property(self) -> &'static Property;
    /// The properties that lead to it from a CachePolicy's root.
    fn path(self) -> Vec<&'static Property>;
    fn key(self) -> &'static str;
    fn is_strategy(&self) -> bool;
    /// The stage at which it shows its effect.
    fn stage(self) -> Stage;
    /// `text` as the type that the field has in a manifest, or as a string if it is not one.
    fn value_of(self, text: &str) -> Value;
}

fn describe(field: Field) -> (&'static Property, Stage) {
    match field {
        Field::MinimumPrefixTokens => (&key::MINIMUM_PREFIX_TOKENS, Stage::MinimumPrefixTokens),
        Field::MinimumMatchedTokens => (&key::MINIMUM_MATCHED_TOKENS, Stage::MinimumMatchedTokens),
        Field::RoutingFloorScore => (&key::ROUTING_FLOOR_SCORE, Stage::RoutingFloorScore),
        Field::EvictionTtl => (&key::EVICTION_TTL, Stage::Freshness),
        Field::Eviction => (&key::EVICTION, Stage::Match),
        Field::LookupTimeoutMs => (&key::LOOKUP_TIMEOUT_MS, Stage::Timeout),
        Field::AffinityRouting => (&key::AFFINITY_ROUTING, Stage::Affinity),
        Field::EnableChainMatching => (&key::ENABLE_CHAIN_MATCHING, Stage::Input),
        Field::RequireChain => (&key::REQUIRE_CHAIN, Stage::RequireChain),
        Field::EnableTenantHot => (&key::ENABLE_TENANT_HOT, Stage::TenantHot),
    }
}

impl FieldExt for Field {
    fn find(name: &str) -> Option<Self> {
        let name = name.strip_prefix("spec.").unwrap_or(name);
        Self::ALL
            .iter()
            .copied()
            .find(|field| field.as_str() == name || field.key() == name)
    }

    fn property(self) -> &'static Property {
        describe(self).0
    }

    fn path(self) -> Vec<&'static Property> {
        if self.is_strategy() {
            vec![&key::POLICY_SPEC, &key::STRATEGY, self.property()]
        } else {
            vec![&key::POLICY_SPEC, self.property()]
        }
    }

    fn key(self) -> &'static str {
        self.property().name
    }

    fn is_strategy(&self) -> bool {
        matches!(
            self,
            Self::EnableChainMatching | Self::RequireChain | Self::EnableTenantHot
        )
    }

    fn stage(self) -> Stage {
        describe(self).1
    }

    fn value_of(self, text: &str) -> Value {
        match (self.property().kind, Scalar::resolve(text)) {
            (Type::Bool, Scalar::Bool(flag)) => Value::Bool(flag),
            (Type::Int { .. }, Scalar::Int(number)) => Value::Int(number),
            _ => Value::Text(text.to_owned()),
        }
    }
}

#[cfg(test)]
mod tests {
    use cpol_syntax::shape::dotted;

    use super::*;

    #[test]
    fn every_field_is_named_by_its_path() {
        for field in Field::ALL {
            assert_eq!(dotted(&field.path()), format!("spec.{field}"));
        }
    }
}
