//! What each stage and reason code means, for the page's reference.

use super::{ReasonCode, Stage};
use crate::manifest::Field;

#[doc(hidden)]
impl Stage {
    pub fn meaning(self) -> &'static str {
        match self {
            Self::ReservedTenant => "Gate. Refuses the server's own probe tenant.",
            Self::Timeout => {
                "Gate. The caller's deadline has passed on arrival, or the index takes as long as it or `lookupTimeoutMs`."
            }
            Self::RequireChain => "Gate. The policy requires block hashes, and the request has none.",
            Self::Input => {
                "Gate. The request gives no prefix: unequal arrays, less than a block, only text, or a chain that the policy puts aside."
            }
            Self::MinimumPrefixTokens => "Gate. The request is shorter than the policy allows.",
            Self::Scope => {
                "Drops a replica with no entry for the tenant, model and scheme, and all of them if one of those is empty."
            }
            Self::Match => {
                "Drops a replica that lacks the first block, or the exact key, in the request's adapter."
            }
            Self::Freshness => "Drops a replica whose first block is as old as the TTL.",
            Self::MinimumMatchedTokens => {
                "Drops a replica whose run of fresh leading blocks has too few tokens."
            }
            Self::RoutingFloorScore => "Drops every survivor if the best one scores below the floor.",
            Self::TenantHot => {
                "Fallback. When an exact lookup finds no holder, offers replicas with a good recent hit rate."
            }
            Self::Diagnose => {
                "Fallback. When no holder is found, names a key that the index has no entry for."
            }
            Self::Affinity => {
                "Fallback. Picks a serving replica by a hash of the prompt, modulo their number."
            }
        }
    }
}

#[doc(hidden)]
impl ReasonCode {
    pub fn meaning(self) -> &'static str {
        match self {
            Self::PrefixMatch => "These replicas hold the start of the prompt, best first.",
            Self::TenantHot => {
                "No replica holds this exact key, but these have been hitting their caches lately."
            }
            Self::AffinityHint => {
                "Nothing useful is cached. Use this replica, so that the same prompt lands there again."
            }
            Self::NoHint => "Route by yourself.",
            Self::PolicyRequiresChain => "Send block hashes; this policy takes no other request.",
            Self::Timeout => "The lookup ran out of time. Route by yourself.",
            Self::UnknownTenant => "The index has entries, but none for this tenant.",
            Self::UnknownModel => "The tenant has entries, but none for this model.",
            Self::UnknownHashScheme => "The model has entries, but none under this hash scheme.",
        }
    }
}

#[doc(hidden)]
impl Field {
    /// The stage at which the field shows its effect.
    pub fn stage(self) -> Stage {
        match self {
            Self::MinimumPrefixTokens => Stage::MinimumPrefixTokens,
            Self::MinimumMatchedTokens => Stage::MinimumMatchedTokens,
            Self::RoutingFloorScore => Stage::RoutingFloorScore,
            Self::EvictionTtl => Stage::Freshness,
            Self::Eviction => Stage::Match,
            Self::LookupTimeoutMs => Stage::Timeout,
            Self::AffinityRouting => Stage::Affinity,
            Self::EnableChainMatching => Stage::Input,
            Self::RequireChain => Stage::RequireChain,
            Self::EnableTenantHot => Stage::TenantHot,
        }
    }
}
