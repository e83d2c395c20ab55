//! A replay's results.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Evictions, Field, IndexTotals, Value, results};
use crate::Diagnostic;

results! {
    pub struct Replayed {
        pub ok: bool,
        pub diagnostics: Vec<Diagnostic>,
        /// `None` if there was an error.
        pub summary: Option<Summary>,
        pub analysis: Option<Analysis>,
    }

    pub struct Summary {
        pub requests: u64,
        pub input_tokens: u64,
        pub reused_tokens: u64,
        /// Codes that never came are left out.
        pub reason_codes: BTreeMap<String, u64>,
        pub requests_by_replica: BTreeMap<String, u64>,
        /// The most after any request.
        pub peak_entries: u64,
        pub index: IndexTotals,
    }

    pub struct Analysis {
        /// Tokens that the same fleet reuses if the gateway ignores the server.
        pub round_robin_reused_tokens: u64,
        /// Tokens that one unlimited cache reuses.
        pub ideal_reused_tokens: u64,
        /// The busiest replica's requests over the mean. 1 is even.
        pub imbalance: f64,
        /// For requests that another replica would have served with more reuse: the stage that dropped
        /// the best one, or `outranked` or `notFollowed` if none did.
        pub best_replica_lost_at: BTreeMap<String, u64>,
        pub timeline: Vec<Period>,
        pub sizing: Sizing,
    }

    /// One of the equal stretches of the trace's time.
    #[derive(Default)]
    pub struct Period {
        /// Since the first request.
        pub end_seconds: f64,
        pub requests: u64,
        pub input_tokens: u64,
        pub reused_tokens: u64,
        pub round_robin_reused_tokens: u64,
        pub ideal_reused_tokens: u64,
        pub reason_codes: BTreeMap<String, u64>,
        /// After its last request.
        pub entries: u64,
        /// During it.
        pub evictions: Evictions,
        /// The position in time order, from 0, of its request that missed the most reuse.
        pub telling_request: Option<usize>,
    }

    pub struct Sizing {
        /// The real server's expected heap at its largest.
        pub heap_mib: u64,
        /// The pod that its operators' guide recommends for the peak; extrapolated past 1,500,000 entries.
        pub pod_mib: u64,
        /// The cap; 0 is unbounded.
        #[serde(serialize_with = "whole")]
        pub max_entries: u64,
        pub cap_reached_seconds: Option<f64>,
    }

    pub struct Swept {
        pub ok: bool,
        pub diagnostics: Vec<Diagnostic>,
        pub field: Option<Field>,
        pub points: Vec<SweepPoint>,
    }

    pub struct SweepPoint {
        pub value: Value,
        /// Reused tokens over input tokens.
        pub reuse: f64,
        pub imbalance: f64,
        pub peak_entries: u64,
    }
}

/// A cap can be too large for a JavaScript number.
fn whole<S: serde::Serializer>(number: &u64, serializer: S) -> Result<S::Ok, S::Error> {
    Value::Int(number.cast_signed()).serialize(serializer)
}

impl Summary {
    /// `tokens` as a share of the input.
    pub fn share(&self, tokens: u64) -> f64 {
        tokens as f64 / self.input_tokens.max(1) as f64
    }
}
