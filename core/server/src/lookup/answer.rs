//! What the gateway is told.

use cpol_base::named_enum;

use super::{Context, Prefix, Scored};
use crate::Eviction;
use crate::hash::BlockHash;
use crate::index::{ReplicaId, Stretch};
use crate::message::Tier;

named_enum! {
    /// Why the server answered as it did.
    #[non_exhaustive]
    #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
    ReasonCode {
        PrefixMatch = "PREFIX_MATCH",
        TenantHot = "TENANT_HOT",
        AffinityHint = "AFFINITY_HINT",
        NoHint = "NO_HINT",
        PolicyRequiresChain = "POLICY_REQUIRES_CHAIN",
        Timeout = "TIMEOUT",
        UnknownTenant = "UNKNOWN_TENANT",
        UnknownModel = "UNKNOWN_MODEL",
        UnknownHashScheme = "UNKNOWN_HASH_SCHEME",
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Offer {
    pub replica: ReplicaId,
    pub score: f32,
    pub matched_tokens: i32,
    pub hit_probability: f32,
    pub tier: Tier,
}

impl Offer {
    /// A fallback's offer, which claims no match.
    pub(super) fn unmatched(replica: ReplicaId, score: f32, hit_probability: f32) -> Self {
        Self {
            replica,
            score,
            matched_tokens: 0,
            hit_probability,
            tier: Tier::Unspecified,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Answer {
    pub code: ReasonCode,
    pub offers: Vec<Offer>,
    pub echoes_adapter: bool,
    /// The entries whose use LFU counts if this answer is delivered.
    pub used: Vec<Stretch>,
    /// What it took to find the runs, in the units of [`cpol_base::cost`].
    pub work: u64,
}

impl Answer {
    pub(super) fn new(code: ReasonCode, offers: Vec<Offer>) -> Self {
        Self {
            code,
            offers,
            echoes_adapter: true,
            used: Vec::new(),
            work: 0,
        }
    }

    pub(super) fn refusal(code: ReasonCode) -> Self {
        Self {
            echoes_adapter: false,
            ..Self::new(code, Vec::new())
        }
    }

    pub(super) fn prefix_match<H: BlockHash>(
        context: &Context<H>,
        prefix: &Prefix<H>,
        survivors: &[Scored],
    ) -> Self {
        let offers = survivors.iter().map(|scored| Offer {
            replica: scored.run.replica,
            score: scored.score,
            matched_tokens: scored.run.matched_tokens,
            hit_probability: scored.factors.freshness,
            tier: scored.run.tier,
        });
        let mut answer = Self::new(ReasonCode::PrefixMatch, offers.collect());
        if context.policy.eviction == Eviction::Lfu {
            for run in survivors
                .iter()
                .map(|scored| &scored.run)
                .filter(|run| run.matched_tokens > 0)
            {
                answer.used.extend(
                    context
                        .index
                        .stretches(run.first, &prefix.hashes()[..run.blocks]),
                );
            }
        }
        answer
    }
}
