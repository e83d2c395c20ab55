//! What a fleet settles to, how it gets there, and how it bears mishaps.

use cpol_base::{named_enum, results};

use super::{BaselineTotals, TenantSummary, Ttft, Verdict};

named_enum! {
    /// Why matches stop. `crowded` is an index that LFU fills with entries that were used once; in
    /// the others, it loses a first block.
    #[non_exhaustive]
    #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
    CliffCause {
        Expired = "expired",
        Cap = "cap",
        Quota = "quota",
        Restart = "restart",
        Crowded = "crowded",
    }
}

named_enum! {
    /// A mishap that a policy is put through.
    #[non_exhaustive]
    #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
    DrillKind {
        ColdStart = "coldStart",
        ScaleOut = "scaleOut",
        ReplacedPod = "replacedPod",
        ServerRestart = "serverRestart",
        MoreTraffic = "moreTraffic",
    }
}

results! {
    /// What the Replay's tenant gets at the end of the horizon.
    pub struct Settled {
        /// Which stretch that is, in words.
        pub stretch: String,
        /// Whether routing helps then.
        pub verdict: Verdict,
        /// Reused tokens over input tokens.
        pub reuse: f64,
        /// From a request's arrival to its first token.
        pub ttft_micros: Ttft,
        /// The busiest replica's requests over the mean.
        pub imbalance: f64,
        /// The same fleet with no server.
        pub baselines: Vec<BaselineTotals>,
        /// The way there.
        pub course: Vec<Milestone>,
    }

    /// About an hour on the way to the horizon. The last one has the settled figures.
    #[derive(Copy)]
    pub struct Milestone {
        /// Since the first request.
        pub end_seconds: f64,
        /// Reused tokens over input tokens.
        pub reuse: f64,
        /// From a request's arrival to its first token.
        pub ttft_micros: Ttft,
    }

    /// An end of the matches, that has come or can be seen to be coming.
    pub struct Cliff {
        /// Why.
        pub cause: CliffCause,
        /// Since the first request. Absent where they fade.
        pub at_seconds: Option<f64>,
        /// Whether it was within the replay.
        pub has_come: bool,
        /// The position in time order, from 0, of the trace's first request that met it.
        pub request: Option<usize>,
        /// All of this in words.
        pub summary: String,
    }

    /// A replay again, with one mishap.
    pub struct Drilled {
        /// Which.
        pub kind: DrillKind,
        /// Such as `a pod replaced at 20m`.
        pub label: String,
        /// Of the Replay's tenant.
        pub totals: TenantSummary,
        /// The busiest replica's requests over the mean.
        pub imbalance: f64,
    }
}
