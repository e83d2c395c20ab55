//! The fields of a CachePolicy, and their values.

use std::fmt;

use serde::{Deserialize, Serialize, Serializer};

use super::shapes::{POLICY_SPEC, STRATEGY};
use crate::document::Scalar;
use crate::named::named_enum;
use crate::shape::{Property, Type};

named_enum! {
    /// A field of a CachePolicy, named by its path under `spec`.
    #[non_exhaustive]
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

#[doc(hidden)]
impl Field {
    /// Accepts `requireChain`, `strategy.requireChain` and `spec.strategy.requireChain`.
    pub fn find(name: &str) -> Option<Self> {
        let name = name.strip_prefix("spec.").unwrap_or(name);
        Self::ALL.iter().copied().find(|field| field.as_str() == name || field.key() == name)
    }

    pub fn key(self) -> &'static str {
        self.as_str().trim_start_matches("strategy.")
    }

    pub fn is_strategy(self) -> bool {
        self >= Self::EnableChainMatching
    }

    /// The shapes list their properties in this enum's order.
    pub fn property(self) -> &'static Property {
        match self.is_strategy() {
            true => &STRATEGY.properties[self as usize - Self::EnableChainMatching as usize],
            false => &POLICY_SPEC.properties[self as usize],
        }
    }

    /// The value that the server uses when the field is absent, if there is one.
    pub fn default_value(self) -> Option<Value> {
        self.property().default.map(|text| self.value_of(text))
    }

    /// `text` as the type that the field has in a manifest, or as a string if it is not one.
    pub fn value_of(self, text: &str) -> Value {
        match (self.property().kind, Scalar::resolve(text)) {
            (Type::Bool, Scalar::Bool(flag)) => Value::Bool(flag),
            (Type::Int { .. }, Scalar::Int(number)) => Value::Int(number),
            _ => Value::Text(text.to_owned()),
        }
    }
}

/// A scalar, typed as in a manifest.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(untagged)]
pub enum Value {
    Bool(bool),
    Int(i64),
    Text(String),
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Bool(flag) => serializer.serialize_bool(*flag),
            // JavaScript gets 128-bit integers as BigInt, and would refuse these as 64-bit ones.
            Self::Int(number) if number.unsigned_abs() >= 1 << 53 => {
                serializer.serialize_i128((*number).into())
            }
            Self::Int(number) => serializer.serialize_i64(*number),
            Self::Text(text) => serializer.serialize_str(text),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(flag) => flag.fmt(f),
            Self::Int(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_field_finds_its_own_description() {
        for field in Field::ALL {
            assert_eq!(field.property().name, field.key());
        }
    }
}
