//! The totals beside their baselines, over time, and in words.

use std::collections::BTreeMap;

use cpol_base::{named_enum, results};
use cpol_server::index::Evictions;
use cpol_syntax::Value;
use cpol_syntax::words::grouped;
use cpol_traffic::report::LogFacts;
use serde::Serialize;

use super::{Baseline, Cliff, Comparison, ResolvedFleet, Summary, TenantSummary, Ttft};
use crate::{percent, reuse, time};

named_enum! {
    /// What routing did to the time to first token, against the best baseline. It is `mixed` if
    /// the mean and the 99th percentile disagree. No replay gives `unknown`.
    #[non_exhaustive]
    #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
    Effect {
        Helped = "helped",
        Hurt = "hurt",
        Mixed = "mixed",
        Negligible = "negligible",
        Unknown = "unknown",
    }
}

named_enum! {
    /// How a replica fared. An idle one got under a tenth of an even share. On an overloaded one,
    /// one request in ten waited over 10 s to be admitted, or pressure reached 1.
    #[non_exhaustive]
    #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
    Condition {
        Normal = "normal",
        Idle = "idle",
        Overloaded = "overloaded",
    }
}

results! {
    /// The totals beside their baselines, and over time.
    pub struct Analysis {
        /// Whether routing helped the Replay's tenant.
        pub verdict: Verdict,
        /// Why its matches stop, if they do or will.
        #[serde(default)]
        pub cliff: Option<Cliff>,
        /// That tenant, if it is one of several. The totals here are then still over all of them.
        pub tenant: Option<String>,
        /// The fleet, in one short line.
        pub assumptions: String,
        /// Each of its settings, with where that came from.
        #[serde(default)]
        pub fleet: Option<ResolvedFleet>,
        /// How far the times can be trusted. Say it wherever one is shown.
        pub time_caveat: Option<String>,
        /// How each file or workload was read, the neighbours' last.
        pub traces: Vec<TraceFacts>,
        /// What a log or a scrape measured, beside the replay's own figures.
        #[serde(default)]
        pub measured: Vec<Comparison>,
        /// The same fleet with no server: round-robin, least-loaded, and sticky if there are
        /// sessions.
        #[serde(default)]
        pub baselines: Vec<BaselineTotals>,
        /// Tokens that round-robin reuses.
        pub round_robin_reused_tokens: u64,
        /// Those of them that come from the offload tier.
        pub round_robin_loaded_tokens: u64,
        /// The times to first token then.
        pub round_robin_ttft_micros: Option<Ttft>,
        /// Tokens that one unlimited cache for each tenant reuses.
        pub ideal_reused_tokens: u64,
        /// The busiest replica's requests over the mean. 1 is even.
        pub imbalance: f64,
        /// For requests that another replica would have served with more reuse: the stage that
        /// dropped the best one, or `outranked` or `notFollowed` if none did.
        #[cfg_attr(feature = "typescript", ts(type = "Partial<Record<Loss, number>>"))]
        pub best_replica_lost_at: BTreeMap<String, u64>,
        /// Answers whose first replica was gone.
        pub gone_hints: u64,
        /// Up to 60 periods, in order.
        pub timeline: Vec<Period>,
        /// Each that ever ran, by tenant and number.
        pub replicas: Vec<ReplicaLoad>,
        /// Which of them were idle or overloaded, in a sentence.
        pub balance: String,
        /// The Replay's events that ran, in order.
        pub events: Vec<EventMark>,
        /// Only if the trace has several: each one that had a request served.
        pub tenants: Vec<TenantAnalysis>,
        /// What the real server would need.
        pub sizing: Sizing,
    }

    /// Whether routing helped.
    pub struct Verdict {
        /// For programs.
        pub effect: Effect,
        /// The one with the shortest mean time, which it is judged against.
        #[serde(default)]
        pub baseline: Option<Baseline>,
        /// Reuse and time against that one's, in words.
        pub summary: String,
    }

    /// What a fleet does with no server.
    #[derive(Copy)]
    pub struct BaselineTotals {
        /// How its gateway picks.
        pub routing: Baseline,
        /// What that gives.
        pub totals: TenantSummary,
    }

    /// How one file or workload was read.
    pub struct TraceFacts {
        /// The name of the file or the workload.
        pub name: String,
        /// The neighbour whose traffic it is.
        pub tenant: Option<String>,
        /// `Mooncake`, `Qwen-Bailian`, `request log` or `synthetic`.
        pub format: String,
        /// Whether its tokens may differ from vLLM's.
        #[serde(default)]
        pub estimated: bool,
        /// How it was read, if it is a log.
        #[serde(default)]
        pub log: Option<LogFacts>,
        /// Its rows that are the fleet's traffic, refused by the engines or not.
        pub requests: u64,
        /// When its first request comes in the replay.
        pub start_seconds: f64,
        /// From its first request to its last.
        pub duration_seconds: f64,
        /// Absent if all come at once.
        pub requests_per_second: Option<f64>,
        /// Tokens for each id.
        pub block_size: u64,
        /// Whether that was worked out from the rows.
        pub block_size_worked_out: bool,
        /// `s`, `ms`, `us` or `ns`. Absent if its times are text.
        pub time_unit: Option<String>,
        /// Whether that was worked out from the rows.
        pub time_unit_worked_out: bool,
        /// All of this in one line.
        pub summary: String,
    }

    /// One of the equal stretches from the first request to the last. The last one runs on until
    /// every request has ended.
    #[derive(Default)]
    pub struct Period {
        /// Since the first request.
        pub end_seconds: f64,
        /// How many arrived in it and were served.
        pub requests: u64,
        /// The tokens in their prompts.
        pub input_tokens: u64,
        /// Those of them that an engine had cached.
        pub reused_tokens: u64,
        /// Those of the reused that came from the offload tier.
        pub loaded_tokens: u64,
        /// The tokens reused if the gateway ignores the server.
        pub round_robin_reused_tokens: u64,
        /// The same with one unlimited cache for each tenant.
        pub ideal_reused_tokens: u64,
        /// Of its requests. Absent if it has none.
        pub mean_ttft_micros: Option<u64>,
        /// The same if the gateway ignores the server.
        pub round_robin_mean_ttft_micros: Option<u64>,
        /// How many of its lookups got each.
        #[cfg_attr(feature = "typescript", ts(type = "Partial<Record<ReasonCode, number>>"))]
        pub reason_codes: BTreeMap<String, u64>,
        /// Answers whose first replica was gone.
        pub gone_hints: u64,
        /// At its end.
        pub entries: u64,
        /// During it.
        pub evictions: Evictions,
        /// The position in time order, from 0, of its request that missed the most reuse.
        pub telling_request: Option<usize>,
        /// That of its request with the longest time to first token.
        pub slowest_request: Option<usize>,
    }

    /// One replica's load over time.
    pub struct ReplicaLoad {
        /// Whose fleet it is in.
        pub tenant: String,
        /// Such as `replica-0`.
        pub replica_id: String,
        /// Its id, after its tenant if there are several.
        pub label: String,
        /// How it fared.
        pub condition: Condition,
        /// Its routings.
        pub requests: u64,
        /// How long those that it served waited to be admitted.
        pub mean_wait_micros: Option<u64>,
        /// Its routings in each period.
        pub routed: Vec<u32>,
        /// The most requests that it had waiting or running in each period; absent where it was
        /// not live.
        pub peak_unfinished: Vec<Option<u32>>,
    }

    /// An event, for marking on a plot.
    pub struct EventMark {
        /// Since the first request.
        pub at_seconds: f64,
        /// Such as `replica-2 restarts`.
        pub label: String,
    }

    /// One tenant beside its baselines.
    pub struct TenantAnalysis {
        /// Its `tenantId`.
        pub tenant: String,
        /// Whether routing helped it.
        pub verdict: Verdict,
        /// Under the policies.
        pub routed: TenantSummary,
        /// Under round-robin.
        pub round_robin: TenantSummary,
        /// Under that and each other baseline.
        #[serde(default)]
        pub baselines: Vec<BaselineTotals>,
        /// Tokens that one unlimited cache reuses.
        pub ideal_reused_tokens: u64,
    }

    /// The real server's memory under this traffic.
    pub struct Sizing {
        /// The real server's expected heap at its largest.
        pub heap_mib: u64,
        /// The pod that its operators' guide recommends for the peak; extrapolated past 1,500,000
        /// entries.
        pub pod_mib: u64,
        /// The cap; 0 is unbounded.
        #[cfg_attr(feature = "typescript", ts(type = "number | bigint"))]
        #[serde(serialize_with = "whole")]
        pub max_entries: u64,
        /// Since the first request; absent if it never was.
        pub cap_reached_seconds: Option<f64>,
    }
}

