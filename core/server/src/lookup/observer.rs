//! Decisions as data: a stage and its numbers.

use cpol_base::clock::Duration;
use cpol_base::named_enum;

use super::{InputFault, NoPick, Pick, Prefix, ReasonCode, Scored};
use crate::index::ReplicaId;

named_enum! {
    /// A stage of the lookup. The last three are fallbacks, which drop nobody.
    #[non_exhaustive]
    #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
    Stage {
        ReservedTenant = "reservedTenant",
        Timeout = "timeout",
        RequireChain = "requireChain",
        Input = "input",
        MinimumPrefixTokens = "minimumPrefixTokens",
        Scope = "scope",
        Match = "match",
        Freshness = "freshness",
        MinimumMatchedTokens = "minimumMatchedTokens",
        RoutingFloorScore = "routingFloorScore",
        TenantHot = "tenantHot",
        Diagnose = "diagnose",
        Affinity = "affinity",
    }
}

named_enum! {
    /// What a stage did. A filter fires when it drops someone; a fallback, when it answers.
    #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
    State {
        Passed = "passed",
        Fired = "fired",
        Off = "off",
        NotReached = "notReached",
    }
}

impl State {
    pub(super) fn of(is_on: bool, fires: bool) -> Self {
        match (is_on, fires) {
            (false, _) => Self::Off,
            (true, false) => Self::Passed,
            (true, true) => Self::Fired,
        }
    }
}

/// A stage that ran, with what it looked at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Check {
    ReservedTenant,
    Deadline(Option<Duration>),
    RequireChain {
        has_chain: bool,
    },
    Input(Option<InputFault>),
    MinimumPrefixTokens {
        tokens: i32,
        gate: i32,
    },
    Timeout {
        latency: Duration,
        limit: Option<Duration>,
        deadline: Option<Duration>,
    },
    Keys,
    /// The replica stages that come before the floors.
    Runs {
        serving: usize,
    },
    MinimumMatchedTokens {
        floor: i32,
    },
    RoutingFloorScore {
        top: f32,
        floor: f32,
    },
    TenantHot {
        is_chain: bool,
        warm: usize,
    },
    Diagnose(Option<ReasonCode>),
    Affinity(Result<Pick, NoPick>),
}

impl Check {
    pub fn stage(&self) -> Stage {
        match self {
            Self::ReservedTenant => Stage::ReservedTenant,
            Self::Deadline(_) | Self::Timeout { .. } => Stage::Timeout,
            Self::RequireChain { .. } => Stage::RequireChain,
            Self::Input(_) => Stage::Input,
            Self::MinimumPrefixTokens { .. } => Stage::MinimumPrefixTokens,
            Self::Keys | Self::Runs { .. } => Stage::Scope,
            Self::MinimumMatchedTokens { .. } => Stage::MinimumMatchedTokens,
            Self::RoutingFloorScore { .. } => Stage::RoutingFloorScore,
            Self::TenantHot { .. } => Stage::TenantHot,
            Self::Diagnose(_) => Stage::Diagnose,
            Self::Affinity(_) => Stage::Affinity,
        }
    }
}

/// Why a candidate is not in a `PREFIX_MATCH`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dropped {
    /// With every other candidate, by a request gate.
    Gate(Check),
    OutOfScope,
    NoEntry,
    Stale {
        age: Duration,
        ttl: Duration,
    },
    NoTokens {
        matched: i32,
    },
    TooFewTokens {
        matched: i32,
        floor: i32,
    },
    TopScoreTooLow {
        top: f32,
        floor: f32,
    },
}

impl Dropped {
    pub fn stage(&self) -> Stage {
        match self {
            Self::Gate(check) => check.stage(),
            Self::OutOfScope => Stage::Scope,
            Self::NoEntry | Self::NoTokens { .. } => Stage::Match,
            Self::Stale { .. } => Stage::Freshness,
            Self::TooFewTokens { .. } => Stage::MinimumMatchedTokens,
            Self::TopScoreTooLow { .. } => Stage::RoutingFloorScore,
        }
    }
}

/// Hears a lookup's decisions. `()` hears nothing, for free.
pub trait Observer<H: Clone> {
    /// A lookup visits only the holders of the first block. These replicas are accounted for even
    /// if they are not.
    fn watched(&self) -> &[ReplicaId] {
        &[]
    }

    fn checked(&mut self, _check: Check, _state: State) {}
    fn resolved(&mut self, _prefix: &Prefix<H>) {}
    fn scored(&mut self, _scored: &Scored) {}
    /// A short request goes on after its gate has dropped everyone, so a replica's first drop is
    /// the one that counts.
    fn dropped(&mut self, _replica: ReplicaId, _why: Dropped) {}
    fn dropped_all(&mut self, _gate: Check) {}
}

impl<H: Clone> Observer<H> for () {}
