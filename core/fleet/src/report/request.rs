//! One request of a replay.

use cpol_base::results;
use cpol_explain::report::Lookup;

results! {
    /// What became of one request, at its last routing.
    pub struct ExplainedRequest {
        /// What the server answered, and why.
        pub lookup: Lookup,
        /// Where it went, how long it waited and what the engine had, in words.
        pub summary: String,
        /// Where it went.
        pub replica_id: String,
        /// False if the gateway fell back.
        pub followed: bool,
        /// More than 1 if its replica stopped before its first token.
        pub routings: u32,
        /// The tokens in its prompt.
        pub input_tokens: u64,
        /// Those of them that the engine had when it admitted the request.
        pub reused_tokens: u64,
        /// Those of the reused that came from the offload tier.
        pub loaded_tokens: u64,
        /// From its arrival to its admission.
        pub wait_micros: Option<u64>,
        /// From its arrival to its first token.
        pub ttft_micros: Option<u64>,
        /// What to say beside those times.
        pub time_caveat: Option<String>,
        /// Its tenant's live replicas, by number. A candidate that is not among them was gone.
        pub engines: Vec<EngineHolding>,
    }

    /// What an engine really had when a request was routed, whatever the index said.
    pub struct EngineHolding {
        /// Such as `replica-0`.
        pub replica_id: String,
        /// The prompt's leading tokens that were on its GPU.
        pub gpu_tokens: u64,
        /// Those that follow them in its offload tier.
        pub offloaded_tokens: u64,
        /// Its requests that were waiting or running.
        pub unfinished: u64,
        /// All of this in a few words.
        pub brief: String,
    }
}
