//! A fleet's values, each with where it came from.

use cpol_base::{named_enum, results};
use cpol_syntax::Value;
use cpol_syntax::diagnostic::Diagnostic;

named_enum! {
    /// Where a value of the fleet came from. Of several, the earliest here holds.
    #[non_exhaustive]
    #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
    FleetSource {
        /// In the Replay.
        Written = "written",
        /// A Deployment, a StatefulSet, a CacheBackend or a `config.json`.
        File = "file",
        /// A scrape, or an object's status.
        Measured = "measured",
        WorkedOut = "workedOut",
        Default = "default",
    }
}

results! {
    /// The fleet that a replay of some files would have.
    pub struct FleetReport {
        /// False if any diagnostic is an error.
        pub ok: bool,
        /// Errors first, then warnings, then notes.
        pub diagnostics: Vec<Diagnostic>,
        /// Absent if there was an error.
        pub fleet: Option<ResolvedFleet>,
    }

    /// All that a replay takes its fleet to be.
    pub struct ResolvedFleet {
        /// In one short line.
        pub summary: String,
        /// In the order of a Replay.
        pub values: Vec<FleetValue>,
        /// As YAML: a Replay that gives the same results with no other file.
        pub replay: String,
    }

    /// One setting of a fleet.
    pub struct FleetValue {
        /// Its path in a Replay, such as `fleet.cacheTokens`.
        pub field: String,
        /// A model or a GPU is given by its name.
        pub value: Value,
        /// For programs.
        pub source: FleetSource,
        /// For people, such as `Deployment serving/llama`.
        pub from: String,
    }
}

impl FleetValue {
    /// The value, as people read it.
    pub fn shown(&self) -> String {
        match &self.value {
            Value::Int(number) => cpol_syntax::words::grouped(number),
            other => other.to_string(),
        }
    }
}
