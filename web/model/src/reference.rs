//! What each stage and reason code means, for the Reference screen.

use cpol_server::lookup::{ReasonCode, Stage};

pub const STAGES: [(Stage, &str); Stage::ALL.len()] = [
    (
        Stage::ReservedTenant,
        "Gate. Refuses the server's own probe tenant.",
    ),
    (
        Stage::Timeout,
        "Gate. The caller's deadline has passed on arrival, or the index takes as long as it or \
         `lookupTimeoutMs`.",
    ),
    (
        Stage::RequireChain,
        "Gate. The policy requires block hashes, and the request has none.",
    ),
    (
        Stage::Input,
        "Gate. The request gives no prefix: unequal arrays, less than a block, only text, or a \
         chain that the policy puts aside.",
    ),
    (
        Stage::MinimumPrefixTokens,
        "Gate. The request is shorter than the policy allows.",
    ),
    (
        Stage::Scope,
        "Drops a replica with no entry for the tenant, model and scheme, and all of them if one \
         of those is empty.",
    ),
    (
        Stage::Match,
        "Drops a replica that lacks the first block, or the exact key, in the request's adapter.",
    ),
    (
        Stage::Freshness,
        "Drops a replica whose first block is as old as the TTL.",
    ),
    (
        Stage::MinimumMatchedTokens,
        "Drops a replica whose run of fresh leading blocks has too few tokens.",
    ),
    (
        Stage::RoutingFloorScore,
        "Drops every survivor if the best one scores below the floor.",
    ),
    (
        Stage::TenantHot,
        "Fallback. When an exact lookup finds no holder, offers replicas with a good recent hit \
         rate.",
    ),
    (
        Stage::Diagnose,
        "Fallback. When no holder is found, names a key that the index has no entry for.",
    ),
    (
        Stage::Affinity,
        "Fallback. Picks a serving replica by a hash of the prompt, modulo their number.",
    ),
];

pub const REASON_CODES: [(ReasonCode, &str); ReasonCode::ALL.len()] = [
    (
        ReasonCode::PrefixMatch,
        "These replicas hold the start of the prompt, best first.",
    ),
    (
        ReasonCode::TenantHot,
        "The index lists no replica for this key, but these have been hitting their caches.",
    ),
    (
        ReasonCode::AffinityHint,
        "Nothing useful is cached. Use this replica, so that the same prompt lands there again.",
    ),
    (ReasonCode::NoHint, "Route by yourself."),
    (
        ReasonCode::PolicyRequiresChain,
        "Send block hashes; this policy takes no other request.",
    ),
    (
        ReasonCode::Timeout,
        "The lookup ran out of time. Route by yourself.",
    ),
    (
        ReasonCode::UnknownTenant,
        "The index has entries, but none for this tenant.",
    ),
    (
        ReasonCode::UnknownModel,
        "The tenant has entries, but none for this model.",
    ),
    (
        ReasonCode::UnknownHashScheme,
        "The model has entries, but none under this hash scheme.",
    ),
];
