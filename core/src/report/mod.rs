//! The results. Their JSON form is public; later releases may add fields.

mod compare;
mod float;
mod lookup;
mod objects;
mod replay;

use serde::{Deserialize, Serialize};

pub use compare::*;
pub use lookup::*;
pub use objects::*;
pub use replay::*;

use crate::Diagnostic;
pub use crate::index::{Evictions, IndexTotals};
pub use crate::lookup::State;
pub use crate::manifest::{Field, Kind, Value};
pub use crate::message::Tier;
pub use crate::policy::ValueSource;
pub use crate::scenario::Form;

/// Declares result structs: camelCase in JSON, and open to more fields.
macro_rules! results {
    ($($item:item)+) => {
        $(
            #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
            #[serde(rename_all = "camelCase")]
            #[non_exhaustive]
            $item
        )+
    };
}
pub(crate) use results;

results! {
    /// What `kubectl apply` would do.
    pub struct Checked {
        pub ok: bool,
        pub diagnostics: Vec<Diagnostic>,
        /// As stored, in file order.
        pub objects: Vec<StoredObject>,
    }

    /// What the server enforces.
    pub struct Resolved {
        pub ok: bool,
        pub diagnostics: Vec<Diagnostic>,
        pub policies: Vec<ResolvedPolicy>,
        pub quotas: Vec<ResolvedQuota>,
    }

    /// The server's answers, explained.
    pub struct Evaluation {
        pub ok: bool,
        pub diagnostics: Vec<Diagnostic>,
        pub objects: Vec<StoredObject>,
        /// Before the first step.
        pub policies: Vec<ResolvedPolicy>,
        pub quotas: Vec<ResolvedQuota>,
        pub lookups: Vec<Lookup>,
        /// After the last step.
        pub index: IndexTotals,
    }

    /// How one file's `expect`s fared. Each failure is an error among the diagnostics.
    pub struct Tested {
        pub ok: bool,
        pub diagnostics: Vec<Diagnostic>,
        pub passed: usize,
        pub failed: usize,
    }
}
