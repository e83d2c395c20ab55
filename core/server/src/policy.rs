//! What the server enforces for a tenant.

use cpol_base::clock::Duration;
use cpol_base::named_enum;

named_enum! {
    /// What goes first at the index's cap.
    Eviction {
        Lru = "LRU",
        Lfu = "LFU",
    }
}

/// A policy in the types that a lookup compares. For each number, 0 means off.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(
    clippy::struct_excessive_bools,
    reason = "they are the resource's own switches"
)]
pub struct Policy {
    pub minimum_prefix_tokens: i32,
    pub minimum_matched_tokens: i32,
    pub routing_floor_score: f32,
    pub ttl: Duration,
    pub eviction: Eviction,
    pub timeout: Duration,
    pub affinity: bool,
    pub chain_matching: bool,
    pub require_chain: bool,
    pub tenant_hot: bool,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            minimum_prefix_tokens: 0,
            minimum_matched_tokens: 64,
            routing_floor_score: 0.1,
            ttl: Duration::seconds(30 * 60),
            eviction: Eviction::Lru,
            timeout: Duration::ZERO,
            affinity: true,
            chain_matching: true,
            require_chain: false,
            tenant_hot: true,
        }
    }
}

/// All that governs one tenant.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rules {
    pub policy: Policy,
    /// In prefixes.
    pub quota: Option<u64>,
}
