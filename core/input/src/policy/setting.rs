//! One field with its value.

use std::hash::{Hash, Hasher};

use cpol_base::clock::Duration;
use cpol_server::{Eviction, Policy};
use cpol_syntax::Value;
use cpol_syntax::diagnostic::{Code, Layer, Problem, Problems};
use cpol_syntax::document::one_entry;
use cpol_syntax::shape::{Dialect, check_property};
use cpol_syntax::source::Span;
use cpol_syntax::words::trim_zeros;

use super::{Field, FieldExt};
use crate::shapes::manifest::{DISABLED, ENABLED};

/// A value with its spelling, which the cluster keeps: `90m` is not stored as `1h30m`.
#[derive(Clone, Debug)]
pub struct Spelt<T> {
    pub value: T,
    spelling: String,
}

impl<T> PartialEq for Spelt<T> {
    fn eq(&self, other: &Self) -> bool {
        self.spelling == other.spelling
    }
}

impl<T> Eq for Spelt<T> {}

impl<T> Hash for Spelt<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.spelling.hash(state);
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Setting {
    MinimumPrefixTokens(i32),
    MinimumMatchedTokens(i32),
    RoutingFloorScore(Spelt<f32>),
    EvictionTtl(Spelt<Duration>),
    Eviction(Eviction),
    LookupTimeoutMs(i32),
    AffinityRouting(bool),
    EnableChainMatching(bool),
    RequireChain(bool),
    EnableTenantHot(bool),
}

impl Setting {
    pub fn ttl(value: Duration) -> Self {
        Self::EvictionTtl(Spelt {
            value,
            spelling: value.to_string(),
        })
    }

    /// A floor has six decimals at most.
    pub fn score_floor(millionths: u64) -> Self {
        let digits = format!("{}.{:06}", millionths / 1_000_000, millionths % 1_000_000);
        let spelling = trim_zeros(&digits).to_owned();
        // The server rounds once, from the digits.
        Self::RoutingFloorScore(Spelt {
            value: spelling.parse().unwrap_or(0.0),
            spelling,
        })
    }

    /// `None` if `text` does not have the field's type. Its range is admission's to judge.
    pub fn read(field: Field, text: &str) -> Option<Self> {
        let value = field.value_of(text);
        let count = || match value {
            Value::Int(count) => count.try_into().ok(),
            _ => None,
        };
        let flag = || matches!(value, Value::Bool(_)).then(|| value == Value::Bool(true));
        Some(match field {
            Field::MinimumPrefixTokens => Self::MinimumPrefixTokens(count()?),
            Field::MinimumMatchedTokens => Self::MinimumMatchedTokens(count()?),
            Field::RoutingFloorScore => Self::RoutingFloorScore(Spelt {
                value: text.parse().ok()?,
                spelling: text.to_owned(),
            }),
            Field::EvictionTtl => Self::EvictionTtl(Spelt {
                value: Duration::parse(text).ok()?,
                spelling: text.to_owned(),
            }),
            Field::Eviction => Self::Eviction(Eviction::from_name(text)?),
            Field::LookupTimeoutMs => Self::LookupTimeoutMs(count()?),
            Field::AffinityRouting => Self::AffinityRouting(
                [ENABLED, DISABLED]
                    .contains(&text)
                    .then_some(text == ENABLED)?,
            ),
            Field::EnableChainMatching => Self::EnableChainMatching(flag()?),
            Field::RequireChain => Self::RequireChain(flag()?),
            Field::EnableTenantHot => Self::EnableTenantHot(flag()?),
        })
    }

    /// Reads a value that is in no manifest, and judges it as if it were.
    pub fn admit(field: Field, text: &str) -> Result<Self, Problem> {
        let mut problems = Problems::new(Layer::Resolution);
        let tree = one_entry(field.key(), &field.value_of(text))?;
        for entry in tree.documents().flat_map(|(_, root)| root.entries()) {
            check_property(
                &entry.value,
                field.property(),
                Dialect::Kubernetes,
                &mut problems,
            );
        }
        if let Some(error) = problems.errors_mut().next() {
            return Err(error.clone());
        }
        Self::read(field, text).ok_or_else(|| {
            let message = format!("this is no value for `{field}`");
            Problem::new(
                Code::InvalidValue,
                Span::default(),
                message,
                field.property().help,
            )
        })
    }

    pub fn field(&self) -> Field {
        match self {
            Self::MinimumPrefixTokens(_) => Field::MinimumPrefixTokens,
            Self::MinimumMatchedTokens(_) => Field::MinimumMatchedTokens,
            Self::RoutingFloorScore(_) => Field::RoutingFloorScore,
            Self::EvictionTtl(_) => Field::EvictionTtl,
            Self::Eviction(_) => Field::Eviction,
            Self::LookupTimeoutMs(_) => Field::LookupTimeoutMs,
            Self::AffinityRouting(_) => Field::AffinityRouting,
            Self::EnableChainMatching(_) => Field::EnableChainMatching,
            Self::RequireChain(_) => Field::RequireChain,
            Self::EnableTenantHot(_) => Field::EnableTenantHot,
        }
    }

    /// As a manifest has it.
    pub fn value(&self) -> Value {
        let text = |text: &str| Value::Text(text.to_owned());
        match self {
            Self::MinimumPrefixTokens(number)
            | Self::MinimumMatchedTokens(number)
            | Self::LookupTimeoutMs(number) => Value::Int((*number).into()),
            Self::RoutingFloorScore(Spelt { spelling, .. })
            | Self::EvictionTtl(Spelt { spelling, .. }) => text(spelling),
            Self::Eviction(order) => text(order.as_str()),
            Self::AffinityRouting(is_on) => text(if *is_on { ENABLED } else { DISABLED }),
            Self::EnableChainMatching(is_on)
            | Self::RequireChain(is_on)
            | Self::EnableTenantHot(is_on) => Value::Bool(*is_on),
        }
    }

    /// What the server makes of a negative value that slipped past admission. `None` for any other.
    pub(super) fn clamped(&self) -> Option<Self> {
        match self {
            Self::RoutingFloorScore(floor) if floor.value < 0.0 => Some(Self::score_floor(0)),
            Self::LookupTimeoutMs(..0) => Some(Self::LookupTimeoutMs(0)),
            _ => None,
        }
    }

    pub fn enforce(&self, policy: &mut Policy) {
        match self {
            Self::MinimumPrefixTokens(tokens) => policy.minimum_prefix_tokens = *tokens,
            Self::MinimumMatchedTokens(tokens) => policy.minimum_matched_tokens = *tokens,
            Self::RoutingFloorScore(floor) => policy.routing_floor_score = floor.value.max(0.0),
            Self::EvictionTtl(ttl) => policy.ttl = ttl.value,
            Self::Eviction(order) => policy.eviction = *order,
            Self::LookupTimeoutMs(millis) => {
                policy.timeout = Duration::millis((*millis).max(0).into());
            }
            Self::AffinityRouting(is_on) => policy.affinity = *is_on,
            Self::EnableChainMatching(is_on) => policy.chain_matching = *is_on,
            Self::RequireChain(is_on) => policy.require_chain = *is_on,
            Self::EnableTenantHot(is_on) => policy.tenant_hot = *is_on,
        }
    }
}
