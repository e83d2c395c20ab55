//! What becomes of requests and logs.

use std::collections::BTreeMap;

use cpol_base::{named_enum, results};
use cpol_prompt::report::{Breaker, Parting, TokenizedPrompt};
use cpol_syntax::diagnostic::Diagnostic;

results! {
    /// Requests' tokens, and where each parts from those before it.
    pub struct Prompts {
        /// False if any diagnostic is an error. The rest is then incomplete.
        pub ok: bool,
        /// Errors first, then warnings, then notes.
        pub diagnostics: Vec<Diagnostic>,
        /// In the order of files and rows.
        pub prompts: Vec<TokenizedPrompt>,
        /// The costliest first.
        pub breakers: Vec<Breaker>,
        /// How the files were read. Absent if that failed.
        #[serde(default)]
        pub log: Option<LogFacts>,
    }

    /// Two requests, compared.
    pub struct Parted {
        /// False if any diagnostic is an error.
        pub ok: bool,
        /// Errors first, then warnings, then notes.
        pub diagnostics: Vec<Diagnostic>,
        /// Absent if there was an error.
        pub parting: Option<Parting>,
    }

    /// A trace that can be shared.
    pub struct SharedTrace {
        /// False if any diagnostic is an error.
        pub ok: bool,
        /// Errors first, then warnings, then notes.
        pub diagnostics: Vec<Diagnostic>,
        /// JSON Lines in Mooncake's format. Absent if there was an error.
        pub trace: Option<String>,
        /// How the log was read, and what the trace keeps of it. Present with `trace`.
        pub summary: Option<String>,
    }
}

named_enum! {
    /// What a name in a log's `model` is to a fleet.
    #[non_exhaustive]
    #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
    ModelRole {
        Model = "model",
        Adapter = "adapter",
        Other = "other",
    }
}

results! {
    /// How a request log was read.
    pub struct LogFacts {
        /// The built-in one that most rows have, or `own` if a field places the request.
        pub layout: String,
        /// How many requests take no part, by reason.
        pub left_out: BTreeMap<String, u64>,
        /// Absent if no row has a count of its prompt's tokens.
        pub token_counts: Option<TokenCounts>,
        /// Whether the tokens may differ from vLLM's, for any reason.
        pub estimated: bool,
        /// All of this in one line.
        pub summary: String,
    }

    /// cpol's counts of prompt tokens against a log's own.
    pub struct TokenCounts {
        /// Those that have a count, and no image or sound.
        pub requests: u64,
        /// The sum of the log's counts.
        pub logged_tokens: u64,
        /// The sum of cpol's.
        pub counted_tokens: u64,
        /// The sum of each request's difference, up or down, over the logged tokens.
        pub apart: f64,
    }

    /// What there is to choose from in a log.
    pub struct LogChoices {
        /// The busiest first.
        pub models: Vec<LoggedModel>,
        /// The paths in its rows. Empty unless it was refused for its layout or its counts.
        pub keys: Vec<String>,
        /// For each field, the one of those that looks like it.
        pub suggested_fields: BTreeMap<String, String>,
    }

    /// One name in a log's `model`.
    pub struct LoggedModel {
        /// As the log has it.
        pub name: String,
        /// Those left out too.
        pub requests: u64,
        /// What it was taken as.
        pub role: ModelRole,
    }
}
