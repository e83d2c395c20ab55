//! A sweep's results.

use cpol_base::results;
use cpol_input::policy::Field;
use cpol_syntax::Value;
use cpol_syntax::diagnostic::Diagnostic;

use super::{BaselineTotals, ResolvedFleet, Settled, TenantAnalysis, TraceFacts, Ttft, Verdict};

results! {
    /// One replay for each of several values of a field.
    #[derive(Default)]
    pub struct Swept {
        /// False if any diagnostic is an error.
        pub ok: bool,
        /// Errors first. A warning that only some values earn names them.
        pub diagnostics: Vec<Diagnostic>,
        /// Absent if there is no such field.
        pub field: Option<Field>,
        /// In the order of the values.
        pub points: Vec<SweepPoint>,
        /// Which value does best for the Replay's tenant once settled, and whether that beats the
        /// baselines. Present with `points`.
        pub verdict: Option<Verdict>,
        /// The same fleet with no server, over all tenants.
        #[serde(default)]
        pub baselines: Vec<BaselineTotals>,
        /// Reused tokens over input tokens under round-robin.
        pub round_robin_reuse: Option<f64>,
        /// The times to first token then.
        pub round_robin_ttft_micros: Option<Ttft>,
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

    /// One replay of a sweep.
    pub struct SweepPoint {
        /// The field's value in it.
        pub value: Value,
        /// Reused tokens over input tokens.
        pub reuse: f64,
        /// The part of that which came from the offload tier, over input tokens too.
        pub loaded: f64,
        /// The times to first token.
        pub ttft_micros: Option<Ttft>,
        /// Whether routing helped the Replay's tenant. The figures beside it are over all tenants.
        pub verdict: Verdict,
        /// The busiest replica's requests over the mean.
        pub imbalance: f64,
        /// The labels of the idle replicas.
        pub idle: Vec<String>,
        /// The labels of the overloaded replicas.
        pub overloaded: Vec<String>,
        /// Answers whose first replica was gone.
        pub gone_hints: u64,
        /// The most that the index held.
        pub peak_entries: u64,
        /// What the Replay's tenant settles to. The other figures are of the trace as it is.
        #[serde(default)]
        pub settled: Option<Settled>,
        /// Only if the trace has several.
        pub tenants: Vec<TenantAnalysis>,
    }
}
