//! The server's messages, borrowed from wherever they are kept.

use cpol_base::clock::{Duration, Instant};
use cpol_base::named_enum;

/// The server keeps this tenant for its own health checks.
pub const PROBE_TENANT: &str = "inferencecache.io/probe";

named_enum! {
    /// Where a replica keeps a block, from warmest to coldest. It never changes a score.
    #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
    Tier {
        T1 = "CACHE_TIER_T1",
        T2 = "CACHE_TIER_T2",
        T3 = "CACHE_TIER_T3",
        Unspecified = "CACHE_TIER_UNSPECIFIED",
    }
}

/// What a replica must share with a request to be found by it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Keys<'a> {
    pub tenant: &'a str,
    pub model: &'a str,
    pub scheme: &'a str,
    pub adapter: &'a str,
}

impl Keys<'_> {
    pub fn are_complete(&self) -> bool {
        !(self.tenant.is_empty() || self.model.is_empty() || self.scheme.is_empty())
    }
}

/// A chain, an exact key, both or neither: a message need not make sense.
#[derive(Debug)]
pub struct Blocks<'a, H> {
    pub hashes: &'a [H],
    pub counts: &'a [i32],
    /// `None` when it is empty.
    pub exact: Option<&'a H>,
    pub exact_tokens: i32,
}

impl<'a, H> Blocks<'a, H> {
    pub fn chain(hashes: &'a [H], counts: &'a [i32]) -> Self {
        Self {
            hashes,
            counts,
            exact: None,
            exact_tokens: 0,
        }
    }

    pub fn has_chain_arrays(&self) -> bool {
        !self.hashes.is_empty() || !self.counts.is_empty()
    }

    pub fn are_arrays_equal(&self) -> bool {
        self.hashes.len() == self.counts.len()
    }
}

/// One item of a report's `prefixes`.
pub struct Held<'a, H> {
    pub blocks: Blocks<'a, H>,
    pub tier: Tier,
    /// Empty for the report's.
    pub adapter: &'a str,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Load {
    pub hit_rate: f32,
    pub pressure: f32,
}

pub struct Report<'a, H> {
    pub replica: &'a str,
    pub keys: Keys<'a>,
    pub at: Instant,
    pub prefixes: &'a [Held<'a, H>],
    pub load: Option<Load>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventType {
    PrefixEvicted,
    ReplicaUpdated,
    AllCleared,
    /// `PREFIX_ADDED`, and any type that the server does not know.
    Ignored,
}

pub struct Event<'a, H> {
    pub kind: EventType,
    pub replica: &'a str,
    /// The scheme is not used. An empty adapter means every adapter.
    pub keys: Keys<'a>,
    pub at: Instant,
    /// Several stand for as many events.
    pub hashes: &'a [H],
}

/// A request's `tokenIds`, as their fingerprint at the server's block size. The sender makes that,
/// so that a prompt which is sent again is not hashed again.
pub struct Tokens<'a, H> {
    pub count: usize,
    pub hashes: &'a [H],
    /// The block size, once for each hash.
    pub counts: &'a [i32],
}

impl<H> Tokens<'_, H> {
    pub fn short_of_a_block(count: usize) -> Self {
        Self {
            count,
            hashes: &[],
            counts: &[],
        }
    }
}

/// Why a request's `promptText` has given no tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextFault {
    NoTokenizer,
    TooLong,
    /// The chat template is missing, or refuses.
    Template,
}

pub struct Request<'a, H> {
    pub keys: Keys<'a>,
    pub blocks: Blocks<'a, H>,
    pub tokens: Tokens<'a, H>,
    /// Text that the server has tokenized is in `tokens`.
    pub text: Option<TextFault>,
    pub ttft_ms: i64,
    /// How long the index takes to answer.
    pub latency: Duration,
    pub deadline: Option<Duration>,
}

impl<'a, H> Request<'a, H> {
    pub fn new(keys: Keys<'a>, blocks: Blocks<'a, H>) -> Self {
        Self {
            keys,
            blocks,
            tokens: Tokens::short_of_a_block(0),
            text: None,
            ttft_ms: 0,
            latency: Duration::ZERO,
            deadline: None,
        }
    }
}

/// Token counts are int32 on the server, and their sums wrap.
pub fn sum_tokens(counts: &[i32]) -> i32 {
    counts.iter().fold(0, |sum, count| sum.wrapping_add(*count))
}
