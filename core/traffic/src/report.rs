//! What becomes of requests and logs outside a replay.

use cpol_base::results;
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
