//! The results of a tuning and of a sizing. Reuse and times outside a `summary` are those of the
//! Replay's tenant, once the fleet has settled.

use cpol_base::{named_enum, results};
pub use cpol_fleet::report::DrillKind;
use cpol_fleet::report::{
    Baseline, BaselineTotals, Cliff, Milestone, ResolvedFleet, Summary, TraceFacts, Ttft,
};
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
        /// Which stretch of the traffic the figures are of, in words.
        #[serde(default)]
        pub stretch: Option<String>,
        /// False if some policy gains from matches at first, and none that was tried still does
        /// at the horizon.
        #[serde(default)]
        pub lasts: Option<bool>,
        /// If none lasts: the change outside the policy with which one does.
        #[serde(default)]
        pub cured: Option<Cured>,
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
        /// The way there from an empty index.
        #[serde(default)]
        pub course: Vec<Milestone>,
        /// Of the trace as it is, as a replay gives it.
        pub summary: Summary,
    }

    /// The policy to deploy.
    pub struct Recommended {
        /// The CachePolicy that was given, with its comments and metadata, and with the changes.
        pub manifest: String,
        /// Its lines, each after `+`, `-` or a space. Empty if there is no change.
        #[serde(default)]
        pub diff: String,
        /// The largest share first.
        pub changes: Vec<TunedField>,
        /// Reused tokens over input tokens.
        pub reuse: f64,
        /// From a request's arrival to its first token.
        pub ttft_micros: Ttft,
        /// The way there from an empty index.
        #[serde(default)]
        pub course: Vec<Milestone>,
        /// Why its matches stop, if they do or will.
        #[serde(default)]
        pub cliff: Option<Cliff>,
        /// Of the trace as it is, as a replay of the manifest gives it.
        pub summary: Summary,
    }

    /// A change to the engines, the gateway or the server, with the best policy under it.
    pub struct Cured {
        /// What to set in a Replay.
        pub setting: CureKind,
        /// Its value.
        pub value: Value,
        /// What it takes to deploy.
        pub deployment: String,
        /// The policy to deploy with it.
        pub recommended: Recommended,
        /// What each other change outside the policy would give on top of it.
        pub further: Vec<Cure>,
        /// As for the fleet without it, but all with it.
        pub drills: Vec<Drill>,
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
        /// Whether it only had a sketch of a replay, which is quicker and less exact.
        pub rough: bool,
    }

    /// A field's value in a trial.
    pub struct TrialValue {
        /// Which field.
        pub field: Field,
        /// As a manifest has it.
        pub value: Value,
    }

    /// The settled fleet, with one mishap.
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
        /// What it takes to deploy.
        #[serde(default)]
        pub deployment: String,
        /// The current policy with it.
        pub current: Figures,
        /// The recommended one with it.
        pub recommended: Figures,
        /// Whether that, or the best policy with it, beats the recommended one alone, by more than
        /// the noise.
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

results! {
    /// How many replicas a target takes. After an error there are only diagnostics.
    #[derive(Default)]
    pub struct FleetSize {
        /// False if any diagnostic is an error. A target that no number meets is a warning.
        pub ok: bool,
        /// Errors first.
        pub diagnostics: Vec<Diagnostic>,
        /// The target, for the 90th percentile of the time to first token.
        pub max_ttft_micros: u64,
        /// The fewest that meet it, once settled.
        pub replicas: Replicas,
        /// The same in words.
        pub conclusion: Option<String>,
        /// Against the baseline that takes the fewest; below 0 if routing costs GPUs. Absent if
        /// either misses the target, or if the fleet does not say how many a replica has.
        pub gpus_saved: Option<i64>,
        /// The policy, and then each baseline.
        pub routings: Vec<SizedRouting>,
        /// Which stretch of the traffic the figures are of, in words.
        pub stretch: Option<String>,
        /// The fleet as it was given, in one short line.
        pub assumptions: Option<String>,
        /// Each of its settings, with where that came from.
        pub fleet: Option<ResolvedFleet>,
        /// How far the times can be trusted. Say it wherever one is shown.
        pub time_caveat: Option<String>,
        /// How each file or workload was read.
        pub traces: Vec<TraceFacts>,
    }

    /// For each way of routing. Absent where no number will do.
    #[derive(Copy, Default, Eq)]
    pub struct Replicas {
        /// Under the policy.
        pub policy: Option<usize>,
        /// With no server, in turn.
        pub round_robin: Option<usize>,
        /// With no server, to the one with the fewest unfinished requests.
        pub least_loaded: Option<usize>,
    }

    /// What one way of routing takes.
    pub struct SizedRouting {
        /// Absent for the policy.
        pub baseline: Option<Baseline>,
        /// The fewest that meet the target. Absent, as the next two are, if no number does.
        pub replicas: Option<usize>,
        /// The same if steps take a fifth less time, which is about their error.
        pub least: Option<usize>,
        /// The same if they take a fifth more.
        pub most: Option<usize>,
        /// Each number that was tried, the lowest first.
        pub points: Vec<SizePoint>,
    }

    /// One number of replicas.
    #[derive(Copy)]
    pub struct SizePoint {
        /// How many.
        pub replicas: usize,
        /// Reused tokens over input tokens.
        pub reuse: f64,
        /// From a request's arrival to its first token.
        pub ttft_micros: Ttft,
        /// Whether it only had a sketch of a replay, which is quicker and less exact.
        pub rough: bool,
    }
}
