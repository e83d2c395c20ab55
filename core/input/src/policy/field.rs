//! The fields of a CachePolicy. Other crates cannot match on them all, so whatever differs from
//! field to field is said in this module, where a missed one does not compile.

use cpol_base::named_enum;
use cpol_server::Eviction;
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

named_enum! {
    /// A heading of the policy's form.
    Group {
        Filters = "Filters",
        Eviction = "Eviction",
        Answering = "Answering",
        Strategy = "Strategy",
    }
}

impl Group {
    /// In the form's order.
    pub fn fields(self) -> Vec<Field> {
        let mut fields = Field::ALL.to_vec();
        fields.retain(|field| row(*field).shown_in.0 == self);
        fields.sort_by_key(|field| row(*field).shown_in.1);
        fields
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
    /// Those that a sweep tries when it is given none.
    fn usual_values(self) -> &'static [&'static str];
    /// `text` as the type that the field has in a manifest, or as a string if it is not one.
    fn value_of(self, text: &str) -> Value;
}

struct Row {
    property: &'static Property,
    stage: Stage,
    /// With its place there.
    shown_in: (Group, u8),
    usual_values: &'static [&'static str],
}

#[rustfmt::skip]
fn row(field: Field) -> Row {
    use Group::{Answering, Filters, Strategy};
    const TOKENS: &[&str] = &["0", "64", "512", "1024", "2048", "4096"];
    const SCORES: &[&str] = &["0", "0.1", "100", "500", "2000", "8000"];
    const TTLS: &[&str] = &["5m", "10m", "20m", "30m", "45m", "1h", "2h"];
    const SWITCH: &[&str] = &[key::ENABLED, key::DISABLED];
    const FLAGS: &[&str] = &["true", "false"];
    let (property, stage, shown_in, usual_values): (_, _, _, &[&str]) = match field {
        Field::MinimumPrefixTokens =>
            (&key::MINIMUM_PREFIX_TOKENS, Stage::MinimumPrefixTokens, (Filters, 3), TOKENS),
        Field::MinimumMatchedTokens =>
            (&key::MINIMUM_MATCHED_TOKENS, Stage::MinimumMatchedTokens, (Filters, 1), TOKENS),
        Field::RoutingFloorScore =>
            (&key::ROUTING_FLOOR_SCORE, Stage::RoutingFloorScore, (Filters, 2), SCORES),
        Field::EvictionTtl =>
            (&key::EVICTION_TTL, Stage::Freshness, (Group::Eviction, 1), TTLS),
        Field::Eviction =>
            (&key::EVICTION, Stage::Match, (Group::Eviction, 2), Eviction::NAMES),
        Field::LookupTimeoutMs =>
            (&key::LOOKUP_TIMEOUT_MS, Stage::Timeout, (Answering, 2), &["0", "5", "20"]),
        Field::AffinityRouting =>
            (&key::AFFINITY_ROUTING, Stage::Affinity, (Answering, 1), SWITCH),
        Field::EnableChainMatching =>
            (&key::ENABLE_CHAIN_MATCHING, Stage::Input, (Strategy, 1), FLAGS),
        Field::RequireChain =>
            (&key::REQUIRE_CHAIN, Stage::RequireChain, (Strategy, 2), FLAGS),
        Field::EnableTenantHot =>
            (&key::ENABLE_TENANT_HOT, Stage::TenantHot, (Strategy, 3), FLAGS),
    };
    Row { property, stage, shown_in, usual_values }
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
        row(self).property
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
        row(*self).shown_in.0 == Group::Strategy
    }

    fn stage(self) -> Stage {
        row(self).stage
    }

    fn usual_values(self) -> &'static [&'static str] {
        row(self).usual_values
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