impl BaselineTotals {
    /// For cpol's own crates, and no part of the stable interface.
    #[doc(hidden)]
    pub fn new(routing: Baseline, totals: TenantSummary) -> Self {
        Self { routing, totals }
    }
}

impl TenantAnalysis {
    /// The heads of a table of [`Self::cells`].
    pub const HEADINGS: [&str; 8] = [
        "Tenant",
        "Requests",
        "Reuse",
        "Mean first token",
        "Best baseline",
        "Its reuse",
        "Its mean",
        "Routing",
    ];

    /// As people read it.
    pub fn cells(&self) -> [String; 8] {
        let best = self
            .baselines
            .iter()
            .find(|it| Some(it.routing) == self.verdict.baseline);
        let (name, best) =
            best.map_or(("", self.round_robin), |it| (it.routing.words(), it.totals));
        [
            self.tenant.clone(),
            grouped(self.routed.requests),
            percent(reuse(&self.routed)),
            time(self.routed.ttft_micros.mean),
            name.to_owned(),
            percent(reuse(&best)),
            time(best.ttft_micros.mean),
            self.verdict.effect.to_string(),
        ]
    }
}

impl Analysis {
    /// The figures that the verdict rests on. `summary` is of the same replay.
    pub fn judged(&self, summary: &Summary) -> TenantAnalysis {
        let mut tenants = self.tenants.iter();
        let own = tenants.find(|it| Some(&it.tenant) == self.tenant.as_ref());
        own.cloned().unwrap_or_else(|| TenantAnalysis {
            tenant: String::new(),
            verdict: self.verdict.clone(),
            routed: summary.totals(),
            round_robin: TenantSummary {
                reused_tokens: self.round_robin_reused_tokens,
                loaded_tokens: self.round_robin_loaded_tokens,
                ttft_micros: self.round_robin_ttft_micros.unwrap_or_default(),
                ..summary.totals()
            },
            baselines: self.baselines.clone(),
            ideal_reused_tokens: self.ideal_reused_tokens,
        })
    }
}

/// A cap can be too large for a JavaScript number.
#[allow(
    clippy::trivially_copy_pass_by_ref,
    reason = "serde passes a reference"
)]
fn whole<S: serde::Serializer>(number: &u64, serializer: S) -> Result<S::Ok, S::Error> {
    Value::Int(number.cast_signed()).serialize(serializer)
}
