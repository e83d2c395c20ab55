//! A replay's results.

mod analysis;
mod measured;
mod request;
mod settled;
mod summary;
mod sweep;

pub use analysis::{
    Analysis, BaselineTotals, Condition, Effect, EventMark, Period, ReplicaLoad, Sizing,
    TenantAnalysis, TraceFacts, Verdict,
};
use cpol_base::results;
pub use cpol_hardware::report::{FleetReport, FleetSource, FleetValue, ResolvedFleet};
use cpol_prompt::report::Breaker;
pub use cpol_sim::Baseline;
use cpol_syntax::diagnostic::Diagnostic;
use cpol_traffic::report::LogChoices;
pub use measured::{Comparison, Measure};
pub use request::{EngineHolding, ExplainedRequest};
pub use settled::{Cliff, CliffCause, DrillKind, Drilled, Milestone, Settled};
pub use summary::{Summary, TenantSummary, Ttft};
pub use sweep::{SweepPoint, Swept};

results! {
    /// What a trace does under a policy.
    pub struct Replayed {
        /// False if any diagnostic is an error.
        pub ok: bool,
        /// Errors first, then warnings, then notes.
        pub diagnostics: Vec<Diagnostic>,
        /// Absent if there was an error.
        pub summary: Option<Summary>,
        /// Present with `summary`.
        pub analysis: Option<Analysis>,
        /// Only if the trace has a horizon. `summary` and `analysis` are of the trace as it is.
        #[serde(default)]
        pub settled: Option<Settled>,
        /// Only if they were asked for. With a horizon, they are of the settled fleet.
        #[serde(default)]
        pub drills: Vec<Drilled>,
        /// For a request log, the ten costliest things that cut its shared prefixes short.
        #[serde(default)]
        pub breakers: Vec<Breaker>,
        /// A log's models, and if it was refused its keys.
        #[serde(default)]
        pub choices: Option<LogChoices>,
    }
}
