//! A replay's totals.

use std::collections::BTreeMap;

use cpol_base::results;
use cpol_server::index::IndexTotals;

results! {
    /// A replay's totals. Only `tenants` is ever absent.
    pub struct Summary {
        /// How many were served.
        pub requests: u64,
        /// How many had no input, or were too long for a GPU cache.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(feature = "typescript", ts(optional))]
        pub refused: Option<u64>,
        /// The tokens in the prompts of those served.
        pub input_tokens: u64,
        /// Those of them that an engine had cached, on its GPU or offloaded.
        pub reused_tokens: u64,
        /// Those of the reused that came from the offload tier.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(feature = "typescript", ts(optional))]
        pub loaded_tokens: Option<u64>,
        /// From a request's arrival to its first token.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(feature = "typescript", ts(optional))]
        pub ttft_micros: Option<Ttft>,
        /// How often a running request lost its blocks to another.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(feature = "typescript", ts(optional))]
        pub preemptions: Option<u64>,
        /// Over all lookups. Codes that never came are left out.
        #[cfg_attr(feature = "typescript", ts(type = "Partial<Record<ReasonCode, number>>"))]
        pub reason_codes: BTreeMap<String, u64>,
        /// Routings by the replica's id, summed over tenants.
        #[cfg_attr(feature = "typescript", ts(type = "Record<string, number>"))]
        pub requests_by_replica: BTreeMap<String, u64>,
        /// The most after any report and its evictions.
        pub peak_entries: u64,
        /// At the end.
        pub index: IndexTotals,
        /// Only if the trace has several: each one that had a request served.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(feature = "typescript", ts(optional))]
        pub tenants: Option<BTreeMap<String, TenantSummary>>,
    }

    /// Times to first token, in microseconds.
    #[derive(Copy, Default, Eq)]
    pub struct Ttft {
        /// Rounded down.
        pub mean: u64,
        /// The median.
        pub p50: u64,
        /// The value at rank `ceil(0.9 × requests)`.
        pub p90: u64,
        /// The value at rank `ceil(0.99 × requests)`.
        pub p99: u64,
        /// The longest.
        pub max: u64,
    }

    /// One tenant's totals.
    #[derive(Copy, Default, Eq)]
    pub struct TenantSummary {
        /// How many were served.
        pub requests: u64,
        /// The tokens in their prompts.
        pub input_tokens: u64,
        /// Those of them that an engine had cached, on its GPU or offloaded.
        pub reused_tokens: u64,
        /// Those of the reused that came from the offload tier.
        pub loaded_tokens: u64,
        /// From a request's arrival to its first token.
        pub ttft_micros: Ttft,
    }
}

impl Summary {
    /// Over every tenant.
    pub(crate) fn totals(&self) -> TenantSummary {
        TenantSummary {
            requests: self.requests,
            input_tokens: self.input_tokens,
            reused_tokens: self.reused_tokens,
            loaded_tokens: self.loaded_tokens.unwrap_or(0),
            ttft_micros: self.ttft_micros.unwrap_or_default(),
        }
    }

    /// `tokens` as a share of the input.
    pub fn share(&self, tokens: u64) -> f64 {
        tokens as f64 / self.input_tokens.max(1) as f64
    }
}

impl TenantSummary {
    /// `tokens` as a share of the input.
    pub fn share(&self, tokens: u64) -> f64 {
        tokens as f64 / self.input_tokens.max(1) as f64
    }
}
