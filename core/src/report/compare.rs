//! The same scenario under two policies.

use serde::{Deserialize, Serialize};

use super::{Field, Response, Value, float, results};
use crate::{Diagnostic, Stage};

results! {
    pub struct Diff {
        pub ok: bool,
        pub diagnostics: Vec<Diagnostic>,
        pub fields: Vec<FieldChange>,
        /// How many lookups were compared.
        pub compared: usize,
        /// Only those that changed.
        pub lookups: Vec<LookupChange>,
    }

    pub struct FieldChange {
        pub namespace: String,
        pub field: Field,
        pub old: Option<Value>,
        pub new: Option<Value>,
    }

    pub struct LookupChange {
        /// Its position among the lookups, from 0.
        pub lookup: usize,
        pub step: usize,
        pub old: Response,
        pub new: Response,
        /// Only those whose fate or score changed.
        pub replicas: Vec<ReplicaChange>,
    }

    pub struct ReplicaChange {
        pub replica_id: String,
        pub old: Fate,
        pub new: Fate,
    }

    pub struct Fate {
        pub dropped_at: Option<Stage>,
        /// 0 if it was dropped.
        #[serde(with = "float")]
        pub score: f32,
    }
}

impl std::fmt::Display for Fate {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.dropped_at {
            Some(stage) => write!(f, "dropped at {stage}"),
            None => write!(f, "offered at {}", crate::words::rounded(self.score)),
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
