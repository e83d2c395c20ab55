//! A replay's results.

use std::collections::BTreeMap;

use cpol_base::results;
use cpol_input::policy::Field;
use cpol_server::index::{Evictions, IndexTotals};
use cpol_syntax::Value;
use cpol_syntax::diagnostic::Diagnostic;
use serde::Serialize;

results! {
    /// What a trace does under a policy.
    pub struct Replayed {
        /// False if any diagnostic is an error.
        pub ok: bool,
        /// Errors first, then by position.
        pub diagnostics: Vec<Diagnostic>,
        /// Absent if there was an error.
        pub summary: Option<Summary>,
        /// Present with `summary`.
        pub analysis: Option<Analysis>,
    }

    /// A replay's totals.
    pub struct Summary {
        /// How many were sent.
        pub requests: u64,
        /// The tokens in their prompts.
        pub input_tokens: u64,
        /// Those of them that an engine had cached.
        pub reused_tokens: u64,
        /// Codes that never came are left out.
        #[cfg_attr(feature = "typescript", ts(type = "Partial<Record<ReasonCode, number>>"))]
        pub reason_codes: BTreeMap<String, u64>,
        /// By the replica's id.
        #[cfg_attr(feature = "typescript", ts(type = "Record<string, number>"))]
        pub requests_by_replica: BTreeMap<String, u64>,
        /// The most after any request.
        pub peak_entries: u64,
        /// At the end.
        pub index: IndexTotals,
    }

    /// The totals beside their baselines, and over time.
    pub struct Analysis {
        /// Tokens that the same fleet reuses if the gateway ignores the server.
        pub round_robin_reused_tokens: u64,
        /// Tokens that one unlimited cache reuses.
        pub ideal_reused_tokens: u64,
        /// The busiest replica's requests over the mean. 1 is even.
        pub imbalance: f64,
        /// For requests that another replica would have served with more reuse: the stage that
        /// dropped the best one, or `outranked` or `notFollowed` if none did.
        #[cfg_attr(feature = "typescript", ts(type = "Partial<Record<Loss, number>>"))]
        pub best_replica_lost_at: BTreeMap<String, u64>,
        /// Up to 60 periods, in order.
        pub timeline: Vec<Period>,
        /// What the real server would need.
        pub sizing: Sizing,
    }

    /// One of the equal stretches of the trace's time.
    #[derive(Default)]
    pub struct Period {
        /// Since the first request.
        pub end_seconds: f64,
        /// How many arrived in it.
        pub requests: u64,
        /// The tokens in their prompts.
        pub input_tokens: u64,
        /// Those of them that an engine had cached.
        pub reused_tokens: u64,
        /// The same if the gateway ignores the server.
        pub round_robin_reused_tokens: u64,
        /// The same with one unlimited cache.
        pub ideal_reused_tokens: u64,
        /// How many requests got each.
        #[cfg_attr(feature = "typescript", ts(type = "Partial<Record<ReasonCode, number>>"))]
        pub reason_codes: BTreeMap<String, u64>,
        /// At its end.
        pub entries: u64,
        /// During it.
        pub evictions: Evictions,
        /// The position in time order, from 0, of its request that missed the most reuse.
        pub telling_request: Option<usize>,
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

    /// One replay for each of several values of a field.
    pub struct Swept {
        /// False if any diagnostic is an error.
        pub ok: bool,
        /// Errors first, then by position.
        pub diagnostics: Vec<Diagnostic>,
        /// Absent if there is no such field.
        pub field: Option<Field>,
        /// In the order of the values.
        pub points: Vec<SweepPoint>,
    }

    /// One replay of a sweep.
    pub struct SweepPoint {
        /// The field's value in it.
        pub value: Value,
        /// Reused tokens over input tokens.
        pub reuse: f64,
        /// The busiest replica's requests over the mean.
        pub imbalance: f64,
        /// The most after any request.
        pub peak_entries: u64,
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

impl Summary {
    /// `tokens` as a share of the input.
    pub fn share(&self, tokens: u64) -> f64 {
        tokens as f64 / self.input_tokens.max(1) as f64
    }
}
