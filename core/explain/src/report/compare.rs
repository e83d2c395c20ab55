//! The same scenario under two policies.

use cpol_base::results;
use cpol_input::policy::Field;
use cpol_server::lookup::Stage;
use cpol_syntax::Value;
use cpol_syntax::diagnostic::Diagnostic;

use super::{Response, float};

results! {
    /// What changes when one manifest replaces another.
    pub struct Diff {
        /// False if any diagnostic is an error.
        pub ok: bool,
        /// Errors first, then by position.
        pub diagnostics: Vec<Diagnostic>,
        /// The policy values that differ.
        pub fields: Vec<FieldChange>,
        /// How many lookups were compared.
        pub compared: usize,
        /// Only those that changed.
        pub lookups: Vec<LookupChange>,
    }

    /// A value that the server would enforce differently.
    pub struct FieldChange {
        /// Of the policy.
        pub namespace: String,
        /// Which value.
        pub field: Field,
        /// Absent if it was unset and has no default.
        pub old: Option<Value>,
        /// The same for the new manifest.
        pub new: Option<Value>,
    }

    /// A lookup whose answer, or whose candidates' fates, differ.
    pub struct LookupChange {
        /// Its position among the lookups, from 0.
        pub lookup: usize,
        /// Its position in `steps`, from 0.
        pub step: usize,
        /// Under the old manifest.
        pub old: Response,
        /// Under the new one.
        pub new: Response,
        /// Only those whose fate or score changed.
        pub replicas: Vec<ReplicaChange>,
    }

    /// A candidate that fares differently.
    pub struct ReplicaChange {
        /// Which one.
        pub replica_id: String,
        /// Under the old manifest.
        pub old: Fate,
        /// Under the new one.
        pub new: Fate,
    }

    /// How far a candidate got.
    pub struct Fate {
        /// Absent for a survivor.
        #[cfg_attr(feature = "typescript", ts(type = "DroppingStage | null"))]
        pub dropped_at: Option<Stage>,
        /// 0 if it was dropped.
        #[cfg_attr(feature = "typescript", ts(type = "number"))]
        #[serde(with = "float")]
        pub score: f32,
    }
}

impl std::fmt::Display for Fate {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.dropped_at {
            Some(stage) => write!(f, "dropped at {stage}"),
            None => write!(f, "offered at {}", cpol_syntax::words::rounded(self.score)),
        }
    }
}

/// The reason code and the top replica.
impl std::fmt::Display for Response {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.replica_scores.first() {
            Some(top) => write!(f, "{} → {}", self.reason_code, top.replica_id),
            None => self.reason_code.fmt(f),
        }
    }
}
