//! A tuning's results. Reuse and times outside a `summary` are those of the Replay's tenant.

use cpol_base::{named_enum, results};
use cpol_fleet::report::{BaselineTotals, ResolvedFleet, Summary, TraceFacts, Ttft};
use cpol_input::policy::Field;
use cpol_syntax::Value;
use cpol_syntax::diagnostic::Diagnostic;

named_enum! {
    /// What to aim for: the lowest mean time to first token, its lowest 90th percentile, or the
    /// most reuse.
    #[non_exhaustive]
    #[derive(Default)]
    #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
    Objective {
        #[default]
        Mean = "mean",
        P90 = "p90",
        Reuse = "reuse",
    }
}

named_enum! {
    /// What to do with the policy.
    #[non_exhaustive]
    #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
    Advice {
        /// Another does better.
        Change = "change",
        /// Another does as well, and much better in a drill.
        Safeguard = "safeguard",
        Keep = "keep",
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

named_enum! {
    /// A setting of the Replay, by its path.
    #[non_exhaustive]
    #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
    CureKind {
        ReportReuse = "fleet.reportReuse",
        MaxInFlight = "gateway.maxInFlight",
        Fallback = "gateway.fallback",
        BlockSize = "server.blockSize",
    }
}

results! {
    /// A recommended policy, and the evidence for it. After an error there are only diagnostics.
    #[derive(Default)]
    pub struct Tuned {
        /// False if any diagnostic is an error.
        pub ok: bool,
        /// Errors first. The warnings of a replay are those of the recommended policy.
        pub diagnostics: Vec<Diagnostic>,
        /// What was aimed for.
        pub objective: Objective,
        /// For programs.
        pub advice: Option<Advice>,
        /// The same in words, with the gain and with round-robin's figure.
        pub conclusion: Option<String>,
        /// The policy that was given.
        pub current: Option<TunedPolicy>,
        /// The same fleet under round-robin.
        pub round_robin: Option<TunedPolicy>,
        /// What the Replay's tenant gets under that and each other baseline.
        #[serde(default)]
        pub baselines: Vec<BaselineTotals>,
        /// It has no changes if the advice is to keep the policy.
        pub recommended: Option<Recommended>,
        /// How it fared on runs that the search did not see.
        pub confirmation: Option<Confirmation>,
        /// Each policy that was tried, the current one first.
        pub trials: Vec<Trial>,
        /// Both policies and round-robin, through each mishap.
        pub drills: Vec<Drill>,
        /// What changes outside the policy would give. They are no part of the recommendation.
        pub cures: Vec<Cure>,
        /// What the change does to each other tenant.
        pub tenants: Vec<TenantEffect>,
        /// How many the search and the drills took, rough ones too.
        pub replays: u64,
        /// The fleet, in one short line.
        pub assumptions: Option<String>,
        /// Each of its settings, with where that came from.
        #[serde(default)]
        pub fleet: Option<ResolvedFleet>,
        /// How far the times can be trusted. Say it wherever one is shown.
        pub time_caveat: Option<String>,
        /// How each file or workload was read.
        pub traces: Vec<TraceFacts>,
    }

    /// What one replay gave one tenant.
    #[derive(Copy)]
    pub struct Figures {
        /// Reused tokens over input tokens.
        pub reuse: f64,
        /// From a request's arrival to its first token.
        pub ttft_micros: Ttft,
    }

    /// A way of routing that the recommendation is held against.
    pub struct TunedPolicy {
        /// Reused tokens over input tokens.
        pub reuse: f64,
        /// From a request's arrival to its first token.
        pub ttft_micros: Ttft,
        /// As a replay gives it.
        pub summary: Summary,
    }

    /// The policy to deploy.
    pub struct Recommended {
        /// The CachePolicy that was given, with its comments and metadata, and with the changes.
        pub manifest: String,
        /// The largest share first.
        pub changes: Vec<TunedField>,
        /// Reused tokens over input tokens.
        pub reuse: f64,
        /// From a request's arrival to its first token.
        pub ttft_micros: Ttft,
        /// As a replay of the manifest gives it.
        pub summary: Summary,
    }

    /// One field of the recommendation.
    pub struct TunedField {
        /// Which.
        pub field: Field,
        /// Its value now, written or not.
        pub from: Value,
        /// The value to give it.
        pub to: Value,
        /// The recommendation with this field alone put back. Absent if that passes a limit.
        pub without: Option<Figures>,
        /// What that loses, over what all the fields lose in that way. From 0 to 1.
        pub share: f64,
        /// The drill that it is there for, if it is not there for the gain.
        pub drill: Option<DrillKind>,
        /// One sentence.
        pub why: String,
    }

    /// Replays with the trace's ids renamed, and with close requests in another order.
    pub struct Confirmation {
        /// How many each policy had.
        pub runs: u64,
        /// The recommendation's mean gain in them over the current policy; 0.1 is 10% better.
        pub gain: f64,
        /// The standard deviation of its objective from run to run, as a share of the mean.
        pub noise: f64,
        /// Whether it beat round-robin by more than luck.
        pub beats_round_robin: bool,
        /// All of this in words.
        pub summary: String,
    }

    /// One policy that was tried.
    pub struct Trial {
        /// How it differs from the current one.
        pub changes: Vec<TrialValue>,
        /// Reused tokens over input tokens.
        pub reuse: f64,
        /// From a request's arrival to its first token.
        pub ttft_micros: Ttft,
        /// Whether it was only replayed with coarser blocks, which is quicker and less exact.
        pub rough: bool,
    }

    /// A field's value in a trial.
    pub struct TrialValue {
        /// Which field.
        pub field: Field,
        /// As a manifest has it.
        pub value: Value,
    }

    /// The whole trace again, with one mishap.
    pub struct Drill {
        /// Which.
        pub kind: DrillKind,
        /// Such as `scale-out from 8 to 12 replicas at 20m`.
        pub label: String,
        /// The current policy in it.
        pub current: Figures,
        /// The recommended one.
        pub recommended: Figures,
        /// The gateway ignoring the server.
        pub round_robin: Figures,
        /// Whether the recommended one is much worse in it than either of those.
        pub failed: bool,
    }

    /// A change to the engines, the gateway or the server.
    pub struct Cure {
        /// What to set in a Replay.
        pub setting: CureKind,
        /// Its value.
        pub value: Value,
        /// What that means for the deployment.
        pub label: String,
        /// The current policy with it.
        pub current: Figures,
        /// The recommended one with it.
        pub recommended: Figures,
        /// Whether that beats the recommended one alone, by more than the noise.
        pub helps: bool,
    }

    /// Another tenant of the same server.
    pub struct TenantEffect {
        /// Its `tenantId`.
        pub tenant: String,
        /// Beside the current policy.
        pub current: Figures,
        /// Beside the recommended one.
        pub recommended: Figures,
    }
}
