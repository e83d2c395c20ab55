//! The results. Their JSON form is public; later releases may add fields.

mod compare;
mod float;
mod lookup;
mod objects;

pub use compare::{Diff, Fate, FieldChange, LookupChange, ReplicaChange};
use cpol_base::results;
use cpol_server::index::IndexTotals;
use cpol_syntax::diagnostic::Diagnostic;
pub use lookup::{
    AffinityPick, BlockState, BlockStretch, Candidate, Compared, Lookup, MatchedRun, MissCause,
    Phase, Remedy, ReplicaScore, RequestFacts, Response, ScoreFactors, Segment, StageResult,
};
pub use objects::{ResolvedPolicy, ResolvedQuota, ResolvedValue, Stored, StoredObject};

results! {
    /// What `kubectl apply` would do.
    pub struct Checked {
        /// False if any diagnostic is an error.
        pub ok: bool,
        /// Errors first, then by position.
        pub diagnostics: Vec<Diagnostic>,
        /// As stored, in file order.
        pub objects: Vec<StoredObject>,
    }

    /// What the server enforces.
    pub struct Resolved {
        /// False if any diagnostic is an error.
        pub ok: bool,
        /// Errors first, then by position.
        pub diagnostics: Vec<Diagnostic>,
        /// By namespace.
        pub policies: Vec<ResolvedPolicy>,
        /// By tenant.
        pub quotas: Vec<ResolvedQuota>,
    }

    /// The server's answers, explained.
    pub struct Evaluation {
        /// False if any diagnostic is an error.
        pub ok: bool,
        /// Errors first, then by position.
        pub diagnostics: Vec<Diagnostic>,
        /// As stored, in file order.
        pub objects: Vec<StoredObject>,
        /// Before the first step.
        pub policies: Vec<ResolvedPolicy>,
        /// Before the first step.
        pub quotas: Vec<ResolvedQuota>,
        /// In the order of the steps.
        pub lookups: Vec<Lookup>,
        /// After the last step.
        pub index: IndexTotals,
        /// The tokenizer that the Scenario names, if none was handed in and the estimate stood in.
        #[cfg_attr(feature = "typescript", ts(optional))]
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub missing_tokenizer: Option<String>,
    }

    /// How one file's `expect`s fared. Each failure is an error among the diagnostics.
    pub struct Tested {
        /// False if any diagnostic is an error.
        pub ok: bool,
        /// Errors first, then by position.
        pub diagnostics: Vec<Diagnostic>,
        /// How many expectations were met.
        pub passed: usize,
        /// How many were not.
        pub failed: usize,
    }
}
